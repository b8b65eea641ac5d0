package viewer

import (
	"embed"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

//go:embed web
var web embed.FS

func asset(name string) string {
	text, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// templates are parsed on first use, so that other commands do not wait for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"blocks": blocksOf, "thousands": number.Thousands, "plural": number.Plural,
	}).ParseFS(web, "web/*.html"))
})

// A link is some text that may lead somewhere.
type link struct {
	Text, Href string
	Current    bool
}

var tabs = []link{
	{Text: "Overview", Href: "/"},
	{Text: "Diagnosis", Href: "/diagnosis"},
	{Text: "Grid", Href: "/grid"},
	{Text: "Conversations", Href: "/conversations"},
	{Text: "Compare", Href: "/compare"},
}

// render writes a page within the frame that all pages share.
func (r *visit) render(w io.Writer, p page) error {
	var body strings.Builder
	if err := templates().ExecuteTemplate(&body, p.template, p.Data); err != nil {
		return err
	}
	frame := struct {
		Title, Version, Run string
		Tabs, Runs          []link
		Body                template.HTML
	}{Title: p.Title, Version: r.version.String(), Run: r.filter.Run, Body: template.HTML(body.String())}

	if r.stale {
		frame.Version = "stale"
	}
	here := "/"
	for _, tab := range tabs {
		if strings.HasPrefix(r.request.URL.Path, tab.Href) {
			here = tab.Href
		}
		if len(r.runs) > 0 && (!r.inAudit || tab.Href == "/" || tab.Href == "/conversations") {
			frame.Tabs = append(frame.Tabs, tab)
		}
	}
	for i, tab := range frame.Tabs {
		f := filter{Run: r.filter.Run}
		if tab.Href != "/" && tab.Href != "/compare" && p.template != "error" {
			f.Model = r.filter.Model
		}
		frame.Tabs[i] = link{tab.Text, f.url(tab.Href), tab.Href == here}
	}
	for _, run := range r.runs {
		frame.Runs = append(frame.Runs, link{run.Name, filter{Run: run.Name}.url(here), run.Name == r.filter.Run})
	}
	return templates().ExecuteTemplate(w, "frame", frame)
}

// A figure is a cell of a table.
type figure struct {
	Text  string
	Small string // its interval, or some other aside
	Href  string
	Class string
}

// figureOf parts the text of a [stats.Interval] into its value and its bounds.
func figureOf(text, href string) figure {
	if value, bounds, ok := strings.Cut(text, " ["); ok {
		return figure{Text: value, Small: "[" + bounds, Href: href}
	}
	if text == stats.Unknown.Text(0) {
		return figure{Text: text, Href: href, Class: "none"}
	}
	return figure{Text: text, Href: href}
}

// A table is a [layout.Table] whose cells can be links.
type table struct {
	Caption string
	Head    []string
	Keys    int
	Rows    [][]figure

	Sortable bool // by any column, in the browser
}

func (t *table) add(row ...figure) { t.Rows = append(t.Rows, row) }

// Classes returns those of the columns. Figures line up although only some have bounds.
func (t table) Classes() []string {
	classes := make([]string, len(t.Head))
	for column := t.Keys; column < len(classes); column++ {
		classes[column] = "number"
		if slices.ContainsFunc(t.Rows, func(row []figure) bool { return row[column].Small != "" }) {
			classes[column] += " bounded"
		}
	}
	return classes
}

// trim drops the figure columns that are empty or unknown throughout.
func (t table) trim() table {
	for i := len(t.Head) - 1; i >= t.Keys; i-- {
		if slices.ContainsFunc(t.Rows, func(row []figure) bool { return row[i].Text != "" && row[i].Class != "none" }) {
			continue
		}
		t.Head = slices.Delete(t.Head, i, i+1)
		for n, row := range t.Rows {
			t.Rows[n] = slices.Delete(row, i, i+1)
		}
	}
	return t
}

// A block is a [layout.Block] for a template.
type block struct {
	Class, Text string
	Table       *table
}

func blocksOf(p layout.Page) []block {
	classes := map[layout.Kind]string{
		layout.Title: "title", layout.Heading: "title",
		layout.Verdict: "verdict", layout.Warning: "warning", layout.Note: "note",
	}
	blocks := make([]block, len(p))
	for i, b := range p {
		if blocks[i] = (block{Class: classes[b.Kind], Text: b.Text}); b.Table != nil {
			blocks[i].Table = tableOf(b.Text, *b.Table)
		}
	}
	return blocks
}

func tableOf(caption string, plain layout.Table) *table {
	t := &table{Caption: caption, Head: plain.Head, Keys: plain.Keys}
	for _, cells := range plain.Rows {
		row := make([]figure, len(cells))
		for column, text := range cells {
			if row[column].Text = text; column >= t.Keys {
				row[column] = figureOf(text, "")
			}
		}
		t.add(row...)
	}
	return t
}

// without returns the page less its blocks of some kinds.
func without(p layout.Page, kinds ...layout.Kind) layout.Page {
	return slices.DeleteFunc(p, func(b layout.Block) bool { return slices.Contains(kinds, b.Kind) })
}

// A choice is a drop-down list of a form.
type choice struct {
	Name, Label string
	Options     []option
}

type option struct {
	Value, Text string
	Chosen      bool
}

// choose offers values, and first the empty one if all has a name for it.
func choose(name, label, all, chosen string, values []string, text func(string) string) choice {
	c := choice{Name: name, Label: label}
	if all != "" {
		c.Options = append(c.Options, option{Text: all})
	}
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(slices.Clone(values), chosen)
	}
	for _, v := range values {
		o := option{v, v, v == chosen}
		if text != nil {
			o.Text = text(v)
		}
		c.Options = append(c.Options, o)
	}
	return c
}

func (s *study) modelChoice(all, chosen string) choice {
	return choose("model", "Model", all, chosen, each(s.Models, func(m *report.Model) string { return m.Name }), s.ShortName)
}

// settingClass names the colour of a setting.
func settingClass(id report.Identity) string {
	switch {
	case id.Setting == sim.Full:
		return "full"
	case sim.SettingOf(id.Setting).SingleTurn:
		return "control"
	case id.Remedy != transcript.NoRemedy:
		return "remedy"
	}
	return "multi"
}

func capital(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return capital(strings.TrimSuffix(text, ".")) + "."
}
