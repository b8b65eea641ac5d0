package app

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/model/fault"
)

func TestMain(m *testing.M) {
	if os.Getenv("APP_TEST_COMMAND") != "" {
		serveLines()
		return
	}
	os.Exit(m.Run())
}

// serveLines is a stateful app that replies with all it has heard, and
// misbehaves when told to.
func serveLines() {
	heard := make(map[string]string)
	var held []byte
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		var req struct{ ID, Message, Conversation string }
		if err := json.Unmarshal(lines.Bytes(), &req); err != nil {
			panic(err)
		}
		heard[req.Conversation] += req.Message
		line, _ := json.Marshal(map[string]string{"id": req.ID, "reply": heard[req.Conversation]})
		switch {
		case req.Message == "crash":
			fmt.Fprintln(os.Stderr, "out of cheese")
			os.Exit(3)
		case req.Message == "log":
			fmt.Println("Loading model...")
		case strings.HasPrefix(req.Message, "hold") && held == nil: // until the next answer is out
			held = line
		default:
			fmt.Printf("%s\n%s\n", line, held)
			held = nil
		}
	}
}

func openCommand(t *testing.T, concurrent bool) *App {
	a, err := New("test", Config{Command: os.Args[:1], Stateful: true, Concurrent: concurrent,
		Env: map[string]string{"APP_TEST_COMMAND": "1", "GORACE": "atexit_sleep_ms=0"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// converse plays texts as one conversation, and wants the app to remember them all.
func converse(t *testing.T, a *App, id string, texts ...string) {
	var turns []string
	for i, text := range texts {
		turns = append(turns, text)
		req := talk("", turns...)
		req.Conversation = id
		reply, err := a.Complete(t.Context(), req)
		if want := strings.Join(texts[:i+1], ""); reply.Text != want {
			t.Errorf("got %.40q, %v; want %.40q", reply.Text, err, want)
		}
		turns = append(turns, reply.Text)
	}
}

func TestACommandKeepsConversationsApart(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		a := openCommand(t, concurrent)
		var wg sync.WaitGroup
		for i := range 8 {
			id := fmt.Sprint(i)
			wg.Go(func() { converse(t, a, id, "a\n"+id, strings.Repeat(id, 70_000), "b") })
		}
		wg.Wait()
	}
}

func TestAConcurrentCommandMayAnswerOutOfOrder(t *testing.T) {
	a := openCommand(t, true)
	var wg sync.WaitGroup
	wg.Go(func() { converse(t, a, "1", "hold 1") })
	wg.Go(func() { converse(t, a, "2", "hold 2") })
	wg.Wait()
}

func TestARestartedCommandIsNotTakenToRemember(t *testing.T) {
	a := openCommand(t, false)
	converse(t, a, "ours", "a")
	_, err := a.Complete(t.Context(), talk("", "crash"))
	wantFault(t, err, fault.Transient, "out of cheese")
	_, err = a.Complete(t.Context(), talk("", "a", "a", "b"))
	wantFault(t, err, fault.Transient, "restarted")
	converse(t, a, "anew", "a", "b")
}

func TestALateAnswerGoesToNoOtherCall(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		a := openCommand(t, concurrent)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := a.Complete(ctx, talk("", "hold"))
		cancel()
		wantFault(t, err, fault.Transient, "deadline")
		converse(t, a, "next", "a", "b")
	}
}

func TestACommandThatNeverWorksStopsTheRun(t *testing.T) {
	for message, want := range map[string]string{"crash": "exit status 3", "log": "Loading model..."} {
		_, err := openCommand(t, false).Complete(t.Context(), talk("", message))
		wantFault(t, err, fault.Fatal, want)
	}
}
