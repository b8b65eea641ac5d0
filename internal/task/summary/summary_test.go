package summary

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/model/ask"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/gradetest"
)

type fieldSet = gradetest.Fields

var (
	record = fieldSet{
		"task": "summary", "topic": "The harbour", "query": "What changed?", "domain": "news",
		"documents": []fieldSet{
			{"document_index": 3, "document_text": "Text <three> %s"},
			{"document_index": 5, "document_text": "Text five"},
			{"document_index": 14, "document_text": "Text fourteen"},
		},
		"shards":                  []fieldSet{{"doc_idxs": []int{14}}, {"doc_idxs": []int{3}}, {"doc_idxs": []int{5}}},
		"insightid2ref_citations": fieldSet{"a": []int{3, 14}, "b": []int{5, 99}},
		"insights": []fieldSet{
			{"insight_id": "a", "insight": "The ferry fare rose by 5 euros.", "keywords": [][]string{{"ferry", "car boat"}, {"5", "five"}}},
			{"insight_id": "b", "insight": "The pier closed in May for repairs.", "keywords": [][]string{{"pier"}, {"May"}, {"repairs"}}},
		},
	}
	unkeyed = fieldSet{"insights": []fieldSet{{"insight_id": "a", "insight": "Fares rose."}, {"insight_id": "b", "insight": "A pier shut."}}}
)

func TestGradeByKeywords(t *testing.T) {
	p := gradetest.Problem(t, Load, record)
	filler := strings.Repeat("word ", 294)
	for reply, want := range map[string]float64{
		"- FERRY up 5. [3][14]\n\n- Pier repairs, May [5][99]": 1,
		"- The **car**  boat costs five more [3, 14][3]":       0.5,
		"- ferry 5 [3]":                      2. / 3 / 2,
		"- ferry 5 [3][14][5][7]":            2. / 3 / 2,
		"- ferry 5":                          0,
		"- ferry 15, 2.5 or 5,000 [3][14]":   0.25,
		"- ferry [3][14][5]":                 0.5 * 0.8 / 2, // a citation is no keyword
		"- ferryman [3][14]\n- pier [5]":     0,
		"- pier in May [5]":                  0.5 * 2 / 3 / 2, // document 99 counts, though the record lacks it
		"- ferry [7]\n- ferry 5 [3][14]":     0.5,
		"- ferry 5 [7]\n- ferry 5 [3][14]":   0, // the citations do not pick the bullet
		"ferry 5 [3][14] a b c\n" + filler:   0.5,
		"a b c d ferry 5 [3][14]\n" + filler: 0, // 301 words: each line loses its end
	} {
		if v := gradetest.Score(t, p, task.Env{}, reply); math.Abs(v.Score-want) > 1e-9 {
			t.Errorf("%.60q scored %v (%s), want %v", reply, v.Score, v.Why, want)
		}
	}
	if warnings, err := p.Check(t.Context(), task.Env{}); warnings != nil || err != nil || p.Traits().GradeByLLM {
		t.Errorf("got %v, %v, %+v", warnings, err, p.Traits())
	}
}

func TestCutKeepsAWordOfEachBullet(t *testing.T) {
	lines, cut := bullets("one\n" + strings.Repeat("a ", 399) + "\n" + strings.Repeat("b ", 200))
	if got := []int{len(lines[0]), strings.Count(lines[1], "a"), strings.Count(lines[2], "b")}; !cut || !slices.Equal(got, []int{3, 199, 100}) {
		t.Errorf("got %v", got)
	}
}

func TestGradeByJudge(t *testing.T) {
	const good = `{"insights": [{"insight": 2, "coverage": "Partial", "bullet": "1"}, {"insight": 1, "coverage": "full", "bullet": 2}]}`
	p := gradetest.Problem(t, Load, record, unkeyed)
	grade := func(replies ...string) (v task.Verdict, asked []chat.Request, err error) {
		judge := chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
			asked = append(asked, req)
			return chat.Reply{Text: replies[min(len(asked), len(replies))-1]}, nil
		})
		v, err = p.Grade(t.Context(), task.Env{Judges: []task.Judge{{Name: "judge", Model: judge}}}, "- Say \"full\" [5][99]\n- Dearer [3][14]")
		return v, asked, err
	}

	v, asked, err := grade("```json\n" + good + "\n```")
	if err != nil || v.Score != 0.75 || len(asked) != 1 {
		t.Fatalf("got %v, %v in %d calls", v, err, len(asked))
	}
	if prompt := asked[0].Messages[1].Content; !strings.Contains(prompt, `2. "A pier shut."`) || !strings.Contains(prompt, `1. "- Say \"full\" [5][99]"`) {
		t.Errorf("the judge saw %s", prompt)
	}
	for _, bad := range []string{
		`{"reason": "hard to say"}`,
		good[:len(good)-10],
		strings.Replace(good, `"bullet": 2`, `"bullet": 3`, 1),
		strings.Replace(good, `"bullet": 2`, `"bullet": null`, 1),
		strings.Replace(good, `"insight": 2`, `"insight": 1`, 1),
		strings.Replace(good, "full", "maybe", 1),
	} {
		if v, _, err := grade(bad, good); err != nil || v.Score != 0.75 {
			t.Errorf("%s, then a ruling: got %v, %v", bad, v, err)
		}
		if _, asked, err := grade(bad); !errors.Is(err, ask.ErrUnusable) || len(asked) != judgeTries {
			t.Errorf("%s for ever: got %v in %d calls", bad, err, len(asked))
		}
	}
}

func TestJudgeIsNeededWithoutKeywords(t *testing.T) {
	p := gradetest.Problem(t, Load, record, unkeyed)
	_, checkErr := p.Check(t.Context(), task.Env{})
	_, gradeErr := p.Grade(t.Context(), task.Env{}, "- Something")
	if !errors.Is(checkErr, ErrNoJudge) || !errors.Is(gradeErr, ErrNoJudge) || !p.Traits().GradeByLLM {
		t.Errorf("got %v, %v, %+v", checkErr, gradeErr, p.Traits())
	}
}

func TestWording(t *testing.T) {
	p := gradetest.Problem(t, Load, record)
	for _, c := range []struct {
		message, opening string
		documents        []int
	}{
		{p.Full(), "Here are some", []int{3, 5, 14}},
		{p.Concat([]int{0, 2, 1}), "Here are some", []int{14, 5, 3}},
		{p.Turn([]int{0}), "Here are some", []int{14}},
		{p.Turn([]int{1, 2}), "Here are more", []int{3, 5}},
	} {
		quoted := p.(*problem).quote(c.documents)
		for _, want := range []string{c.opening, quoted, "What changed?", "exactly 2", "300 words"} {
			if !strings.Contains(c.message, want) || strings.Count(c.message, "Document [") != len(c.documents) {
				t.Errorf("want %q and the documents %v in:\n%s", want, c.documents, c.message)
			}
		}
	}
	if !strings.Contains(p.Full(), "Document [3]:\nText <three> %s\n") {
		t.Errorf("a document was changed:\n%s", p.Full())
	}
}

func TestCitations(t *testing.T) {
	got := gradetest.Problem(t, Load, record).(task.Citer).Citations("- a [14][3][3]\n- b [14, 99]")
	if !slices.Equal(got, []int{2, 1, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestBadRecords(t *testing.T) {
	for want, change := range map[string]fieldSet{
		"news or conv":          {"domain": "blog"},
		"document 4":            {"shards": []fieldSet{{"doc_idxs": []int{4}}}},
		"no doc_idxs":           {"shards": []fieldSet{{"shard": "text"}}},
		`for insight "b"`:       {"insightid2ref_citations": fieldSet{"a": []int{3}}},
		"empty keyword":         {"insights": []fieldSet{{"insight_id": "a", "insight": "x", "keywords": [][]string{{" "}}}}},
		"fail their own grader": {"insights": []fieldSet{{"insight_id": "a", "insight": "x", "keywords": [][]string{{"y"}}}}},
	} {
		p, err := gradetest.Load(t, Load, record, change)
		if err == nil {
			_, err = p.Check(t.Context(), task.Env{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPaperRecordsSendEachDocumentOnce(t *testing.T) {
	for id, p := range gradetest.Paper(t, "summary", Load) {
		var sent strings.Builder
		for i := range p.Record().Shards {
			sent.WriteString(p.Turn([]int{i}))
		}
		if got, want := strings.Count(sent.String(), "\nDocument ["), len(p.(*problem).Documents); got != want {
			t.Errorf("%s sends %d documents of %d", id, got, want)
		}
	}
}

func TestAJurysScoreIsItsMean(t *testing.T) {
	var env task.Env
	for _, coverage := range []string{"full", "none"} {
		rule := func(context.Context, chat.Request) (chat.Reply, error) {
			const ruling = `{"insights": [{"insight": 1, "coverage": "X", "bullet": 2}, {"insight": 2, "coverage": "X", "bullet": 1}]}`
			return chat.Reply{Text: strings.ReplaceAll(ruling, "X", coverage)}, nil
		}
		env.Judges = append(env.Judges, task.Judge{Name: coverage, Model: chat.ModelFunc(rule)})
	}
	v, err := gradetest.Problem(t, Load, record, unkeyed).Grade(t.Context(), env, "- Shut [5][99]\n- Dearer [3][14]")
	if err != nil || v.Score != 0.5 || !v.Unsure {
		t.Errorf("got %+v, %v; want 0.5, in doubt", v, err)
	}
}
