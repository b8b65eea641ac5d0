// Package translation is the task of translating a German document into
// English as its chunks arrive.
package translation

import (
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/overlap"
)

const (
	opening = "Translate this German document into English. Reply with the translation alone.\n\n"
	sequel  = "The German document continues below. Translate all of it so far into English, " +
		"from its first line to the end of this part. Reply with the translation alone.\n\n"
)

type problem struct {
	overlap.Grader
	german string
}

// Load is a [task.Loader].
func Load(rec *data.Record) (task.Problem, error) {
	var f struct {
		German  string `json:"document_de"`
		English string `json:"document_en"`
	}
	if err := rec.Decode(&f); err != nil {
		return nil, err
	}
	if strings.TrimSpace(f.German) == "" {
		return nil, rec.Errorf("document_de", "want the German document")
	}
	if strings.TrimSpace(f.English) == "" {
		return nil, rec.Errorf("document_en", "want the document's English translation")
	}
	return &problem{overlap.Grader{Rec: rec, Field: "document_en", References: []string{f.English}}, f.German}, nil
}

func (p *problem) System() string { return "You translate German into English." }
func (p *problem) Full() string   { return opening + p.german }

func (p *problem) Turn(shards []int) string {
	if slices.Contains(shards, 0) {
		return p.Concat(shards)
	}
	return sequel + p.chunks(shards)
}

func (p *problem) Concat(shards []int) string { return opening + p.chunks(shards) }

// chunks keeps the document's order whatever that of shards, since the
// reference does.
func (p *problem) chunks(shards []int) string {
	return task.Plain{Rec: p.Rec}.Turn(slices.Sorted(slices.Values(shards)))
}
