package benchmark

import (
	"context"
	"errors"
	"math/big"
	"strings"

	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

// mathChat asks a word problem and two follow-ups, and scores the final number of each
// reply. A follow-up whose target is not one number is asked, but not scored.
var mathChat = Benchmark{
	Name: "mathchat", About: "a word problem with two follow-up questions", Dialogues: 1319,
	Licence: "Apache-2.0",
	Cite: `Liang et al. 2024, "MathChat: Benchmarking Mathematical Reasoning and Instruction Following ` +
		`in Multi-Turn Interactions"`,
	files: []source{{
		repository: "Zhenwen-NLP/MathChat", commit: "f9d899866bd9146b0a2d91ff8362b4440c19adb0", at: "MathChat Benchmark/follow_up.jsonl",
	}},
	sampling: sampling{Temperature: new(0.0), MaxTokens: 400},
	convert: func(c *converter) {
		row := 0
		eachRow(c, "follow_up.jsonl", func(f struct{ Question, Answer, Followup string }) error {
			_, first, _ := strings.Cut(f.Answer, "####")
			parts := speaker().Split(f.Followup, -1)
			if row++; soleNumber(first) == "" || len(parts) != 5 {
				return errors.New(`want an "answer" that ends in "#### NUMBER", and a "followup" with two turns each of "A:" and "B:"`)
			}
			return c.add(record{ID: c.id(row), Turns: []turn{
				{User: f.Question, Answer: soleNumber(first)},
				{User: strings.TrimSpace(parts[1]), Answer: target(parts[2])},
				{User: strings.TrimSpace(parts[3]), Answer: target(parts[4])},
			}})
		})
	},
	scoredBy: []string{"answer"},
	answer:   math.Extract,
	score:    scoreNumber,
	metrics:  []metric{{"accuracy", percent, averageOver(turnNumber, meanScore)}},
}

var (
	speaker = lazyre.New(`(?m)^\s*\**[AB]:\**`)
	symbols = lazyre.New(`[π!^*]|\\(pi|sqrt|overline)|\d[a-z]\b|\d:\d|(?i)\b(than|not|no|depends)\b`)
)

// target returns the number that a worked solution ends in, or "" if it ends otherwise.
func target(solution string) string {
	end := solution[max(strings.LastIndex(solution, "answer is"), 0):]
	end = strings.ReplaceAll(end, `\boxed{`, `\ANSWER{`)
	switch marks := strings.Count(end, `\ANSWER{`); {
	case marks == 1:
		return soleNumber(inBraces(end[strings.Index(end, `\ANSWER{`):]))
	case marks == 0 && strings.HasPrefix(end, "answer is"):
		return soleNumber(end)
	}
	return ""
}

// inBraces returns what the first brace of a text encloses.
func inBraces(text string) string {
	start, depth := strings.IndexByte(text, '{')+1, 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return text[start:i]
			}
		}
	}
	return ""
}

// soleNumber returns the value of a text that is one plain number with any unit, or "".
func soleNumber(text string) string {
	if found := number.Find(text); len(found) == 1 && !symbols().MatchString(text) {
		return number.Format(found[0].Value)
	}
	return ""
}

// scoreNumber checks the number that a reply commits to. If the rules are unsure, and
// there is a judge, that decides.
func scoreNumber(ctx context.Context, r reply) ([]transcript.Score, error) {
	want, ok := number.Parse(r.turn.Answer)
	if !ok {
		return nil, errors.New(`its "answer" is not a number`)
	}
	var asked []string
	for _, t := range r.Turns[:r.number] {
		asked = append(asked, t.User)
	}
	q := math.NewQuestion(strings.Join(asked, "\n"), nil, want)
	reading := q.Read(r.text())
	check := transcript.Check{Name: "answer " + r.turn.Answer, Turn: r.number, Unsure: !reading.Sure, Why: "the reply gives no answer"}
	if reading.Kind == transcript.Attempt {
		v := q.Grade(reading.Answer)
		check.Passed, check.Why = v.Score == 1, v.Why
		check.Unsure = check.Unsure || v.Unsure
		if !check.Passed {
			same, near := rounded(reading.Answer, r.turn.Answer, want)
			check.Passed, check.Unsure = same, check.Unsure || near && !same
		}
	}
	if check.Unsure && len(r.env.Judges) > 0 {
		c := r.inContext()
		c.Reference = r.turn.Answer
		found, err := judge.Checklist(ctx, r.env, c, []string{
			"The one final answer that the reply commits to is the reference's number, allowing for rounding and for how it is written.",
		})
		if err != nil {
			return nil, err
		}
		check.Passed, check.Unsure, check.Why = found[0].Met, found[0].Unsure, found[0].Why
	}
	return passAll(check), nil
}

// rounded compares an answer with a target that may have been rounded, as 6.67 is.
// They are the same if the answer rounds to a target of two or more decimals, and near
// if they are within one percent.
func rounded(answer, target string, want *big.Rat) (same, near bool) {
	_, decimals, _ := strings.Cut(target, ".")
	found := number.Find(answer)
	if decimals == "" || len(found) != 1 || want.Sign() == 0 {
		return false, false
	}
	ratio, _ := new(big.Rat).Quo(found[0].Value, want).Float64()
	return len(decimals) >= 2 && found[0].Value.FloatString(len(decimals)) == target, 0.99 < ratio && ratio < 1.01
}
