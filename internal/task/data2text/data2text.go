// Package data2text is the task of describing a table's highlighted cells in
// one sentence, after ToTTo.
package data2text

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/overlap"
)

const oneSentence = "Reply with one sentence of at most 30 words, and nothing else."

type problem struct {
	overlap.Grader
	table, examples string
	metadata        map[string]json.RawMessage
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		Table      string                     `json:"table_highlighted_html"`
		Examples   json.RawMessage            `json:"fewshot_descriptions"`
		Metadata   map[string]json.RawMessage `json:"metadata"`
		References []string                   `json:"references"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.Table) == "" {
		return nil, rec.Errorf("table_highlighted_html", "want the table, as HTML")
	}
	if len(f.References) == 0 {
		return nil, rec.Errorf("references", "want a list of at least one right description")
	}
	p := &problem{
		Grader: overlap.Grader{Rec: rec, Field: "references", References: f.References},
		table:  f.Table, metadata: f.Metadata,
	}
	if len(f.Examples) > 0 && json.Unmarshal(f.Examples, &p.examples) != nil {
		var lines []string
		if json.Unmarshal(f.Examples, &lines) != nil {
			return nil, rec.Errorf("fewshot_descriptions", "want text, or a list of sentences")
		}
		p.examples = strings.Join(lines, "\n")
	}
	return p, nil
}

func (p *problem) System() string { return "You write short, accurate descriptions of tables." }

func (p *problem) Full() string {
	var b strings.Builder
	b.WriteString("Describe what the highlighted cells of this table say. They have the class \"highlighted\".\n\n" + p.table + "\n\n")
	if len(p.metadata) > 0 {
		b.WriteString("About the table:\n")
		for _, key := range slices.Sorted(maps.Keys(p.metadata)) {
			var value string
			if json.Unmarshal(p.metadata[key], &value) != nil {
				value = string(p.metadata[key])
			}
			fmt.Fprintf(&b, "%s: %s\n", key, value)
		}
		b.WriteString("\n")
	}
	if p.examples != "" {
		b.WriteString("Follow the style of these descriptions of other tables:\n" + p.examples + "\n\n")
	}
	return b.String() + oneSentence
}

// Turn sends the shards as they are, since each is a whole message.
func (p *problem) Turn(shards []int) string { return strings.Join(p.texts(shards), "\n\n") }

// Concat says that the parts are all there is, since a shard may promise more.
func (p *problem) Concat(shards []int) string {
	return "Here is the whole of my request, in parts. Take them all into account.\n\n- " +
		strings.Join(p.texts(shards), "\n\n- ") + "\n\n" + oneSentence
}

func (p *problem) texts(shards []int) []string {
	texts := make([]string, len(shards))
	for i, s := range shards {
		texts[i] = p.Rec.Shards[s].Text
	}
	return texts
}
