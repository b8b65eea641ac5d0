package shard

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A sharding has this many shards. The paper's have 3 to 12.
const minShards, maxShards = 3, 100

// An original is a prompt that shards are checked against. The errors of its
// checks are worded for a model to act on, and for a person to read.
type original struct {
	passage
	prompt  string
	known   passage  // the prompt and the system prompt
	answers []string // that a reply must hold
}

func newOriginal(prompt, system string, answers ...string) original {
	return original{newPassage(prompt), prompt, newPassage(prompt, system), answers}
}

// originalOf returns the prompt of a math or custom problem.
func originalOf(p task.Problem) original {
	var f struct {
		Answer string
		Checks []map[string]json.RawMessage
	}
	_ = p.Record().Decode(&f) // its task has loaded it
	var answers []string
	if f.Answer != "" {
		answers = append(answers, strings.TrimLeft(f.Answer, "# "))
	}
	for _, check := range f.Checks {
		for _, kind := range []string{"number", "word", "contains", "equals"} {
			if text := plain(check[kind]); text != "" {
				answers = append(answers, text)
			}
		}
	}
	return newOriginal(p.Full(), p.System(), answers...)
}

// check finds what rules can find wrong with shards, however they were made.
func (o original) check(shards []string) error {
	if err := checkCount(len(shards), "shard"); err != nil {
		return err
	}
	all := newPassage(shards...)
	for _, answer := range o.answers {
		if all.holds(answer) && !o.known.holds(answer) && o.known.numbers.mentions[answer] == 0 {
			return fmt.Errorf("the shards give away the answer, %s", list(answer))
		}
	}
	if lost := append(all.numbers.drops(o.numbers), all.lacks(o.passage, all.text)...); len(lost) > 0 {
		return fmt.Errorf("the shards lose %s", list(lost...))
	}
	all.quotes = nil // quoting the prompt's words adds nothing
	if added := append(all.numbers.adds(o.known.numbers), o.known.lacks(all, o.known.text)...); len(added) > 0 {
		return fmt.Errorf("the shards add %s, which the prompt does not have", list(added...))
	}
	for i, shard := range shards {
		if j := slices.IndexFunc(shards[:i], func(s string) bool { return fold(s) == fold(shard) }); j >= 0 {
			return fmt.Errorf("shards %d and %d are the same", j+1, i+1)
		}
		if strings.Contains(fold(shard), fold(o.prompt)) {
			return fmt.Errorf("shard %d is the whole prompt", i+1)
		}
	}
	return nil
}

func (p passage) holds(answer string) bool {
	if value, ok := number.Parse(answer); ok {
		return len(p.numbers.stated[number.Format(value)]) > 0
	}
	spaced := func(text string) string { return " " + strings.Join(words(text), " ") + " " }
	return strings.Contains(spaced(p.text), spaced(answer))
}

func checkCount(n int, unit string) error {
	switch {
	case n < minShards:
		return fmt.Errorf("fewer than %d %ss (%d)", minShards, unit, n)
	case n > maxShards:
		return fmt.Errorf("more than the limit of %d %ss (%d)", maxShards, unit, n)
	}
	return nil
}

var courtesy = regexp.MustCompile(`(?i)^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|(?:many )?thanks|thank you|cheers|(?:best|kind) regards)\b.{0,30}$`)

// A negation must survive a rewording, in any of the forms of mayNegate. Both are for folded English.
var (
	negation  = regexp.MustCompile(`\b(?:not|no|never|cannot|without|\w+n't)\b`)
	mayNegate = regexp.MustCompile(negation.String() +
		`|\b(?:no(?:ne?|r|thing|body|where)|neither|avoid|except|exclud|omit|skip|leave out|unable|lack|free\b|at (?:most|least))`)
)

// checkSegments wants parts of the prompt, word for word and apart, that leave
// out no sentence but a greeting or a heading.
func (o original) checkSegments(segments []string) error {
	if err := checkCount(len(segments), "segment"); err != nil {
		return err
	}
	whole := fold(o.prompt)
	rest := whole
	// The longest go first, since a short one may also stand inside another.
	for _, segment := range slices.SortedStableFunc(slices.Values(segments), func(a, b string) int { return len(b) - len(a) }) {
		switch part := strings.Trim(fold(segment), ".,;:?! "); {
		case part == "":
			return errors.New("a segment is empty")
		case !strings.Contains(whole, part):
			return fmt.Errorf("the segment %s is not in the request word for word", list(segment))
		case !strings.Contains(rest, part):
			return fmt.Errorf("the segment %s overlaps another", list(segment))
		default:
			rest = strings.Replace(rest, part, "\n", 1)
		}
	}
	all := newPassage(segments...)
	if lost := append(all.numbers.drops(o.numbers), all.lacks(o.passage, "")...); len(lost) > 0 {
		return fmt.Errorf("the segments leave out %s", list(lost...))
	}
	if word := negation.FindString(rest); word != "" {
		return fmt.Errorf("the segments leave out %s", list(word))
	}
	covered := stems(all.text)
	for _, p := range sentences(o.prompt) {
		if text := p.in(o.prompt); !courtesy.MatchString(text) && !strings.HasSuffix(text, ":") && share(stems(text), covered) < 0.5 {
			return fmt.Errorf("the segments leave out %s", list(text))
		}
	}
	return nil
}

// checkRewording wants each shard to say what its segment says.
func (o original) checkRewording(segments, shards []string) error {
	known := stems(o.known.text)
	for i, shard := range shards {
		segment, said := newPassage(segments[i]), stems(shard)
		numbers := newTally(shard)
		lost, swapped := numbers.drops(segment.numbers), numbers.swaps(segment.numbers)
		switch {
		case strings.TrimSpace(shard) == "":
			return fmt.Errorf("shard %d is missing", i+1)
		case len(lost) > 0:
			return fmt.Errorf("shard %d loses %s", i+1, list(lost...))
		case swapped != nil:
			return fmt.Errorf("shard %d swaps %s", i+1, list(swapped...))
		case negation.MatchString(segment.folded) && !mayNegate.MatchString(fold(shard)):
			return fmt.Errorf("shard %d loses %s", i+1, list(negation.FindString(segment.folded)))
		case share(stems(segment.text), said) < 1.0/3:
			return fmt.Errorf("shard %d does not say what segment %[1]d says; keep its words", i+1)
		case share(said, known) < 1.0/3:
			return fmt.Errorf("shard %d says what the request does not; keep the segment's words", i+1)
		}
	}
	return o.check(shards)
}

// list quotes a few facts.
func list(facts ...string) string {
	const most = 5
	var quoted []string
	for _, fact := range facts[:min(len(facts), most)] {
		quoted = append(quoted, task.Quote(safetext.Line(fact, 80)))
	}
	if more := len(facts) - most; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), more)
	}
	return strings.Join(quoted, ", ")
}
