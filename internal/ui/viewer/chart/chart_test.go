package chart

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/stats"
)

func TestScale(t *testing.T) {
	for _, test := range []struct {
		open      bool
		mark      stats.Interval
		low, high float64
	}{
		{false, stats.Exactly(40), 0, 100},
		{false, stats.Interval{Value: 90, Low: -10, High: 130}, -50, 150},
		{false, stats.Interval{Value: 50, Low: -9000, High: 9000}, -100, 200},
		{true, stats.Exactly(730), 0, 800},
		{true, stats.Mean(nil).Score(), 0, 1},
	} {
		low, high, _ := Chart{Open: test.open, Rows: []Row{{Marks: []Mark{{Interval: test.mark}}}}}.scale()
		if low != test.low || high != test.high {
			t.Errorf("the scale for %v is %v to %v, want %v to %v", test.mark, low, high, test.low, test.high)
		}
	}
}

func TestSVG(t *testing.T) {
	const text = `"><script>`
	svg := string(Chart{Title: text, Rows: []Row{{Label: text, Note: text, Arrow: true, Marks: []Mark{
		{Interval: stats.Interval{Value: 25, Low: 20, High: 35}, Key: text, Title: text, Href: "/?a=1&b=2"},
		{Interval: stats.Mean(nil).Score()},
	}}}}.SVG())
	if err := xml.Unmarshal([]byte(svg), new(struct{})); err != nil || strings.Contains(svg, "<script") || strings.Contains(svg, "NaN") {
		t.Errorf("not sound SVG (%v): %s", err, svg)
	}
	for _, want := range []string{`cx="25.00%"`, `x="20.00%"`, `width="15.00%"`, `href="/?a=1&amp;b=2"`} {
		if !strings.Contains(svg, want) {
			t.Errorf("%s is missing from %s", want, svg)
		}
	}
}

func TestLongLabelsAreFoldedAndNotCut(t *testing.T) {
	for _, label := range []string{"", "short", strings.Repeat("é", 100), "local/" + strings.Repeat("a long name/", 9) + "v2"} {
		lines := fold(label, 12)
		if strings.Join(lines, "") != label || len([]rune(lines[len(lines)-1]))+12 > lineLength {
			t.Errorf("%q became %q", label, lines)
		}
	}
}
