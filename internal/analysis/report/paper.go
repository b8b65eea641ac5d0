package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// Paper is the published study, as far as it bears on a report.
type Paper struct {
	Source      string      `json:"source"`
	Scores      []Published `json:"scores"`      // of the report's tasks, or of all if the study has none of them
	Differences []string    `json:"differences"` // between the protocols, as sentences

	models []*Model
}

// Published is one model's published performance in one task.
type Published struct {
	Model   string  `json:"model"`
	Task    string  `json:"task"`
	Full    float64 `json:"full"`
	Concat  float64 `json:"concat"`
	Sharded float64 `json:"sharded"`
}

var paperSettings = []transcript.Setting{sim.Full, sim.Concat, sim.Sharded}

func (p Published) score(s transcript.Setting) stats.Number {
	if i := slices.Index(paperSettings, s); i >= 0 {
		return stats.Number([]float64{p.Full, p.Concat, p.Sharded}[i])
	}
	return stats.Unknown
}

// AddPaper sets the published figures beside the report's.
func (r *Report) AddPaper() {
	p := &Paper{
		Source:      `Table 1 of Laban, Hayashi, Zhou and Neville, "LLMs Get Lost In Multi-Turn Conversation" (arXiv 2505.06120)`,
		Differences: departures(r.Cells),
	}
	for _, run := range r.Runs {
		p.models = append(p.models, run.Models...)
	}
	ours := distinct(r.Cells, func(c *Cell) string { return c.Task })
	shared := slices.ContainsFunc(ours, isPublished)
	for i, task := range publishedTasks {
		for _, row := range published {
			if s := row.scores[i]; s[0] > 0 && (!shared || slices.Contains(ours, task)) {
				p.Scores = append(p.Scores, Published{row.model, task, s[0], s[1], s[2]})
			}
		}
	}
	r.Paper = p
}

func isPublished(task string) bool { return slices.Contains(publishedTasks[:], task) }

// mean returns the mean score of the published models.
func (p *Paper) mean(task string, setting transcript.Setting) stats.Number {
	var sum, n stats.Number
	for _, s := range p.Scores {
		if s.Task == task {
			sum, n = sum+s.score(setting), n+1
		}
	}
	return stats.Round(float64(sum / n))
}

// ofModel returns the published score of the cell's own model.
func (p *Paper) ofModel(c *Cell) stats.Number {
	for _, s := range p.Scores {
		if s.Task == c.Task && modelKey(s.Model) == modelKey(c.Model) {
			return s.score(c.Setting)
		}
	}
	return stats.Unknown
}

// modelKey reduces a model's name to what spellings of it have in common.
func modelKey(name string) string {
	name = WithoutAddress(name)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name[strings.LastIndex(name, "/")+1:])
}

func (p *Paper) addTo(page *layout.Page) {
	page.Add(layout.Title, "Beside the paper")
	for _, scores := range groupBy(p.Scores, func(s Published) string { return s.Task }) {
		task := scores[0].Task
		t := layout.Table{Keys: 2, Head: []string{task, "from", "full", "concat", "sharded", "drop %"}}
		for _, m := range p.models {
			addOwnRow(&t, m, task)
		}
		var drops float64
		for _, s := range scores {
			drop := 100 * (1 - s.Sharded/s.Full)
			drops += drop
			t.Add(s.Model, "paper", fmt.Sprintf("%.1f", s.Full), fmt.Sprintf("%.1f", s.Concat),
				fmt.Sprintf("%.1f", s.Sharded), fmt.Sprintf("%.1f", drop))
		}
		t.Add(fmt.Sprintf("mean of %d models", len(scores)), "paper", p.mean(task, sim.Full).Text(1),
			p.mean(task, sim.Concat).Text(1), p.mean(task, sim.Sharded).Text(1), fmt.Sprintf("%.1f", drops/float64(len(scores))))
		page.AddTable("", t)
	}
	page.Add(layout.Heading, "Where the protocols differ")
	for _, d := range p.Differences {
		page.Add(layout.Paragraph, d)
	}
	page.Addf(layout.Note, "Published figures: %s.", p.Source)
}

// addOwnRow adds the model's figures that come nearest to the paper's protocol.
func addOwnRow(t *layout.Table, m *Model, task string) {
	distance := func(c *Cell) int { return count(c.Shards != nil) + count(decimal(c.Temperature) != "1") }
	row, found := []string{m.Name, "run " + m.Cells[0].Run}, false
	drop := "–"
	for _, setting := range paperSettings {
		cells := slices.DeleteFunc(slices.Clone(m.Cells), func(c *Cell) bool {
			return c.Task != task || c.Setting != setting || c.Remedy != transcript.NoRemedy
		})
		if len(cells) == 0 {
			row = append(row, "–")
			continue
		}
		c := slices.MinFunc(cells, func(a, b *Cell) int { return distance(a) - distance(b) })
		row, found = append(row, c.Performance.Text(1)), true
		if c.Drop != nil {
			drop = c.Drop.Percent.Text(1)
		}
	}
	if found {
		t.Add(append(row, drop)...)
	}
}

// departures says where the cells were not played as the paper's were.
func departures(cells []*Cell) []string {
	list := []string{}
	add := func(format string, of func(*Cell) string) {
		if values := slices.DeleteFunc(distinct(cells, of), func(v string) bool { return v == "" }); len(values) > 0 {
			list = append(list, fmt.Sprintf(format, strings.Join(values, "; ")))
		}
	}
	played := func(c *Cell) bool { return !c.condition().Imported }
	add("Tasks: the paper's table has no %s.", func(c *Cell) string { return when(!isPublished(c.Task), c.Task) })
	most := make(map[[2]string]int) // instructions, by task and data
	for _, c := range cells {
		key := [2]string{c.Task, c.Stored.Data}
		most[key] = max(most[key], c.Instructions)
	}
	add("Instructions: the paper has 627 of its own over six tasks, and scores on others are not comparable; here, %s.",
		func(c *Cell) string {
			return when(isPublished(c.Task), fmt.Sprintf("%d of %s%s",
				most[[2]string{c.Task, c.Stored.Data}], c.Task, when(played(c), " from "+c.Stored.Data)))
		})
	add("Prompts: %s.", func(c *Cell) string {
		return when(played(c) && isPublished(c.Task), "the system prompts and the wording of concat are astray's own, not the paper's")
	})
	add("User: in the paper, GPT-4o-mini picks and rewords each shard, unchecked; here the user is %s.", func(c *Cell) string {
		return when(played(c) && !c.Stored.Scripted, userInWords(c))
	})
	add("Grading: in the paper, a model classifies every reply and extracts its answer, "+
		"and misses some right ones, which adds to its drop; here, %s.", func(c *Cell) string {
		return when(played(c), gradingInWords(c))
	})
	add("Temperature: 1 in the paper; here %s.", func(c *Cell) string {
		return when(c.Temperature != nil && *c.Temperature != 1, decimal(c.Temperature))
	})
	add("Runs an instruction: 10 in the paper; here %s.", func(c *Cell) string { return when(c.Runs != 10, number.Thousands(c.Runs)) })
	add("Output tokens: 1,000 in the paper, and more for reasoning models; here %s.", func(c *Cell) string {
		limit := c.condition().MaxTokens
		return when(limit != 0 && limit != 1000, number.Thousands(limit))
	})
	add("Databases: %s.", func(c *Cell) string {
		return when(played(c) && c.Task == "database",
			"queries run on the databases given here, and a small one can pass a wrong query that a larger test "+
				"suite would catch")
	})
	add("Shards: not merged in the paper's table; here merged into %s.", func(c *Cell) string {
		return when(c.Shards != nil, number.Thousands(c.condition().Shards))
	})
	return list
}
