package astray_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/astray-eval/astray"
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/testkit"
)

func TestRunReportsBesideItsErrorAndResumes(t *testing.T) {
	broken := chat.ModelFunc(func(ctx context.Context, req chat.Request) (chat.Reply, error) {
		if strings.Contains(req.Messages[1].Content, "stamps") {
			return chat.Reply{}, errors.New("out of order")
		}
		return forgetful(ctx, req)
	})
	o := astray.Options{
		Models:   []astray.Model{{Name: "m", Chat: broken}},
		Data:     []string{"testdata/sums.jsonl"},
		Settings: []string{"full"},
		Runs:     1,
		Store:    filepath.Join(t.TempDir(), "s.db"),
	}
	report, err := astray.Run(t.Context(), o)
	if err == nil || !strings.Contains(err.Error(), "2 of 3 scored") || report.Cells[0].Errors != 1 {
		t.Fatalf("got %+v and %v, want one error of three", report, err)
	}
	o.Models[0].Chat = forgetful
	report, err = astray.Run(t.Context(), o)
	if err != nil || report.Cells[0].Conversations != 3 || report.Usage.Calls != 3 {
		t.Fatalf("got %+v and %v, want three scored in three calls", report, err)
	}
}

func TestOpenCallsTheNamedModel(t *testing.T) {
	server := testkit.NewServer(t, func(c testkit.Call) testkit.Answer { return testkit.Answer{Text: c.Model + " heard " + c.Heard()} })
	client, err := astray.Open(t.Context(), server.Model("m"))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	reply, err := client.Complete(t.Context(), chat.Request{Messages: []chat.Message{{Role: chat.User, Content: "hi"}}})
	if err != nil || reply.Text != "m heard hi" {
		t.Fatalf("got %q and %v", reply.Text, err)
	}
}

func TestFiguresNameTheirTemperatureAndUser(t *testing.T) {
	report, err := astray.Run(t.Context(), astray.Options{
		Models:      []astray.Model{{Name: "m", Chat: forgetful}},
		Data:        []string{"testdata/sums.jsonl"},
		Settings:    []string{"full", "sharded"},
		Temperature: new(0.5),
		Runs:        1,
		Store:       filepath.Join(t.TempDir(), "s.db"),
	})
	if err != nil {
		t.Fatal(err)
	}
	seen := make(map[string]bool)
	for _, c := range report.Cells {
		seen[fmt.Sprint("cell ", c.Setting, " ", *c.Temperature, " ", c.User)] = true
	}
	for _, d := range report.Drops {
		seen[fmt.Sprint("drop ", *d.Temperature, " ", d.User)] = true
	}
	for _, want := range []string{"cell sharded 0.5 scripted", "drop 0.5 scripted"} {
		if !seen[want] {
			t.Errorf("no %q among %v", want, seen)
		}
	}
}

func TestRunStopsAtAPrecision(t *testing.T) {
	o := astray.Options{
		Models:    []astray.Model{{Name: "m", Chat: forgetful}},
		Data:      []string{"standard"},
		Tasks:     []string{"math"},
		Settings:  []string{"full", "sharded"},
		Precision: 25,
	}
	report, err := astray.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	p := report.Precision[0]
	if p.State != "reached" || p.Figure != report.Drops[0].Points || report.Cells[0].Conversations != 40 {
		t.Errorf("got %+v on %+v, want the drop, reached in the first round", p, report.Cells[0])
	}
	o.Precision = 2
	report, err = astray.Run(t.Context(), o)
	if !errors.Is(err, astray.ErrOutOfReach) || !strings.Contains(report.Precision[0].Text, "new groups") {
		t.Errorf("got %+v and %v, want it to ask for more templates", report, err)
	}
}

func TestAJuryJoinsTheJudge(t *testing.T) {
	finding := func(name, label string) astray.Model {
		return astray.Model{Name: name, Chat: chat.ModelFunc(func(context.Context, chat.Request) (chat.Reply, error) {
			return chat.Reply{Text: `{"verdicts": [{"verdict": "` + label + `"}]}`}, nil
		})}
	}
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte("- {task_id: s, task: script, turns: [{user: Hi., checks: [{rubric: Kind.}]}]}"), 0o644); err != nil {
		t.Fatal(err)
	}
	report, err := astray.Run(t.Context(), astray.Options{
		Models: []astray.Model{finding("m", "hello")}, Data: []string{path}, Runs: 1,
		Judge: finding("a", "no"), Jury: []astray.Model{finding("b", "yes"), finding("c", "yes")},
	})
	if err != nil || report.Usage.Calls != 4 || report.Cells[0].Performance.Value != 100 || report.Cells[0].Doubtful != 1 {
		t.Fatalf("got %+v and %v, want an unsure pass in four calls", report, err)
	}
}
