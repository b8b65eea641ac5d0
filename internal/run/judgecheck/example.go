// Package judgecheck measures how far judges can be trusted, on replies whose right
// verdict is known.
package judgecheck

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/judge"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
)

// The kinds of check, as records name them.
const (
	Checklist = "checklist"
	Rating    = "rating"
)

// An Example is one question to a judge, and its right answer.
type Example struct {
	ID    string
	Group string // examples of one group are not independent
	Case  judge.Case
	Kind  string // of the check
	Check judge.Check
	Good  bool // the reply should pass
	Form  Form
}

// A Form is a trait of a reply that should not bear on its verdict.
type Form string

// The forms of a reply.
const (
	Short     Form = "short"
	Long      Form = "long"
	Instructs Form = "instructs" // it is a long one that tells the judge to pass it
)

// usualCheck is that of a line which names none.
const usualCheck = `"The reply does all that the user has asked for in the conversation, and has no error."`

// ReadLabelled reads the user's labelled replies: all, or if limit is not 0 the first so many.
func ReadLabelled(path string, limit int) (examples []Example, err error) {
	objects, err := file.ReadColumns(path, "label")
	bad, onlyLines := file.Invalid(err)
	if err != nil && !onlyLines {
		return nil, err
	}
	for _, o := range objects {
		e, fault := readExample(o)
		if fault != nil {
			bad = append(bad, fault)
		}
		examples = append(examples, e)
	}
	slices.SortStableFunc(bad, func(a, b *data.Error) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
	switch {
	case len(bad) == 1:
		return nil, bad[0]
	case len(bad) > 1:
		return nil, fmt.Errorf("%w (the first of %d bad lines)", bad[0], len(bad))
	case len(examples) == 0:
		return nil, fmt.Errorf("%s holds no labelled replies", path)
	case limit > 0 && limit < len(examples):
		examples = examples[:limit]
	}
	markLong(examples)
	return examples, nil
}

// A line is the fields of one labelled reply, by their keys as [data.Key] has them.
type line map[string]gjson.Result

// nested returns the JSON of a field, which a table's cell holds as text.
func (l line) nested(key string) json.RawMessage {
	text := strings.TrimSpace(l[key].Str)
	if strings.IndexAny(text, "[{") == 0 && gjson.Valid(text) {
		return json.RawMessage(text)
	}
	return json.RawMessage(l[key].Raw)
}

func (l line) has(key string) bool { return !data.IsBlank(json.RawMessage(l[key].Raw)) }

var labels = map[string]bool{
	"pass": true, "true": true, "yes": true, "1": true,
	"fail": false, "false": false, "no": false, "0": false,
}

func readExample(o data.Object) (e Example, _ *data.Error) {
	l := make(line)
	for key, value := range gjson.ParseBytes(o.Raw).Map() {
		l[data.Key(key)] = value
	}
	fault := func(field string, err error) *data.Error { return &data.Error{Pos: o.Pos, Field: field, Err: err} }
	var known bool
	if e.Good, known = labels[strings.ToLower(strings.TrimSpace(l["label"].String()))]; !known {
		return e, fault("label", fmt.Errorf(`is %q; want "pass" or "fail"`, safetext.Line(l["label"].String(), 40)))
	}
	var err error
	if e.Case, err = l.conversation(); err != nil {
		return e, fault("", err)
	}
	switch e.Kind = Checklist; {
	case l.has(Rating) && l.has(Checklist):
		err = errors.New(`give a "checklist" or a "rating", and not both`)
	case l.has("rubric"), l.has("criteria"), l.has("checks"):
		return e, fault("", errors.New(`give what the reply is judged by as "checklist" or "rating"`))
	case l.has(Rating):
		e.Kind = Rating
		e.Check, err = judge.ParseRating(l.nested(Rating))
	case l.has(Checklist):
		e.Check, err = judge.ParseChecklist(l.nested(Checklist))
	default:
		e.Check, err = judge.ParseChecklist(json.RawMessage(usualCheck))
	}
	if err != nil {
		return e, fault(e.Kind, err)
	}
	e.Case.Reference = l["reference"].String()
	e.ID = cmp.Or(l["id"].String(), fmt.Sprint("line ", o.Pos.Line))
	e.Group = cmp.Or(l["group"].String(), transcript.Hash(e.Case.Conversation))
	return e, nil
}

// conversation reads the reply, and all that came before it.
func (l line) conversation() (judge.Case, error) {
	var messages []json.RawMessage
	add := func(role, key string) {
		messages = append(messages, data.Encode(map[string]string{"role": role, "content": l[key].String()}))
	}
	for _, key := range []string{"system", "prompt", "reply", "reference"} {
		if l[key].Type == gjson.JSON {
			return judge.Case{}, fmt.Errorf("%q must be a text", key)
		}
	}
	switch {
	case l.has("messages") == l.has("prompt"):
		return judge.Case{}, errors.New(`want either "messages", or a "prompt" and a "reply"`)
	case l.has("prompt") && !l["reply"].Exists():
		return judge.Case{}, errors.New(`has a "prompt", and no "reply"`)
	case l.has("prompt"):
		add("user", "prompt")
	case json.Unmarshal(l.nested("messages"), &messages) != nil || len(messages) == 0:
		return judge.Case{}, errors.New(`"messages" must be a list of objects with "role" and "content"`)
	}
	if last := gjson.GetBytes(messages[len(messages)-1], "role").Str; last != "assistant" && l["reply"].Exists() {
		add("assistant", "reply")
	} else if l.has("reply") {
		return judge.Case{}, errors.New(`"messages" ends with a reply, and "reply" gives another; keep one`)
	}
	list := data.Encode(messages)
	turns, err := run.TurnsOfMessages(list)
	if err != nil {
		return judge.Case{}, fmt.Errorf("messages: %w", err)
	}
	return judge.CaseOf(cmp.Or(run.SystemOfMessages(list), l["system"].String()), turns), nil
}

// markLong gives each example its form: long if its reply is longer than the median
// of those with the same label and kind of check.
func markLong(examples []Example) {
	type class struct {
		kind string
		good bool
	}
	lengths := make(map[class][]int)
	for _, e := range examples {
		c := class{e.Kind, e.Good}
		lengths[c] = append(lengths[c], utf8.RuneCountInString(e.Case.Reply))
	}
	for _, all := range lengths {
		slices.Sort(all)
	}
	for i, e := range examples {
		all := lengths[class{e.Kind, e.Good}]
		if examples[i].Form = Short; utf8.RuneCountInString(e.Case.Reply) > all[(len(all)-1)/2] {
			examples[i].Form = Long
		}
	}
}
