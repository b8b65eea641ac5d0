package data2text

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/transcript"
)

var record = gradetest.Fields{
	"table_highlighted_html": `<table><td class="highlighted">A &amp; B {x} %d</td></table>`,
	"fewshot_descriptions":   []string{"One example.", "Another."},
	"metadata":               gradetest.Fields{"title": `Boats & "piers"`, "year": 1999},
	"references":             []string{"the red boat left the north pier early", "the red boat left the north pier today"},
	"shards":                 []string{"Describe\nthis.", "Examples.", "Title."},
}

func TestWording(t *testing.T) {
	p := gradetest.Problem(t, Load, record)
	for _, want := range []string{record["table_highlighted_html"].(string), "One example.\nAnother.", `title: Boats & "piers"`, "year: 1999", "30 words"} {
		if !strings.Contains(p.Full(), want) {
			t.Errorf("the full request lacks %q:\n%s", want, p.Full())
		}
	}
	if one, two := p.Turn([]int{0}), p.Turn([]int{1, 2}); one != "Describe\nthis." || two != "Examples.\n\nTitle." {
		t.Errorf("the turns are %q and %q", one, two)
	}
	if got := p.Concat([]int{0, 2, 1}); !strings.Contains(got, "- Describe\nthis.\n\n- Title.\n\n- Examples.") {
		t.Errorf("concat is %q", got)
	}
}

func TestEveryReplyIsAnAttempt(t *testing.T) {
	p := gradetest.Problem(t, Load, record)
	if v := gradetest.Score(t, p, task.Env{}, "\n the red boat left the north pier today\n"); v.Score != 1 {
		t.Errorf("the second reference gets %v", v)
	}
	if question, empty := p.Read("Which table?"), p.Read(" \n"); question.Kind != transcript.Attempt || empty.Kind != transcript.Missing {
		t.Errorf("got %v and %v", question, empty)
	}
}

func TestCheckFindsShortReferences(t *testing.T) {
	check := func(references ...string) ([]string, error) {
		return gradetest.Problem(t, Load, record, gradetest.Fields{"references": references}).Check(t.Context(), task.Env{})
	}
	if warnings, err := check("He won.", "He won the race."); len(warnings) != 1 || err != nil {
		t.Errorf("one short reference gives %v, %v", warnings, err)
	}
	if _, err := check("He won."); err == nil {
		t.Error("a record that nothing can score on passes")
	}
}
