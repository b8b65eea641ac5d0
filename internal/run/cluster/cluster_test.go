package cluster

import (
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
		stage := new(run.Stage)
		remote := dial(t, address, version, note).NewRun(ctx, stage)
		plan, err := stage.Plan(ctx, design)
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

func testPaceOutlivesItsHistory(t *testing.T, address string) {
	c := work(t, address, "v3")
	p := &pacer{Cluster: c, model: "m", interval: time.Hour}
	start := time.Now()
	for i := range maxBookings + 2 {
		var booked *party
		must(t, persist(t.Context(), func() error {
			booked, _ = p.join()
			<-booked.done
			return booked.err
		}))
		if wait := booked.first.Sub(start); wait < time.Duration(i)*time.Hour-time.Second {
			t.Fatalf("call %d may go after %v", i, wait)
		}
	}
}
