//go:build unix

package bleu_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/task/gradetest"
	"github.com/astray-eval/astray/internal/task/overlap/bleu"
)

type sample struct {
	Text string
	Refs []string
}

// sacreBLEU scores the samples with the Python that $SACREBLEU_PYTHON names,
// and returns the CPU time of the scoring alone.
func sacreBLEU(b *testing.B, samples []sample) ([]float64, time.Duration) {
	b.Helper()
	python := cmp.Or(os.Getenv("SACREBLEU_PYTHON"), "python3")
	if exec.Command(python, "-c", "import sacrebleu").Run() != nil {
		b.Skip("needs a Python with sacrebleu; name it in SACREBLEU_PYTHON")
	}
	const program = `
import json, sys, time, sacrebleu
samples, metric = json.load(sys.stdin), sacrebleu.BLEU()
start = time.process_time_ns()
scores = [metric.corpus_score([s["Text"]], [[r] for r in s["Refs"]]).score / 100 for s in samples]
json.dump({"Time": time.process_time_ns() - start, "Scores": scores}, sys.stdout)`
	input, err := json.Marshal(samples)
	if err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command(python, "-X", "utf8", "-c", program)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil {
		b.Fatal(err)
	}
	var result struct {
		Scores []float64
		Time   time.Duration
	}
	if err := json.Unmarshal(output, &result); err != nil {
		b.Fatal(err)
	}
	return result.Scores, result.Time
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func paperSamples(b *testing.B, name string) []sample {
	type record struct {
		ID         string `json:"task_id"`
		English    string `json:"document_en"`
		References []string
	}
	refs := map[string][]string{}
	for _, r := range gradetest.Values[[]record](b, "instructions", name+".json")[0] {
		if refs[r.ID] = r.References; r.English != "" {
			refs[r.ID] = []string{r.English}
		}
	}
	var samples []sample
	for _, c := range gradetest.Values[gradetest.Case](b, "cases", name+".jsonl") {
		samples = append(samples, sample{c.Reply, refs[c.ID]})
	}
	return samples
}

// awkwardSamples are made of what the tokenizer treats specially.
func awkwardSamples() []sample {
	pieces := strings.Split("a|b|1|2|.|.|,|-|-\n| | |\n|&amp;|lt;|&quot;|<skipped>|é|\u00a0|\x1c|'|(|/|_|٣", "|")
	rng := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var b strings.Builder
		for range rng.IntN(60) {
			b.WriteString(pieces[rng.IntN(len(pieces))])
		}
		return b.String()
	}
	samples := make([]sample, 2000)
	for i := range samples {
		samples[i] = sample{text(), []string{text() + "a", text() + "b"}}
	}
	return samples
}

// BenchmarkAgainstSacreBLEU reports how many times less CPU time the same
// scores take, and fails below 5.
func BenchmarkAgainstSacreBLEU(b *testing.B) {
	for _, name := range []string{"data2text", "translation", "awkward"} {
		b.Run(name, func(b *testing.B) {
			samples := awkwardSamples()
			if name != "awkward" {
				samples = paperSamples(b, name)
			}
			want, theirs := sacreBLEU(b, samples)
			start := cpuTime(b)
			for b.Loop() {
				for i, s := range samples {
					if got := bleu.Compare(s.Text, s.Refs).Score(); math.Abs(got-want[i]) > 1e-9 {
						b.Fatalf("%q: got %v, want %v", s, got, want[i])
					}
				}
			}
			ratio := float64(theirs) * float64(b.N) / float64(cpuTime(b)-start)
			if b.ReportMetric(ratio, "x-sacreBLEU"); ratio < 5 {
				b.Errorf("only %.1f times as fast as sacreBLEU, want 5", ratio)
			}
		})
	}
}
