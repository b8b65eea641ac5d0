package data

import (
	"encoding/json"
	"errors"
	"fmt"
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
// is "number" for a plain number and "word" for anything else.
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
			if strings.ContainsAny(answer, `"'`) {
				return nil, errors.New(`no shell reads a command's quotes; write its arguments as a list, such as ["grep", "-q", "two words"]`)
			}
			args = strings.Fields(answer)
		}
		return map[string]any{kind: args}, nil
	}
	return map[string]any{kind: answer}, nil // the task knows which kinds exist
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
