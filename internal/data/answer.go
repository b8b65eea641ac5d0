package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	plainNumber  = lazyre.New(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	commaGrouped = lazyre.New(`^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)              // 1,234.5
	commaDecimal = lazyre.New(`^-?(0|[1-9]\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$`) // 1.234,5
	eitherWay    = lazyre.New(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
)

// expandCustom rewrites the short forms of a custom record: id, question,
// answer and check. The answer stays in the record beside the check made of it.
func (r *Record) expandCustom(f fields) error {
	needsCheck := f["checks"] == nil && f["answer"] != nil
	if !needsCheck && f["task"] != nil && f["task_id"] != nil && f["prompt"] != nil {
		return nil
	}
	f["task_id"], f["task"] = Encode(r.ID), Encode(r.Task)
	if f["prompt"] == nil && f["question"] != nil {
		f["prompt"] = f["question"]
	}
	if needsCheck {
		kind, err := f.text("check")
		if err != nil {
			return r.Errorf("check", "%w", err)
		}
		if f["answer"][0] == '[' && (kind == "" || Key(kind) == "answer") {
			f["checks"] = Encode([]any{map[string]any{"answer": f["answer"]}})
			r.Raw = Encode(f)
			return nil
		}
		answer, err := f.text("answer")
		if kind == "json" || kind == "command" {
			if err != nil {
				answer, err = string(f["answer"]), nil
			}
		}
		if err != nil {
			return r.Errorf("answer", `%w; several conditions go in "checks"`, err)
		}
		check, err := answerCheck(kind, answer)
		if err != nil {
			return r.Errorf("answer", "%w", err)
		}
		f["checks"] = Encode([]any{check})
	}
	r.Raw = Encode(f)
	return nil
}

// answerCheck returns the check that a reply gives the answer. With no kind, that
// is "number" for a plain number and "word" for anything else. Conversations are
// stored under that spelling, so it stays; [Record.Checks] gives its meaning.
func answerCheck(kind, answer string) (map[string]any, error) {
	answer = strings.TrimSpace(answer)
	if answer == "" {
		return nil, errors.New("empty; give the answer that a reply must hold")
	}
	switch kind = Key(kind); kind {
	case "":
		if number, ok := bareNumber(answer); ok {
			return map[string]any{"number": number}, nil
		}
		return map[string]any{"word": answer}, nil
	case "json":
		if !json.Valid([]byte(answer)) {
			return nil, errors.New("a json check needs JSON as its answer")
		}
		return map[string]any{kind: json.RawMessage(answer)}, nil
	case "command":
		var args []string
		if json.Unmarshal([]byte(answer), &args) != nil {
			var err error
			if args, err = splitCommand(answer); err != nil {
				return nil, err
			}
		}
		return map[string]any{kind: args}, nil
	}
	return map[string]any{kind: answer}, nil // the task knows which kinds exist
}

// Checks returns the checks of a custom record. Where the first was made of an
// answer that is no plain number and names no kind, it has the kind "answer", and
// implied is true.
func (r *Record) Checks() (checks []json.RawMessage, implied bool, err error) {
	var f struct {
		Checks        []json.RawMessage `json:"checks"`
		Answer, Check json.RawMessage
	}
	if err := r.Decode(&f); err != nil || len(f.Checks) == 0 || f.Answer == nil {
		return f.Checks, false, err
	}
	answer, _ := scalarText(f.Answer)
	kind, _ := fields{"check": f.Check}.text("check")
	first, _ := parseFields(f.Checks[0])
	if word, _ := first.text("word"); word == "" || word != strings.TrimSpace(answer) || Key(kind) != "" {
		return f.Checks, false, nil
	}
	first["answer"] = first["word"]
	delete(first, "word")
	f.Checks[0] = Encode(first)
	return f.Checks, true, nil
}

// IgnoresAnswer reports whether a custom record has an answer of which none of
// its checks was made.
func (r *Record) IgnoresAnswer() bool {
	f, _ := parseFields(r.Raw) // it has been parsed before
	kind, _ := f.text("check")
	answer, err := f.text("answer")
	if err != nil || answer == "" {
		return false
	}
	made, _ := answerCheck(kind, answer)
	var checks []map[string]any
	_ = json.Unmarshal(f["checks"], &checks) // its task says what is wrong with them
	return !slices.ContainsFunc(checks, func(check map[string]any) bool {
		for kind, value := range check {
			if value != nil && (made[kind] != nil || kind == "answer") {
				return true
			}
		}
		return false
	})
}

// Accepted returns the answers that the value of an answer check accepts: the
// items of a list, also of a list of strings that is written as text, or what
// follows "####" in a worked answer, or else the value itself.
func Accepted(value json.RawMessage) ([]string, error) {
	items, isList := ListInCell(string(value))
	if !isList {
		text, err := scalarText(value)
		if err != nil {
			return nil, err
		}
		items, _ = ListInCell(strings.TrimSpace(text))
		if len(items) == 0 || slices.ContainsFunc(items, func(item json.RawMessage) bool { return item[0] != '"' }) {
			items = []json.RawMessage{value}
		}
	}
	if len(items) == 0 {
		return nil, errors.New("is an empty list")
	}
	answers := make([]string, len(items))
	for i, item := range items {
		text, err := scalarText(item)
		if err != nil {
			return nil, err
		}
		if at := strings.LastIndex(text, "####"); at >= 0 && strings.TrimSpace(text[at+4:]) != "" {
			text = text[at+4:]
		}
		if answers[i] = strings.TrimSpace(text); answers[i] == "" {
			return nil, errors.New("is empty")
		}
	}
	return answers, nil
}

// bareNumber returns s without thousands separators, if it is only a number.
// Leading zeros make it a code instead.
func bareNumber(s string) (string, bool) {
	s = strings.Replace(s, "−", "-", 1)
	if commaGrouped().MatchString(s) {
		return strings.ReplaceAll(s, ",", ""), true
	}
	return s, plainNumber().MatchString(s)
}

// pointDecimal rewrites a number such as 1.234,5 as 1234.5, and leaves other text alone.
func pointDecimal(s string) (string, error) {
	if eitherWay().MatchString(s) {
		return "", fmt.Errorf("%s is ambiguous in a file with semicolons, where either mark may be the decimal one; write %s or %s0",
			s, strings.NewReplacer(".", "", ",", "").Replace(s), strings.Replace(s, ",", ".", 1))
	}
	if commaDecimal().MatchString(s) {
		return strings.NewReplacer(".", "", ",", ".").Replace(s), nil
	}
	return s, nil
}
