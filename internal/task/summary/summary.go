// Package summary is the task of summarising documents in bullets that cite
// them, after Summary of a Haystack.
package summary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/transcript"
)

type fields struct {
	Topic     string `json:"topic"`
	Query     string `json:"query"`
	Domain    string `json:"domain"`
	Documents []struct {
		Index int    `json:"document_index"`
		Text  string `json:"document_text"`
	} `json:"documents"`
	Insights   []insight        `json:"insights"`
	References map[string][]int `json:"insightid2ref_citations"`
	Shards     []struct {
		Documents []int `json:"doc_idxs"`
	} `json:"shards"`
}

// An insight is a point that a summary should make.
type insight struct {
	ID       string   `json:"insight_id"`
	Text     string   `json:"insight"`
	Keywords keywords `json:"keywords"`
}

type problem struct {
	fields
	rec     *data.Record
	texts   map[int]string // by document index
	shardOf map[int]int    // the first to send each document
}

var _ task.Citer = (*problem)(nil)

// sources says what the documents of each domain are.
var sources = map[string]string{"news": "news articles", "conv": "conversations"}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	p := &problem{rec: rec, texts: map[int]string{}, shardOf: map[int]int{}}
	if err := rec.Decode(&p.fields); err != nil {
		return nil, err
	}
	if strings.TrimSpace(p.Query) == "" {
		return nil, rec.Errorf("query", "want the question that the summary answers")
	}
	if sources[p.Domain] == "" {
		return nil, rec.Errorf("domain", "found %q, want news or conv", p.Domain)
	}
	if err := p.indexDocuments(); err != nil {
		return nil, err
	}
	if err := p.checkInsights(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *problem) indexDocuments() error {
	if len(p.Documents) == 0 {
		return p.rec.Errorf("documents", "want a list of documents, each with document_index and document_text")
	}
	for _, d := range p.Documents {
		if _, seen := p.texts[d.Index]; seen {
			return p.rec.Errorf("documents", "two have the document_index %d", d.Index)
		}
		p.texts[d.Index] = d.Text
	}
	if len(p.Shards) != len(p.rec.Shards) {
		return p.rec.Errorf("shards", "want a list of objects, each with doc_idxs")
	}
	for i, shard := range p.Shards {
		if len(shard.Documents) == 0 {
			return p.rec.Errorf("shards", "shard %d of %d has no doc_idxs", i+1, len(p.Shards))
		}
		for _, index := range shard.Documents {
			if _, ok := p.texts[index]; !ok {
				return p.rec.Errorf("shards", "doc_idxs names document %d, which the record does not hold", index)
			}
			if _, sent := p.shardOf[index]; !sent {
				p.shardOf[index] = i
			}
		}
	}
	return nil
}

func (p *problem) checkInsights() error {
	if len(p.Insights) == 0 {
		return p.rec.Errorf("insights", "want a list of insights, each with insight_id and insight")
	}
	for _, in := range p.Insights {
		switch {
		case strings.TrimSpace(in.Text) == "":
			return p.rec.Errorf("insights", "insight %q has no text", in.ID)
		case !in.Keywords.valid():
			return p.rec.Errorf("insights", "insight %q has an empty keyword or group of keywords", in.ID)
		case len(p.References[in.ID]) == 0:
			return p.rec.Errorf("insightid2ref_citations", "lists no documents for insight %q", in.ID)
		}
	}
	return nil
}

func (p *problem) Record() *data.Record { return p.rec }

func (p *problem) Traits() task.Traits {
	return task.Traits{Scripted: true, PlayAll: true, GradeLast: true, GradeByLLM: p.needsJudge()}
}

func (p *problem) needsJudge() bool {
	return slices.ContainsFunc(p.Insights, func(in insight) bool { return len(in.Keywords) == 0 })
}

func (p *problem) System() string { return "You summarise documents, and cite the ones you draw on." }

func (p *problem) Full() string {
	indexes := make([]int, len(p.Documents))
	for i, d := range p.Documents {
		indexes[i] = d.Index
	}
	return p.request(indexes)
}

func (p *problem) Concat(shards []int) string { return p.request(p.documentsOf(shards)) }

func (p *problem) Turn(shards []int) string {
	if slices.Contains(shards, 0) {
		return p.Concat(shards)
	}
	return fmt.Sprintf("Here are more %s.\n\n%sWrite the summary again, from all the documents so far, old and new. %s",
		sources[p.Domain], p.quote(p.documentsOf(shards)), p.rules())
}

func (p *problem) request(indexes []int) string {
	intro := "Here are some " + sources[p.Domain] + "."
	if p.Topic != "" {
		intro += " Their topic: " + p.Topic
	}
	return intro + "\n\n" + p.quote(indexes) + "Summarise these documents. " + p.rules()
}

func (p *problem) rules() string {
	return fmt.Sprintf("Keep to this question: %s\n\nReply with bullet points only, exactly %d, each one sentence on its own line "+
		"that makes a different, specific point. End each with the numbers of all the documents that support it, in the form [3][14]. "+
		"Use at most %d words in all.", p.Query, len(p.Insights), maxWords)
}

func (p *problem) documentsOf(shards []int) []int {
	var indexes []int
	for _, s := range shards {
		for _, index := range p.Shards[s].Documents {
			if !slices.Contains(indexes, index) {
				indexes = append(indexes, index)
			}
		}
	}
	return indexes
}

func (p *problem) quote(indexes []int) string {
	var b strings.Builder
	for _, index := range indexes {
		fmt.Fprintf(&b, "Document [%d]:\n%s\n\n", index, p.texts[index])
	}
	return b.String()
}

// Read takes the whole of any reply that is not empty for an attempt.
func (p *problem) Read(reply string) task.Reading {
	if reply = strings.TrimSpace(reply); reply == "" {
		return task.Reading{Kind: transcript.Missing, Sure: true}
	}
	return task.Reading{Kind: transcript.Attempt, Answer: reply, Sure: true}
}

// Citations counts a document once in each bullet, and ignores numbers that no
// shard sent.
func (p *problem) Citations(answer string) []int {
	counts := make([]int, len(p.Shards))
	for line := range strings.Lines(answer) {
		for _, index := range citations(line) {
			if shard, ok := p.shardOf[index]; ok {
				counts[shard]++
			}
		}
	}
	return counts
}
