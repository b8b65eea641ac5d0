package chart

import (
	"fmt"
	"math"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

// A Curve is a score from 0 to 100 along whole numbers, such as turns.
type Curve struct {
	Axis   string  // what the numbers count
	Points []Point // in order
	Level  *Mark   // a score to set it against, as a line across; may be nil
}

// A Point is a mark at one place of a curve.
type Point struct {
	At int
	Mark
}

const plotHeight = 180

func (d *drawing) curve(c *Curve) {
	const top = 18
	end := float64(c.Points[len(c.Points)-1].At)
	y := func(v stats.Number) int { return top + int(math.Round(plotHeight*(1-float64(v)/100))) }
	across := func(at int) float64 { return 6 + 92*float64(at)/end } // percent; the scale's labels stand to the left
	for v := stats.Number(0); v <= 100; v += 25 {
		d.add(`<line class="track" x1="6%%" x2="100%%" y1="%d" y2="%[1]d"/><text class="tick" y="%d">%v</text>`, y(v), y(v)+4, float64(v))
	}
	if l := c.Level; l != nil {
		d.link(l.Href, l.Class, l.Title, func() {
			d.add(`<line class="level" x1="6%%" x2="100%%" y1="%d" y2="%[1]d"/>`, y(l.Value))
			d.add(`<text class="key" x="100%%" y="%d" text-anchor="end">%s</text>`, y(l.Value)-5, l.Key)
		})
	}
	var line, upper, lower []string
	for _, p := range c.Points {
		at := func(v stats.Number) string { return fmt.Sprintf("%.2f,%d", across(p.At), y(v)) }
		if line = append(line, at(p.Value)); p.Bounded() {
			upper, lower = append(upper, at(p.High)), append([]string{at(p.Low)}, lower...)
		}
	}
	// A list of points takes no percentages, so these are drawn 100 wide and stretched.
	d.y = top + plotHeight
	d.add(`<svg class="%s" width="100%%" height="%d" viewBox="0 0 100 %[2]d" preserveAspectRatio="none" overflow="visible">`, c.Points[0].Class, d.y)
	d.add(`<polygon class="range" points="%s"/><polyline class="curve" points="%s"/></svg>`,
		strings.Join(append(upper, lower...), " "), strings.Join(line, " "))
	every := (len(c.Points)-1)/10 + 1
	for i, p := range c.Points {
		x := fmt.Sprintf("%.2f%%", across(p.At))
		d.link(p.Href, p.Class, p.Title, func() { d.add(`<circle class="solid" cx="%s" cy="%d" r="4"/>`, x, y(p.Value)) })
		if (len(c.Points)-1-i)%every == 0 {
			d.add(`<text class="tick" x="%s" y="%d" text-anchor="middle">%d</text>`, x, d.y+18, p.At)
		}
	}
	d.add(`<text class="tick" x="52%%" y="%d" text-anchor="middle">%s</text>`, d.y+36, c.Axis)
	d.y += 40
}
