package judge

import (
	"context"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Finding says whether a reply meets one criterion.
type Finding struct {
	Met    bool
	Why    string
	Unsure bool // the jurors disagree
}

const checklistPrompt = `You grade an assistant's latest reply against numbered criteria. ` + aboutCase + `
For each criterion, in order, give a reason of one sentence, then the verdict: "yes" if the reply meets it in full, and "no" if it meets it in part or not at all. For a criterion that is a question, the verdict is the answer.
Answer with one JSON object, in this form: {"verdicts": [{"reason": "...", "verdict": "yes or no"}, ...]}`

const verdictsField = `
	"verdicts": {"type": "array", "items": {"type": "object", "additionalProperties": false, "required": ["reason", "verdict"], "properties": {
		"reason": {"type": "string"}, "verdict": {"type": "string", "enum": ["yes", "no"]}}}}`

// The schemas of the answers that [Verdicts] reads.
const (
	VerdictsSchema = `{"type": "object", "additionalProperties": false, "required": ["verdicts"], "properties": {` +
		verdictsField + `}}`
	VerdictsOrNoAnswerSchema = `{"type": "object", "additionalProperties": false, ` +
		`"required": ["verdicts", "no_answer"], "properties": {` +
		verdictsField + `,
	"no_answer": {"type": "boolean"}}}`
)

// Checklist has the judge say which of the items a reply meets, in one call. An item
// that is partly met is not met.
func Checklist(ctx context.Context, env task.Env, c Case, items []string) ([]Finding, error) {
	if len(items) == 0 {
		return nil, nil
	}
	// Small judges are apt to answer several criteria in one entry, unless they are told the number.
	material := fmt.Sprintf("%sThe list of verdicts must have exactly %s, one for each criterion.\n",
		c.quoted(), number.Plural(len(items), "item"))
	findings, _, err := Verdicts(ctx, env, Question{checklistPrompt, material, VerdictsSchema}, items)
	return findings, err
}

// Verdicts is [Checklist] for a caller with a prompt of its own, to whose material
// the criteria are added. It also returns the judge's word on whether the reply
// gives no answer, or nil if it did not say.
func Verdicts(ctx context.Context, env task.Env, q Question, criteria []string) (findings []Finding, noAnswer *Finding, err error) {
	var b strings.Builder
	for i, c := range criteria {
		fmt.Fprintf(&b, "\n%d. %s", i+1, c)
	}
	q.Material += "Criteria:" + b.String()
	ballots, err := poll(ctx, env, q, func(b ballot) error { return b.validate(len(criteria)) })
	if err != nil {
		return nil, nil, fmt.Errorf("judging the checks: %w", err)
	}
	for i := range criteria {
		f, _ := count(env, ballots, func(b ballot) ruling { return b.rulings()[i] })
		findings = append(findings, f)
	}
	if f, ok := count(env, ballots, func(b ballot) ruling { return ruling{Verdict: b.NoAnswer} }); ok {
		noAnswer = &f
	}
	return findings, noAnswer, nil
}

// count returns the jury's finding on one point of the ballots, and whether each has a verdict on it.
func count(env task.Env, ballots []ballot, point func(ballot) ruling) (Finding, bool) {
	findings := make([]Finding, len(ballots))
	for i, b := range ballots {
		r := point(b)
		yes, ok := r.met()
		if !ok {
			return Finding{}, false
		}
		findings[i] = Finding{Met: yes, Why: safetext.Line(r.Reason, maxReason)}
	}
	return Majority(env, findings), true
}

// A ruling is one judge's word on one criterion.
type ruling struct {
	Reason  string `json:"reason"`
	Verdict any    `json:"verdict"`
}

func (r ruling) met() (yes, ok bool) { return ParseYesNo(fmt.Sprint(r.Verdict)) }

// ParseYesNo reads a judge's yes or no, which models also give as a truth value.
func ParseYesNo(word string) (yes, ok bool) {
	switch strings.ToLower(strings.Trim(word, " .")) {
	case "yes", "true":
		return true, true
	case "no", "false":
		return false, true
	}
	return false, false
}

// A ballot is one judge's reply. Asked about one criterion, a model may leave out the list.
type ballot struct {
	ruling
	Verdicts []ruling `json:"verdicts"`
	NoAnswer any      `json:"no_answer"`
}

func (b ballot) rulings() []ruling {
	if b.Verdicts == nil {
		return []ruling{b.ruling}
	}
	return b.Verdicts
}

func (b ballot) validate(criteria int) error {
	rulings := b.rulings()
	if len(rulings) != criteria {
		return fmt.Errorf(`"verdicts" must have one entry for each of the %d criteria`, criteria)
	}
	for i, r := range rulings {
		if _, ok := r.met(); !ok {
			return fmt.Errorf(`criterion %d has no verdict of "yes" or "no"`, i+1)
		}
	}
	return nil
}
