package cluster

import (
	"encoding/json"
	"os"

	"github.com/ncruces/go-sqlite3"
	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"context"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/model"
	"github.com/astray-eval/astray/internal/run"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

// What one build of the program can show is tested through its command line.

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// dial connects as the given version of astray.
func dial(t *testing.T, address, version string, note func(string)) *Cluster {
	c, err := Dial(t.Context(), address, note)
	must(t, err)
	t.Cleanup(c.Close)
	c.version = version
	return c
}

func work(t *testing.T, address, version string) *Cluster {
	c := dial(t, address, version, func(string) {})
	var working sync.WaitGroup
	working.Go(func() {
		if err := c.Work(t.Context(), WorkerOptions{Providers: model.Options{Concurrency: 2}}); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(working.Wait)
	return c
}

func TestOnTemporal(t *testing.T) {
	address := testkit.Temporal(t)
	t.Run("upgrade", func(t *testing.T) { testUpgrade(t, address) })
	t.Run("format 1", func(t *testing.T) { testCollectsFromFormat1(t, address) })
	t.Run("pace", func(t *testing.T) { testPaceOutlivesItsHistory(t, address) })
}

func testUpgrade(t *testing.T, address string) {
	var calls atomic.Int32
	third, release := make(chan bool), make(chan bool)
	server := testkit.NewServer(t, func(testkit.Call) testkit.Answer {
		if calls.Add(1) == 3 {
			close(third)
			<-release
		}
		return testkit.Answer{Text: "Which ones?"}
	})
	defer close(release)
	w, err := store.Create(t.Context(), filepath.Join(t.TempDir(), "astray.db"))
	must(t, err)
	defer w.Close()

	design := run.Default()
	design.Models, design.Settings, design.Runs = []string{server.Model("m")}, []string{"sharded"}, 1
	design.Source.Tasks, design.Source.Limit = []string{"math"}, 1
	play := func(ctx context.Context, version string, note func(string)) (turns int, _ error) {
		remote := dial(t, address, version, note).NewRun(ctx, &run.Local{Models: new(run.Models)})
		plan, err := remote.Planner().Plan(ctx, design)
		must(t, err)
		_, err = remote.Play(ctx, w, plan, run.Options{})
		return len(plan.Problems[0].Record().Shards), err
	}

	work(t, address, "v1")
	old, interrupt := context.WithCancel(t.Context())
	go func() { <-third; interrupt() }()
	if _, err := play(old, "v1", func(string) {}); err == nil {
		t.Fatal("the run was not interrupted")
	}

	refused, end := context.WithTimeout(t.Context(), 3*time.Minute)
	defer end()
	_, _ = play(refused, "v2", func(text string) {
		if strings.Contains(text, "is refused: its version is v1, and this run's is v2") {
			end()
		}
	})
	if refused.Err() != context.Canceled || calls.Load() != 3 {
		t.Fatalf("the old worker was not refused, and %d calls are made", calls.Load())
	}

	work(t, address, "v2")
	turns, err := play(t.Context(), "v2", func(string) {})
	must(t, err)
	if got := int(calls.Load()); got != turns+1 {
		t.Errorf("%d calls for %d turns; want only the one in flight repeated", got, turns)
	}
}

// The fixture's last conversation is made one that an earlier astray left open.
func testCollectsFromFormat1(t *testing.T, address string) {
	old, err := os.ReadFile(filepath.Join(testkit.Root(t), "cmd/astray/testdata/format-1.db"))
	must(t, err)
	path := filepath.Join(t.TempDir(), "astray.db")
	must(t, os.WriteFile(path, old, 0o644))
	db, err := sqlite3.Open(path)
	must(t, err)
	must(t, db.Exec(`DELETE FROM turns WHERE conversation = (SELECT max(id) FROM conversations);
		INSERT INTO memos SELECT 'temporal', 'left-open', json_object('Run', 'broken', 'Version', 'v0',
			'Key', json_object('ConditionID', condition, 'Instruction', instruction, 'Number', number))
		FROM conversations ORDER BY id DESC LIMIT 1;
		DELETE FROM conversations WHERE id = (SELECT max(id) FROM conversations)`))
	must(t, db.Close())

	c := dial(t, address, "v4", func(string) {})
	oldWorker := sdk.New(c.client, "v0", sdk.Options{})
	oldWorker.RegisterWorkflowWithOptions(func(workflow.Context) (json.RawMessage, error) {
		return json.RawMessage(`{"Conversation": {"state": 1, "score": 1, "spend": {"model": {"calls": 1}}, "turns": [
			{"user": "How many?", "reply": {"text": "Paid for."}, "grade": {"kind": "answer_attempt", "sure": true, "score": 1}}]}}`), nil
	}, workflow.RegisterOptions{Name: playName})
	must(t, oldWorker.Start())
	defer oldWorker.Stop()
	played, err := c.client.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: "left-open", TaskQueue: "v0"}, playName)
	must(t, err)
	must(t, played.Get(t.Context(), nil))

	remote := c.NewRun(t.Context(), &run.Local{Models: new(run.Models)})
	remote.w, err = store.Create(t.Context(), path)
	must(t, err)
	defer remote.w.Close()
	open, err := tickets(t.Context(), remote.w.Store, "broken")
	must(t, err)
	must(t, remote.collect(t.Context(), "broken"))
	got, err := remote.w.ConversationAt(t.Context(), open["left-open"].Key)
	must(t, err)
	if got.Ended != transcript.Solved || got.Turns[0].Reply().Text != "Paid for." {
		t.Errorf("got %+v", got)
	}
}

func testPaceOutlivesItsHistory(t *testing.T, address string) {
	c := work(t, address, "v3")
	p := &pacer{Cluster: c, model: "m", interval: time.Hour}
	start := time.Now()
	for i := range maxBookings + 2 {
		var booked *batch
		must(t, retryTransient(t.Context(), func() error {
			booked, _ = p.join()
			<-booked.done
			return booked.err
		}))
		if wait := booked.first.Sub(start); wait < time.Duration(i)*time.Hour-time.Second {
			t.Fatalf("call %d may go after %v", i, wait)
		}
	}
}
