package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/analysis/report/reporttest"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
)

// writeStudy stores a made-up study like the paper's: 15 models, 6 tasks, 3
// settings, so many instructions and 10 runs, with replies of a thousand characters.
func writeStudy(b *testing.B, path string, instructions int) {
	describe := func(_ int, in *store.Instruction) {
		in.Shards = 6
		in.Record = fmt.Appendf(nil, `{"task_id": %q, "task": "math", "question": "How many?", "answer": "#### 42",
			"shards": ["How many beads?", "Ann has 11.", "Bob has 12.", "Cy has 13.", "Di has 2.", "Ed has 4."]}`, in.TaskID)
	}
	working := strings.Repeat("Taking **each** of the amounts in turn, we have 11 + 12 + 13 so far.\n\n", 14)
	edit := func(c *transcript.Conversation) {
		for 1 < len(c.Turns) && len(c.Turns) < 6 {
			c.Turns = append(c.Turns[:1:1], c.Turns...)
		}
		c.Length = len(c.Turns)
		for i := range c.Turns {
			turn, answer := &c.Turns[i], fmt.Sprint(rand.IntN(5))
			turn.User, turn.Shards = "Ann has 11 beads, if I remember rightly.", []int{i}
			turn.Steps = transcript.Replied(transcript.Reply{Text: working + "The answer is " + answer + ".", Millis: 900})
			if !turn.Last && rand.IntN(2) == 0 {
				turn.Scores = []transcript.Score{
					{Name: transcript.AnswerScore, Kind: transcript.Attempt, Sure: true, Value: new(0.0), Answer: answer},
				}
			}
		}
	}
	var cells []reporttest.Cell
	for model := range 15 {
		for _, name := range []string{"actions", "code", "data2text", "database", "math", "summary"} {
			for i, setting := range []transcript.Setting{sim.Full, sim.Concat, sim.Sharded} {
				rate := []float64{0.7, 0.66, 0.35}[i] + float64(model)/60
				cells = append(cells, reporttest.Cell{
					Condition: transcript.Condition{Model: fmt.Sprintf("model-%02d", model), Setting: setting},
					Task:      name, Instructions: instructions, Runs: 10, Describe: describe, Edit: edit,
					Score: func(instruction, run int) float64 {
						return float64(int(rate + rand.New(rand.NewPCG(uint64(3*model+i), uint64(10*instruction+run))).Float64()))
					},
				})
			}
		}
	}
	reporttest.Write(b, path, cells...)
}

// BenchmarkView starts a viewer on 202,500 conversations and opens each page for
// the first time; then again while the store seems to be written. To keep the
// store for another run, name a file in ASTRAY_BENCH_STORE. With -short it is a
// fifteenth of the size.
func BenchmarkView(b *testing.B) {
	sh, instructions := newShell(b), 75
	if testing.Short() {
		instructions = 5
	}
	total := 15 * 6 * 3 * instructions * 10
	path := cmp.Or(os.Getenv("ASTRAY_BENCH_STORE"), sh.path("study.db"))
	if _, err := os.Stat(path); err != nil {
		writeStudy(b, path, instructions)
	}
	written := func(at time.Time) {
		if err := os.Chtimes(path, at, at); err != nil {
			b.Fatal(err)
		}
	}
	pages := [][2]string{
		{"task", "/?task=math"},
		{"model", "/model?model=model-03"},
		{"diagnosis", "/diagnosis?model=model-04"},
		{"diagnosis-again", "/diagnosis?model=model-04"},
		{"bin", "/conversations?model=model-04&setting=sharded&among=cause:repeated"},
		{"grid", "/grid?model=model-06"},
		{"list", fmt.Sprint("/conversations?from=", total-2500)},
		{"search", "/conversations?q=nowhere+to+be+found"},
		{"conversation", fmt.Sprintf("/conversations/%d?run=r&outcome=failed", total/2)},
		{"next", fmt.Sprintf("/conversations/%d/next?run=r&outcome=failed&setting=sharded", total*3/4)},
		{"compare", "/compare?base=r:model-07&new=r:model-08"},
	}
	worst := make(map[string]float64)
	for b.Loop() {
		written(time.Now().Add(-time.Hour))
		began := time.Now()
		cmd, url := startViewer(sh, "--store", path)
		open := func(name, address string) string {
			page := fetchPage(b, url+address)
			worst[name+"-ms"], began = max(worst[name+"-ms"], float64(time.Since(began).Milliseconds())), time.Now()
			return page
		}
		wantText(b, open("overview", "/"), fmt.Sprintf("%s of %[1]s scored", number.Thousands(total)))
		for _, page := range pages {
			open(page[0], page[1])
		}
		for range 5 {
			for _, page := range pages {
				written(time.Now())
				open("live", page[1])
			}
		}
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		var kilobytes float64
		if _, unread := fmt.Sscan(peak, &kilobytes); cmp.Or(err, unread, cmd.Process.Kill()) != nil {
			b.Fatal("the viewer's memory cannot be read: ", err, unread)
		}
		worst["peak-MB"] = max(worst["peak-MB"], kilobytes*1024/1e6)
	}
	for unit, value := range worst {
		b.ReportMetric(value, unit)
	}
}
