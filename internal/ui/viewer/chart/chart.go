// Package chart draws rows of marks along one scale, or a curve, as SVG. Positions across
// are percentages, so a chart fits any width without shrinking its text.
// Colours are left to a style sheet, by class.
package chart

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Chart is rows of marks. Its scale starts at 0, or below if a mark does.
type Chart struct {
	Title   string
	Caption string
	Unit    string  // follows each number of the scale
	Top     float64 // the end of the scale; 0 means 100
	Open    bool    // the scale ends wherever the marks need
	Rows    []Row
	Curve   *Curve // in place of Rows
}

// A Row is marks under a label.
type Row struct {
	Label string
	Note  string // the row's figures, in a few characters
	Href  string // where the note leads
	Marks []Mark
	Arrow bool // from the first mark to the last
}

// A Mark is a value and a range about it. What is unknown is not drawn.
type Mark struct {
	stats.Interval
	Shape Shape
	Class string
	Key   string // its name in the legend, if any
	Title string // shown on hover, and read aloud
	Href  string
}

// A Shape is how a mark is drawn.
type Shape int

// The shapes. A dot or a square stands at the value, over a faint range.
const (
	Dot Shape = iota
	Square
	Diamond // the value alone, below the line, where it hides no other mark
	Band    // the range, with a stroke at the value, in a lane of its own
	Bar     // the range alone
)

// Lengths in pixels.
const (
	labelHeight = 20
	foldHeight  = 16 // each further line of a label
	laneHeight  = 14
	rowGap      = 14
	lineHeight  = 20
	narrowest   = 312 // the width for which text is fitted
	charWidth   = 7
)

// Lengths in characters.
const (
	lineLength = narrowest / charWidth
	maxLabel   = 10 * lineLength
)

// Empty reports whether the chart has no known value to draw.
func (c Chart) Empty() bool {
	return c.Curve == nil && !slices.ContainsFunc(c.Rows, func(r Row) bool {
		return slices.ContainsFunc(r.Marks, func(m Mark) bool { return m.Value.Known() })
	})
}

// SVG draws the chart.
func (c Chart) SVG() template.HTML {
	d := &drawing{}
	if c.Curve != nil {
		d.curve(c.Curve)
	} else {
		d.low, d.high, d.step = c.scale()
		d.legend(c.Rows)
		for _, row := range c.Rows {
			d.row(row)
		}
		d.axis(c.Unit)
	}
	return template.HTML(fmt.Sprintf(`<svg class="chart" width="100%%" height="%d" role="group" aria-label="%s">%s</svg>`,
		d.y, template.HTMLEscapeString(c.Title), d.String()))
}

// scale returns round ends that take in every value, and the step between ticks.
// A range may stretch the scale on either side, by 100 or by its length.
func (c Chart) scale() (low, high, step float64) {
	if high = cmp.Or(c.Top, 100); c.Open {
		high = 1
	}
	var least, most float64
	for _, row := range c.Rows {
		for _, m := range row.Marks {
			if m.Value.Known() {
				low, high = min(low, float64(m.Value)), max(high, float64(m.Value))
			}
			if m.Bounded() {
				least, most = min(least, float64(m.Low)), max(most, float64(m.High))
			}
		}
	}
	const slack = 1e-6 // for rounding error
	reach := max(high-low, 100)
	low, high = min(low, max(least, low-reach)), max(high, min(most, high+reach))
	step = math.Pow(10, math.Floor(math.Log10((high-low)/5-slack)))
	for _, times := range []float64{1, 2, 5, 10} {
		if (high-low)/(step*times) <= 6 {
			step *= times
			break
		}
	}
	return step * math.Floor(low/step+slack), step * math.Ceil(high/step-slack), step
}

// A drawing is SVG that grows downwards.
type drawing struct {
	strings.Builder
	y               int
	low, high, step float64
}

// add writes formatted markup, in which every string argument is escaped.
func (d *drawing) add(format string, args ...any) {
	for i, arg := range args {
		if s, ok := arg.(string); ok {
			args[i] = template.HTMLEscapeString(s)
		}
	}
	fmt.Fprintf(d, format, args...)
}

// link wraps what draw adds in a link, or in a group if there is nowhere to go.
func (d *drawing) link(href, class, title string, draw func()) {
	end := "</a>"
	if href == "" {
		d.add(`<g class="%s">`, class)
		end = "</g>"
	} else {
		d.add(`<a class="%s" href="%s">`, class, href)
	}
	if title != "" {
		d.add(`<title>%s</title>`, title)
	}
	draw()
	d.WriteString(end)
}

// percent returns how far across the scale v is.
func (d *drawing) percent(v stats.Number) float64 {
	return 100 * min(max((float64(v)-d.low)/(d.high-d.low), 0), 1)
}

func (d *drawing) x(v stats.Number) string { return fmt.Sprintf("%.2f%%", d.percent(v)) }

func (d *drawing) legend(rows []Row) {
	seen := map[string]bool{"": true}
	var x int
	for _, row := range rows {
		for _, m := range row.Marks {
			if seen[m.Key] {
				continue
			}
			seen[m.Key] = true
			width := 18 + charWidth*utf8.RuneCountInString(m.Key)
			if x > 0 && x+width > narrowest {
				x, d.y = 0, d.y+lineHeight
			}
			d.link("", m.Class, "", func() { d.symbol(m.Shape, fmt.Sprint(x+6), d.y+8) })
			d.add(`<text class="key" x="%d" y="%d">%s</text>`, x+18, d.y+12, m.Key)
			x += width + 12
		}
	}
	if x > 0 {
		d.y += lineHeight + rowGap
	}
}

// fold breaks a label into lines, after a space or a slash if it can. The last line
// leaves room for a note of the given length, and so may be empty.
func fold(label string, note int) (lines []string) {
	rest := []rune(safetext.Line(label, maxLabel))
	for len(rest) > 0 && len(rest)+note > lineLength {
		end := min(len(rest), lineLength)
		for i := end; end < len(rest) && i > lineLength/2; i-- {
			if rest[i-1] == ' ' || rest[i-1] == '/' {
				end = i
				break
			}
		}
		lines, rest = append(lines, string(rest[:end])), rest[end:]
	}
	return append(lines, string(rest))
}

func (d *drawing) row(r Row) {
	for i, line := range fold(r.Label, utf8.RuneCountInString(r.Note)) {
		if i > 0 {
			d.y += foldHeight
		}
		d.add(`<text class="label" y="%d">%s</text>`, d.y+13, line)
	}
	if r.Note != "" {
		d.link(r.Href, "note", "", func() { d.add(`<text x="100%%" y="%d" text-anchor="end">%s</text>`, d.y+13, r.Note) })
	}
	d.y += labelHeight
	middle := d.track()
	if n := len(r.Marks); r.Arrow && n > 1 && r.Marks[0].Value.Known() && r.Marks[n-1].Value.Known() {
		d.arrow(r.Marks[0].Value, r.Marks[n-1].Value, middle)
	}
	for _, m := range r.Marks { // first, so that no range covers another mark
		if m.Shape < Diamond && m.Bounded() {
			d.link("", m.Class, "", func() { d.span("range", m, middle, 10) })
		}
	}
	for i, m := range r.Marks {
		if m.Shape == Band && i > 0 {
			middle = d.track()
		}
		if m.Value.Known() {
			d.link(m.Href, m.Class, m.Title, func() { d.mark(m, middle) })
		}
	}
	d.y += rowGap
}

func (d *drawing) arrow(from, to stats.Number, y int) {
	const roomForHead = 7 // percent
	d.add(`<line class="arrow" x1="%s" x2="%s" y1="%d" y2="%[3]d"/>`, d.x(from), d.x(to), y)
	if length := d.percent(from) - d.percent(to); math.Abs(length) >= roomForHead {
		d.add(`<svg x="%s" y="%d" overflow="visible"><path class="head" d="M6 0 14-4v8z" transform="scale(%v 1)"/></svg>`, d.x(to), y, math.Copysign(1, length))
	}
}

// track starts a lane, and returns its middle.
func (d *drawing) track() int {
	middle := d.y + laneHeight/2
	d.add(`<line class="track" x2="100%%" y1="%d" y2="%[1]d"/>`, middle)
	for _, v := range d.ticks() {
		class, reach := "track", 3
		if v == 0 && d.low < 0 {
			class, reach = "zero", laneHeight/2
		}
		d.add(`<line class="%s" x1="%s" x2="%[2]s" y1="%d" y2="%d"/>`, class, d.x(v), middle-reach, middle+reach)
	}
	d.y += laneHeight
	return middle
}

func (d *drawing) mark(m Mark, middle int) {
	switch m.Shape {
	case Bar:
		d.span("bar", m, middle, laneHeight)
	case Band:
		d.span("band", m, middle, 10)
		d.add(`<rect class="solid" x="%s" y="%d" width="4" height="14" rx="1" transform="translate(-2)"/>`, d.x(m.Value), middle-7)
	case Diamond:
		d.symbol(m.Shape, d.x(m.Value), middle+11)
	default:
		d.add(`<circle class="reach" cx="%s" cy="%d" r="9"/>`, d.x(m.Value), middle)
		d.symbol(m.Shape, d.x(m.Value), middle)
	}
}

func (d *drawing) span(class string, m Mark, middle, height int) {
	d.add(`<rect class="%s" x="%s" y="%d" width="%.2f%%" height="%d" rx="2"/>`, class, d.x(m.Low), middle-height/2, d.percent(m.High)-d.percent(m.Low), height)
}

func (d *drawing) symbol(s Shape, x string, y int) {
	switch s {
	case Dot:
		d.add(`<circle class="solid" cx="%s" cy="%d" r="6"/>`, x, y)
	case Diamond:
		d.add(`<svg x="%s" y="%d" overflow="visible"><path class="hollow" d="M0-4 4 0 0 4-4 0z"/></svg>`, x, y)
	default:
		d.add(`<rect class="solid" x="%s" y="%d" width="11" height="11" rx="2" transform="translate(-5.5 -5.5)"/>`, x, y)
	}
}

func (d *drawing) ticks() (all []stats.Number) {
	for i := range int(math.Round((d.high-d.low)/d.step)) + 1 {
		all = append(all, stats.Round(d.low+float64(i)*d.step))
	}
	return all
}

func (d *drawing) axis(unit string) {
	ticks := d.ticks()
	for i, v := range ticks {
		anchor := "middle"
		switch i {
		case 0:
			anchor = "start"
		case len(ticks) - 1:
			anchor = "end"
		}
		d.add(`<text class="tick" x="%s" y="%d" text-anchor="%s">%v%s</text>`, d.x(v), d.y+6, anchor, float64(v), unit)
	}
	d.y += 10
}
