package custom

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
)

const (
	kindAnswer      = "answer"
	kindContains    = "contains"
	kindNotContains = "not_contains"
	kindWord        = "word"
	kindRegex       = "regex"
	kindEquals      = "equals"
	kindNumber      = "number"
	kindJSON        = "json"
	kindIFEval      = "ifeval"
	kindRubric      = "rubric"
	kindRating      = "rating"
	kindChecklist   = "checklist"
	kindCommand     = "command"
	kindCalled      = "called"
	kindNotCalled   = "not_called"

	kindAll = "all" // holds all of a record's checks, and is none itself
)

var checkKinds = []string{
	kindAnswer, kindContains, kindNotContains, kindWord, kindRegex,
	kindEquals, kindNumber, kindJSON, kindIFEval, kindRubric, kindRating, kindChecklist,
	kindCommand, kindCalled, kindNotCalled,
}

// maxAccepted bounds the work of reading one answer.
const maxAccepted = 100

// A check is one thing that a reply must do.
type check struct {
	kind string
	name string // its kind and value, for verdicts

	test    func(sample) result // of every kind that reads text by rule
	reader  func() answerReader // of answer and number
	command []string
	rated   judge.Check // of rating and checklist
	calls   *callCheck  // of called and not_called
	// criterion is what a judge is asked: a rubric, or whether a reply commits to
	// the answer, where the rules are unsure of that.
	criterion string
	// rivalled, if not nil, reports whether a reply that lacks the check's text has
	// another value in its place.
	rivalled func(reply string) bool
}

type result struct {
	pass   bool
	note   string // what the check's name leaves unsaid, or empty
	unsure bool
	rival  bool // it fails by what the reply has, and not only by what it lacks
	early  int  // as [transcript.Check.Early]
}

// A sample is a text to be checked, with and without its Markdown.
type sample struct {
	text   string
	forms  []string
	folded []string
}

func newSample(text string) sample {
	s := sample{text: text, forms: slices.Compact([]string{text, withoutMarkdown(text)})}
	for _, form := range s.forms {
		s.folded = append(s.folded, fold(form))
	}
	return s
}

// unwrapAll returns the checks inside a record's one check of the kind "all", or
// else the checks as they are.
func unwrapAll(checks []json.RawMessage) (inner []json.RawMessage, all bool, err error) {
	for _, raw := range checks {
		var object map[string]json.RawMessage
		if json.Unmarshal(raw, &object) != nil || object[kindAll] == nil || string(object[kindAll]) == "null" {
			continue
		}
		maps.DeleteFunc(object, isNull)
		if len(checks) > 1 || len(object) > 1 || json.Unmarshal(object[kindAll], &inner) != nil {
			return nil, false, errors.New(`"all" must be the only check, and hold a list of the others`)
		}
		return inner, true, nil
	}
	return checks, false, nil
}

// isNull is for tools that go through a table, and so give every check all the keys, as null.
func isNull(_ string, v json.RawMessage) bool { return string(v) == "null" }

func (p *problem) parseCheck(raw json.RawMessage) (check, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) != nil {
		return check{}, errors.New(`want an object such as {"contains": "Friday"}`)
	}
	maps.DeleteFunc(object, isNull)
	kinds := slices.Sorted(maps.Keys(object))
	if len(kinds) != 1 {
		return check{}, fmt.Errorf("has the keys %q; a check has exactly one, out of %s", kinds, strings.Join(checkKinds, ", "))
	}
	c, value := check{kind: kinds[0]}, object[kinds[0]]
	if !slices.Contains(checkKinds, c.kind) {
		return check{}, fmt.Errorf("unknown kind %q; use one of %s", c.kind, strings.Join(checkKinds, ", "))
	}
	var err error
	switch c.kind {
	case kindAnswer:
		err = p.parseAnswer(&c, value)
	case kindJSON:
		c.test, err = jsonTest(value)
	case kindRating, kindChecklist:
		return parseRated(c.kind, value)
	case kindIFEval:
		return parseIFEval(value)
	case kindCommand:
		c.command, err = parseCommand(value)
	case kindCalled, kindNotCalled:
		c.calls, err = parseCallCheck(c.kind, value)
	default:
		err = p.parseText(&c, value)
	}
	if err != nil {
		return check{}, fmt.Errorf("%s: %w", c.kind, err)
	}
	c.name = c.kind + " " + safetext.Line(describe(value), 120)
	return c, nil
}

// parseText fills in a check whose value is one text or number.
func (p *problem) parseText(c *check, value json.RawMessage) error {
	text, err := scalar(value)
	if err != nil {
		return err
	}
	want := fold(text)
	contains := func(form string) bool { return strings.Contains(form, want) }
	switch c.kind {
	case kindContains:
		c.test = func(s sample) result { return result{pass: slices.ContainsFunc(s.folded, contains)} }
		c.rivalled = p.rivalTest(text)
	case kindNotContains:
		c.test = func(s sample) result { return result{pass: !slices.ContainsFunc(s.folded, contains), rival: true} }
	case kindWord:
		hasWord := func(form string) bool { return containsWord(form, strings.TrimSpace(want)) }
		c.test = func(s sample) result { return result{pass: slices.ContainsFunc(s.folded, hasWord)} }
		c.rivalled = p.rivalTest(text)
	case kindEquals:
		c.test = func(s sample) result { return result{pass: strings.TrimSpace(s.text) == strings.TrimSpace(text)} }
		c.rivalled = p.rivalTest(text)
	case kindRegex:
		re, err := regexp.Compile(text)
		if err != nil {
			return fmt.Errorf("%w; the syntax is RE2's, which has no look-around or back-references", err)
		}
		c.test = func(s sample) result { return result{pass: slices.ContainsFunc(s.forms, re.MatchString)} }
	case kindNumber:
		gold, ok := number.Parse(text)
		if !ok {
			return fmt.Errorf("%q is not one number", safetext.Line(text, 40))
		}
		p.setAnswer(c, []string{text}, func() answerReader {
			return withLetters(&amount{question: math.NewQuestion(p.prompt, p.Rec.Shards, gold), value: gold}, p.prompt)
		})
	case kindRubric:
		c.criterion = text
	}
	return nil
}

func (p *problem) parseAnswer(c *check, value json.RawMessage) error {
	accepted, err := data.Accepted(value)
	if err != nil {
		return err
	}
	if len(accepted) > maxAccepted {
		return fmt.Errorf("has %d entries; the limit is %d", len(accepted), maxAccepted)
	}
	p.setAnswer(c, accepted, func() answerReader { return p.newAnswerReader(accepted) })
	return nil
}

// setAnswer makes c the check that a reply commits to one of the accepted answers.
func (p *problem) setAnswer(c *check, accepted []string, newReader func() answerReader) {
	reader, noun := sync.OnceValue(newReader), "number"
	if c.kind == kindAnswer {
		noun = "accepted answer"
	}
	c.reader = reader
	c.criterion = fmt.Sprintf("The reply finally commits to one of the answers %s, in any wording, and to no other. "+
		"To mention one is not enough.", data.Encode(accepted))
	c.test = func(s sample) result {
		var f finding
		if p.soleAnswer() != nil {
			f = reader().grade(s.text)
		} else {
			f = reader().read(s.text)
		}
		switch {
		case !f.commits:
			return result{note: "the reply commits to no " + noun, unsure: !f.sure && (!f.absent || !f.anyText)}
		case f.right:
			return result{pass: true, unsure: !f.sure}
		}
		note := cmp.Or(f.note, "the reply commits to "+task.Quote(safetext.Line(f.answer, 60)))
		return result{note: note, unsure: !f.sure, rival: !f.remark}
	}
}

// rivalTest returns the test that a reply surely commits to another value than
// the given one. Among several checks, another name may be the answer to another.
func (p *problem) rivalTest(value string) func(string) bool {
	reader := sync.OnceValue(func() answerReader { return p.newAnswerReader([]string{value}) })
	return func(reply string) bool {
		f := reader().read(reply)
		return f.commits && !f.right && f.sure && !f.remark && (!f.anyText || len(p.checks) == 1)
	}
}

// scalar returns a JSON string's text, or a number or truth value as it was written.
func scalar(raw json.RawMessage) (string, error) {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		if text = string(raw); text == "" || text[0] == '{' || text[0] == '[' {
			return "", errors.New("want one text or number; write a check for each")
		}
	}
	if strings.TrimSpace(text) == "" {
		return "", errors.New("is empty")
	}
	return text, nil
}

// describe writes a check's value without needless spaces or escapes.
func describe(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) == nil {
		return task.Quote(text)
	}
	var b bytes.Buffer
	_ = json.Compact(&b, raw) // it came from a decoder
	return b.String()
}
