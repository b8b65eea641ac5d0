package viewer

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/catalog"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

// reasonOf says why a conversation has its outcome, or nothing if no reason is stored.
func reasonOf(c *store.Conversation) string {
	switch last, failures := lastAttempt(c), report.FailedChecks(&c.Conversation); {
	case c.State == transcript.Failed, c.State == transcript.Void:
		return c.Error
	case c.State == transcript.Unfinished:
		return "It has not ended yet."
	case c.OfBenchmark() != nil:
		return sentence(c.OfBenchmark().Why)
	case c.Checked() != nil && len(failures) > 1:
		more := number.Plural(len(failures)-1, "more failed check")
		return fmt.Sprintf("%s And %s.", sentence(report.CheckInWords(failures[0])), more)
	case c.Checked() != nil && len(failures) == 1:
		return sentence(report.CheckInWords(failures[0]))
	case c.Checked() != nil:
		return "Every check passed."
	case last == nil:
		return "The model never gave an answer."
	default:
		return sentence(last.Why)
	}
}

// importedReason explains a failure whose log gives no reason. It grades the answer
// again, unless that would call a model or run a program.
func importedReason(ctx context.Context, in store.Instruction, last *transcript.Score) string {
	if in.Record == nil {
		return "The log gives no reason, and was imported without this instruction's --data."
	}
	if p, err := catalog.LoadJSON(in.Record); err == nil && !p.Traits().GradeIsSlow && !p.Traits().GradeByLLM {
		if v, err := p.Grade(ctx, task.Env{}, last.Answer); err == nil && v.Score >= 1 {
			return "The log marks the answer as wrong, but astray's rules would pass it."
		} else if err == nil && v.Why != "" {
			return "By astray's rules: " + strings.TrimSuffix(v.Why, ".") + "."
		}
	}
	return `The log marks the answer as wrong. For the reason, run "astray regrade".`
}

// expected is a record's own answer.
type expected struct{ Label, Text string }

// Short reports whether it fits on one line.
func (e expected) Short() bool { return len(e.Text) <= 80 && !strings.Contains(e.Text, "\n") }

// expectedOf returns nothing for a task whose failed checks say what was expected.
func expectedOf(in store.Instruction) expected {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(in.Record, &fields) // a log may come without its records
	text := func(name string) (s string) {
		if json.Unmarshal(fields[name], &s) != nil {
			s = string(fields[name])
		}
		return strings.TrimSpace(s)
	}
	switch in.Task {
	case "math":
		parts := strings.Split(text("answer"), "####")
		return expected{"Expected", strings.TrimSpace(parts[len(parts)-1])}
	case "actions":
		return expected{"Expected calls", text("reference_answer")}
	case "database":
		return expected{"Expected query", text("reference_sql")}
	case "code":
		return expected{"Expected to pass", cmp.Or(text("public_test_cases"), text("test"))}
	case "data2text":
		return expected{"References", text("references")}
	case "translation":
		return expected{"Reference", text("document_en")}
	}
	return expected{}
}
