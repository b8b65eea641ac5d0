package viewer

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/blame"
	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/run/replay"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/transcript"
)

// hostile would run, if any page took it for markup. It is in every text of the fixture.
const hostile = `"'><img src=x onerror=ran=1><script>ran=1</script>`

const (
	weak       = "weak" + hostile
	guess      = "Let me guess: it is 40."
	wrongReply = "So it is **41**.\n\n" + hostile + "\n\n[more](javascript:ran=1) ![](/x.png)\n\n```python\nprint('</code>' * 2)\n```"
)

var shards = []string{"How many beads are there? " + hostile, "Ann has 40.", "Bob has 2."}

// cell has 12 instructions of 5 runs, of which each passes so many; every
// second instruction passes one more.
func cell(run, model string, setting transcript.Setting, passes int) reporttest.Cell {
	return reporttest.Cell{
		Run: run, Condition: transcript.Condition{Model: model, Setting: setting}, Instructions: 12, Runs: 5,
		Score: reporttest.Passes(func(i int) int { return passes + i%2 }),
		Describe: func(_ int, in *store.Instruction) {
			in.TaskID, in.System = in.TaskID+hostile, hostile
			in.Record = fmt.Appendf(nil, `{"task_id": %q, "task": "math", "question": "How many?", "answer": "#### 42", "shards": [%q, %q, %q]}`,
				in.TaskID, shards[0], shards[1], shards[2])
		},
		Edit: func(c *transcript.Conversation) {
			for i := range c.Turns {
				t := &c.Turns[i]
				t.User, t.Shards, t.Reply().Text = shards[i], []int{i}, []string{"Who has any?", guess, ""}[i]
			}
			last := &c.Turns[len(c.Turns)-1]
			last.Reply().Text, last.Reply().Reasoning, last.Reply().Restated = "It is 42.", "Thinking it over. "+hostile, hostile
			last.Grade().Answer, last.Grade().Why = "42", "42 is right"
			if c.Score < 1 {
				last.Reply().Text, last.Grade().Answer, last.Grade().Why = wrongReply, "41", "41 is not 42 "+hostile
			}
			c.Spend.Model.Priced, c.Spend.Model.USD = c.Spend.Model.Calls, 0.01
		},
	}
}

// writeFixture returns a store with the runs "before" and "after". In the
// latter, weak scores 90 in full, 10 in sharded and 70 with a remedy.
func writeFixture(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "astray.db")
	remedied := cell("after", weak, sim.Sharded, 3)
	remedied.Remedy = "restate"
	plain := remedied.Edit
	remedied.Edit = func(c *transcript.Conversation) {
		plain(c)
		c.Spend.Model = c.Spend.Model.Add(chat.Usage{Calls: 3, Metered: 3, Priced: 3, InputTokens: 60})
		c.Turns[0].Reply().Millis += 750
	}
	reporttest.Write(t, path,
		cell("before", weak, sim.Full, 4), cell("before", weak, sim.Sharded, 2),
		cell("after", weak, sim.Full, 4), cell("after", weak, sim.Concat, 4), cell("after", weak, sim.Sharded, 0), remedied,
		cell("after", "strong", sim.Full, 4), cell("after", "strong", sim.Sharded, 3),
		cell("after", "equal", sim.Full, 4), cell("after", "equal", sim.Sharded, 3),
	)
	return path
}

// blameGuess replays a conversation with a model of the given name, which its own guess misleads.
func blameGuess(t *testing.T, path, conversation, name string) {
	t.Helper()
	w := must(store.Create(t.Context(), path))
	defer w.Close()
	c := must(w.FindConversation(t.Context(), conversation))
	problem := must(run.StoredProblem(t.Context(), w.Store, c.Instruction))
	condition := transcript.Condition{Model: name, Remedy: transcript.NoRemedy, User: transcript.ScriptedUser}
	trial := must(blame.Open(t.Context(), w.Store, c, problem, blame.Design{Condition: condition, Samples: blame.MinSamples}))
	model := chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		if slices.ContainsFunc(req.Messages, func(m chat.Message) bool { return m.Content == guess }) {
			return chat.Reply{Text: "41"}, nil
		}
		return chat.Reply{Text: "42"}, nil
	})
	engine := &run.Local{Models: &run.Models{Own: map[string]chat.Model{name: model}}}
	if err := replay.Play(t.Context(), w, trial, engine, replay.Options{Concurrency: 30}); err != nil {
		t.Fatal(err)
	}
}

// plain has two instructions of one run, each with the same score.
func plain(model, task string, setting transcript.Setting, score float64) reporttest.Cell {
	return reporttest.Cell{
		Condition: transcript.Condition{Model: model, Setting: setting}, Task: task,
		Instructions: 2, Runs: 1, Score: reporttest.Always(score),
	}
}

// write returns a new store that holds the cells.
func write(t *testing.T, cells ...reporttest.Cell) string {
	path := filepath.Join(t.TempDir(), "astray.db")
	reporttest.Write(t, path, cells...)
	return path
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A site is a viewer on a loopback server.
type site struct {
	*httptest.Server
	t *testing.T
}

func serve(t *testing.T, path string) site {
	s := site{httptest.NewServer(New(path, "")), t}
	t.Cleanup(s.Close)
	return s
}

// get returns the page at an address, and wants the given status.
func (s site) get(status int, address string) string {
	s.t.Helper()
	resp := must(s.Client().Get(s.URL + address))
	defer resp.Body.Close()
	body := string(must(io.ReadAll(resp.Body)))
	if resp.StatusCode != status {
		s.t.Fatalf("%s: status %d, want %d\n%s", address, resp.StatusCode, status, textOf(body))
	}
	return body
}

func (s site) page(address string) string {
	s.t.Helper()
	return s.get(http.StatusOK, address)
}

var (
	anyTag  = regexp.MustCompile(`<[^>]*>`)
	anyHref = regexp.MustCompile(`href="(/[^"]*)"`)
)

// textOf returns the words of a page, one space apart.
func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(page, " "))), " ")
}

// linksOf returns the addresses in a page that contain all the parts.
func linksOf(page string, parts ...string) (links []string) {
	for _, match := range anyHref.FindAllStringSubmatch(page, -1) {
		link := html.UnescapeString(match[1])
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(link, part) }) {
			links = append(links, link)
		}
	}
	return links
}

func wantText(t *testing.T, page string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if text := textOf(page); !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%.3000s", want, text)
		}
	}
}

func wantNoText(t *testing.T, page string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(textOf(page), text) {
			t.Errorf("%q is in:\n%.3000s", text, textOf(page))
		}
	}
}
