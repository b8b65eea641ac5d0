package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A listing is a kind of table. Its rows have a key, a detail and three figures.
// The sentence asked for gives one row's key, detail and one figure, and names
// what only the titles above the table tell.
type listing struct {
	name           string
	title, section string    // patterns
	others         [2]string // a title and a section for the examples, which no pattern gives
	key, detail    heading
	figures        [3]figure
	styles         [3]string // patterns of {title}, {section}, {key}, {detail} and {figure}
}

// A heading is a column of words. Each cell joins one word of each domain.
type heading struct {
	name    string
	domains []string
}

// A figure is a column of numbers, with the words that report one.
type figure struct {
	name, words string
	lo, hi      int
}

func tables(l level) []*template { return templatesOf(l, listings()) }

func (s listing) template(l level) *template {
	t := newTemplate(s.name, l.cutAll([]string{
		"Describe this table in one sentence of at most 30 words. Reply with that sentence only, also when I tell you more.\n\n{table}",
		`Only the row for "{key}" matters.`,
		"Use only the columns " + s.key.name + ", " + s.detail.name + " and {column}.",
		`The table is from a page with the title "` + s.title + `".`,
		`<<It is in the section "` + s.section + `".>>`,
		"Word it like these descriptions of other tables:\n{examples}\n" +
			"Copy none of their names or numbers: keep to my table, and reply with your one sentence only.",
	}))
	height := 3 + 4*int(l)
	t.declare(1, fmt.Sprintf("{row:0..%d}", height-1))
	t.declare(2, "{pick:0..2}")
	t.declare(len(t.shards)-1, "{style:0..2}")
	t.spoken = len(t.blanks)

	t.solve = func(v *values) string {
		rows, style := s.rows(v.random(), height), l.cut(s.styles[v.n("style")])
		var examples []string
		for i, row := range rows[height:] {
			examples = append(examples, s.sentence(style, s.others, row, i))
		}
		v.set("table", s.html(rows[:height], -1, 0))
		v.set("key", rows[v.n("row")][0])
		v.set("column", s.figures[v.n("pick")].name)
		v.set("examples", strings.Join(examples, "\n"))
		titles := [2]string{v.fill(s.title), v.fill(l.cut("<<" + s.section + ">>"))}
		return s.sentence(style, titles, rows[v.n("row")], v.n("pick"))
	}
	t.finish = func(v *values, record object) {
		metadata := object{"table_page_title": v.fill(s.title)}
		if l == standard {
			metadata["table_section_title"] = v.fill(s.section)
		}
		record["table_highlighted_html"] = s.html(s.rows(v.random(), height)[:height], v.n("row"), v.n("pick"))
		record["fewshot_descriptions"] = v.fill("{examples}")
		record["metadata"] = metadata
		record["references"] = []string{v.gold}
	}
	return t
}

// rows returns a table's rows, sorted by key, and then one for an example of each figure.
func (s listing) rows(r *gen.Random, height int) [][]string {
	rows := make([][]string, height+len(s.figures))
	keys, details := s.key.cells(r, len(rows)), s.detail.cells(r, len(rows))
	slices.Sort(keys[:height])
	for i := range rows {
		rows[i] = []string{keys[i], details[i]}
		for _, f := range s.figures {
			rows[i] = append(rows[i], strconv.Itoa(r.Between(f.lo, f.hi)))
		}
	}
	return rows
}

// cells returns n cells, which differ if the domains are large enough.
func (h heading) cells(r *gen.Random, n int) []string {
	cells := make([]string, n)
	for _, domain := range h.domains {
		if name, ok := strings.CutPrefix(domain, "@"); ok {
			domain = pools[name]
		}
		words := gen.Shuffled(r, parseOptions(domain))
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i] + " " + words[i%len(words)].text)
		}
	}
	return cells
}

func (s listing) sentence(style string, titles [2]string, row []string, pick int) string {
	v := values{derived: map[string]string{
		"title": titles[0], "section": titles[1], "key": row[0], "detail": row[1],
		"figure": fmt.Sprintf(s.figures[pick].words, row[2+pick]),
	}}
	return v.fill(style)
}

// html highlights the key, the detail and the picked figure of the marked row.
// No cell needs escaping.
func (s listing) html(rows [][]string, marked, pick int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<table>\n<tr><th>%s</th><th>%s</th>", s.key.name, s.detail.name)
	for _, f := range s.figures {
		fmt.Fprintf(&b, "<th>%s</th>", f.name)
	}
	for i, row := range rows {
		b.WriteString("</tr>\n<tr>")
		for j, cell := range row {
			class := ""
			if i == marked && (j < 2 || j == 2+pick) {
				class = ` class="highlighted"`
			}
			fmt.Fprintf(&b, "<td%s>%s</td>", class, cell)
		}
	}
	return b.String() + "</tr>\n</table>"
}
