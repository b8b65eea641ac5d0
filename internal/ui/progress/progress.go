// Package progress shows how far a long job is: as a bar on a terminal, and
// elsewhere as a line now and then.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const lineInterval = 20 * time.Second

// A Meter shows one job. It is safe for concurrent use. What is written to it
// appears above the bar.
type Meter struct {
	out  io.Writer
	unit string

	mu          sync.Mutex
	bars        *mpb.Progress // nil unless a bar is showing
	bar         *mpb.Bar
	start, said time.Time
	first       int // done at the start

	status atomic.Pointer[string] // read by the bar as it draws
}

// New returns a meter that counts units, such as "conversations", on out.
func New(out io.Writer, unit string) *Meter { return &Meter{out: out, unit: unit} }

// Set says how far the job is. The note, which may be empty, is shown too.
func (m *Meter) Set(done, total int, note string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if m.start.IsZero() {
		m.start, m.first = now, done
	}
	if m.bar == nil && now.Sub(m.said) < lineInterval {
		return
	}
	status := fmt.Sprintf("%d of %d %s%s", done, total, m.unit, note)
	if elapsed := now.Sub(m.start); done > m.first && done < total {
		left := time.Duration(float64(elapsed) / float64(done-m.first) * float64(total-done))
		status += fmt.Sprintf(", ETA %s", left.Round(time.Second))
	}
	if !m.live() {
		m.said = now
		fmt.Fprintln(m.out, status)
		return
	}
	m.draw(done, total, status)
}

func (m *Meter) live() bool {
	f, ok := m.out.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func (m *Meter) draw(done, total int, status string) {
	m.status.Store(&status)
	if m.bar == nil {
		m.bars = mpb.New(mpb.WithOutput(m.out), mpb.WithWidth(24))
		m.bar = m.bars.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *m.status.Load() })))
	}
	m.bar.SetTotal(int64(total), false)
	m.bar.SetCurrent(int64(done))
}

func (m *Meter) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bars != nil {
		return m.bars.Write(p)
	}
	return m.out.Write(p)
}

// Stop takes the bar away. A later Set starts a new job.
func (m *Meter) Stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bar != nil {
		m.bar.Abort(true)
		m.bars.Wait()
	}
	m.bar, m.bars, m.start, m.said = nil, nil, time.Time{}, time.Time{}
}
