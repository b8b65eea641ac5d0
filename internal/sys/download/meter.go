package download

import (
	"fmt"
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// quietBelow is the size of a file too small to be worth a word.
const quietBelow = 4 << 20

// Notef writes a line to progress, if that is not nil.
func Notef(progress io.Writer, format string, args ...any) {
	if progress != nil {
		_, _ = fmt.Fprintln(progress, safetext.Terminal(fmt.Sprintf(format, args...))) // progress is a courtesy
	}
}

// A meter shows a transfer as a bar on a terminal, and elsewhere as a line for
// each quarter.
type meter struct {
	w        io.Writer
	name     string
	terminal bool

	bars  *mpb.Progress
	bar   *mpb.Bar
	lines int64 // quarters reported
}

func newMeter(w io.Writer, name string) *meter {
	f, ok := w.(*os.File)
	return &meter{w: w, name: safetext.Line(name, 60), terminal: ok && term.IsTerminal(int(f.Fd()))}
}

// show takes a total of 0 as unknown.
func (m *meter) show(done, total int64) {
	switch {
	case max(done, total) < quietBelow:
	case m.terminal && total > 0:
		if m.bar == nil {
			m.bars = mpb.New(mpb.WithOutput(m.w), mpb.WithWidth(30))
			m.bar = m.bars.AddBar(total,
				mpb.PrependDecorators(decor.Name("Downloading "+m.name+" ")),
				mpb.AppendDecorators(decor.Counters(decor.SizeB1000(0), "% .0f of % .0f")))
		}
		m.bar.SetCurrent(done)
	case total == 0:
		if m.lines == 0 {
			m.lines++
			Notef(m.w, "Downloading %s", m.name)
		}
	case 4*done/total >= m.lines:
		m.lines = 4*done/total + 1
		Notef(m.w, "Downloading %s: %d of %d MB", m.name, done/1e6, total/1e6)
	}
}

func (m *meter) close() {
	if m.bar != nil {
		m.bar.Abort(false) // no effect on a full bar
		m.bars.Wait()
	}
}
