package custom

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/math"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

const (
	kindContains    = "contains"
	kindNotContains = "not_contains"
	kindWord        = "word"
	kindRegex       = "regex"
	kindEquals      = "equals"
	kindNumber      = "number"
	kindJSON        = "json"
	kindRubric      = "rubric"
	kindCommand     = "command"
)

var checkKinds = []string{kindContains, kindNotContains, kindWord, kindRegex, kindEquals, kindNumber, kindJSON, kindRubric, kindCommand}

// A check is one thing that a reply must do.
type check struct {
	kind string
	name string // its kind and value, for verdicts

	test    func(answer string) result // of every kind but rubric and command
	number  *math.Question
	rubric  string
	command []string
}

type result struct {
	pass bool
	note string // what the check's name leaves unsaid, or empty
}

func (p *problem) parseCheck(raw json.RawMessage) (check, error) {
	var object map[string]json.RawMessage
	if json.Unmarshal(raw, &object) != nil {
		return check{}, errors.New(`want an object such as {"contains": "Friday"}`)
	}
	// Tools that go through a table give every check all the keys, as null.
	maps.DeleteFunc(object, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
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
	case kindJSON:
		c.test, err = jsonTest(value)
	case kindCommand:
		c.command, err = parseCommand(value)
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
	switch want := fold(text); c.kind {
	case kindContains, kindNotContains:
		present := c.kind == kindContains
		c.test = func(answer string) result { return result{pass: strings.Contains(fold(answer), want) == present} }
	case kindWord:
		c.test = func(answer string) result { return result{pass: containsWord(fold(answer), strings.TrimSpace(want))} }
	case kindEquals:
		c.test = func(answer string) result { return result{pass: strings.TrimSpace(answer) == strings.TrimSpace(text)} }
	case kindRegex:
		re, err := regexp.Compile(text)
		if err != nil {
			return fmt.Errorf("%w; the syntax is RE2's, which has no look-around or back-references", err)
		}
		c.test = func(answer string) result { return result{pass: re.MatchString(answer)} }
	case kindNumber:
		gold, ok := number.Parse(text)
		if !ok {
			return fmt.Errorf("%q is not one number", safetext.Line(text, 40))
		}
		c.number = math.NewQuestion(p.prompt, p.Rec.Shards, gold)
		c.test = p.numberTest(c.number)
	case kindRubric:
		c.rubric = text
	}
	return nil
}

func (p *problem) numberTest(q *math.Question) func(string) result {
	return func(answer string) result {
		if !p.wantsNumber() { // the answer is still the whole reply
			reading := q.Read(answer)
			if answer = reading.Answer; reading.Kind != transcript.Attempt {
				return result{note: "the reply commits to no number"}
			}
		}
		if v := q.Grade(answer); v.Score < 1 {
			return result{note: v.Why}
		}
		return result{pass: true}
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
