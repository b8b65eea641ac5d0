package layout

import (
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Screen is where text is shown.
type Screen struct {
	Width  int // in columns
	Colour bool
}

const (
	maxWidth = 100 // also that of a pipe
	minWidth = 40
)

// ScreenOf describes w. Only a terminal gets colour, and not with NO_COLOR.
func ScreenOf(w io.Writer) Screen {
	s := Screen{Width: maxWidth}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			s.Width = min(max(width, minWidth), maxWidth)
		}
		s.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return s
}

// WriteText writes the page to suit the screen that w is.
func (p Page) WriteText(w io.Writer) error {
	_, err := io.WriteString(w, p.Text(ScreenOf(w)))
	return err
}

// Text returns the page as the screen would show it.
func (p Page) Text(s Screen) string {
	var out strings.Builder
	for i, b := range p {
		if listed := b.Kind == Warning || b.Kind == Note; i > 0 && (!listed || p[i-1].Kind != b.Kind) {
			out.WriteByte('\n')
		}
		for _, line := range s.block(b) {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	styles = map[Kind]lipgloss.Style{
		Title:   bold,
		Heading: bold.Foreground(lipgloss.Cyan),
		Verdict: bold,
		Warning: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
		Note:    faint,
	}
)

func (s Screen) paint(style lipgloss.Style, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return style.Render(text)
}

func (s Screen) block(b Block) []string {
	if b.Kind == Quote {
		return s.quote(b.Text)
	}
	text, indent := oneLine(b.Text), ""
	if b.Kind == Warning {
		text, indent = "Warning: "+text, "  "
	}
	lines := wrap(text, s.Width, indent)
	for i := range lines {
		lines[i] = s.paint(styles[b.Kind], lines[i])
	}
	if b.Kind == Tabular {
		lines = append(lines, s.table(b.Table)...)
	}
	return lines
}

// quote sets a bar before each line, and folds only those that are too long.
func (s Screen) quote(text string) (lines []string) {
	for line := range strings.SplitSeq(safetext.Terminal(text), "\n") {
		folded := []string{line}
		if lipgloss.Width(line) > s.Width-2 {
			folded = wrap(line, s.Width-2, "")
		}
		for _, part := range folded {
			lines = append(lines, strings.TrimRight(s.paint(faint, "│")+" "+part, " \t"))
		}
	}
	return lines
}

// wrap breaks text at spaces, indenting all lines but the first. A word that
// is too long stays whole, so that it can be copied.
func wrap(text string, width int, indent string) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, word)
		case lipgloss.Width(lines[last])+1+lipgloss.Width(word) > width:
			lines = append(lines, indent+word)
		default:
			lines[last] += " " + word
		}
	}
	return lines
}
