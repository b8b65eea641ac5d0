package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A haystack is a place where documents are written on several subjects. A
// query asks about one, and the others are there to be left out.
type haystack struct {
	domain, topic string
	subjects      []subject
	// write makes one document of some sentences.
	write func(r *gen.Random, sentences []string) string
}

type subject struct {
	name, query string
	points      []point
}

// A point is an insight with a figure in it. A bullet makes it by holding the
// figure and one of the keywords, which no other point of its subject uses.
type point struct {
	keywords  string // separated by spaces
	sentences [2]string
}

// Figures are too large to be spelled out, or to be a document's number.
const leastFigure, mostFigure = 21, 95

func summaries(l level) []*template {
	var templates []*template
	for _, h := range haystacks() {
		for _, s := range h.subjects {
			templates = append(templates, h.template(l, s))
		}
	}
	return templates
}

// A scale is the size of a summary record. It has a shard for each insight.
type scale struct {
	insights  int
	perShard  int // documents
	repeats   int // the most documents that hold one insight; the fewest is 2
	sentences int // in a document, unless its insights are more
}

var scales = [...]scale{easy: {3, 2, 3, 3}, standard: {5, 4, 5, 6}}

func (h haystack) template(l level, s subject) *template {
	size := scales[l]
	t := newTemplate(s.name, make([]string, size.insights))
	for i := range size.insights {
		t.declare(i, fmt.Sprintf("{figure%d:%d..%d}", i, leastFigure, mostFigure))
	}
	t.solve = func(v *values) string {
		v.need(len(slices.Compact(slices.Sorted(slices.Values(v.picks)))) == len(v.picks))
		return fmt.Sprint(s.plant(v, v.random(), size))
	}
	t.finish = func(v *values, record object) {
		r := v.random()
		planted := s.plant(v, r, size)
		var insights, shards []object
		citations := object{}
		for i, p := range planted {
			id := strconv.Itoa(i + 1)
			insights = append(insights, object{
				"insight_id": id, "insight": p.say(0),
				"keywords": [][]string{strings.Fields(p.keywords), {strconv.Itoa(p.figure)}},
			})
			citations[id] = p.documents
			shards = append(shards, object{"shard_id": i + 1, "doc_idxs": count(i*size.perShard+1, size.perShard)})
		}
		record["domain"], record["topic"], record["query"] = h.domain, h.topic, s.query+" Give the figure for each point."
		record["documents"] = h.documents(r, size, planted, h.asides(r, s, planted))
		record["insights"], record["insightid2ref_citations"], record["shards"] = insights, citations, shards
	}
	return t
}

// A claim is a point with its figure, and the documents that were chosen for it.
type claim struct {
	point
	figure    int
	documents []int
}

func (c claim) say(wording int) string { return fmt.Sprintf(c.sentences[wording], c.figure) }

// plant picks the insights, and puts each in a document of its own shard and
// in others anywhere. So no shard can be missed without losing a citation.
func (s subject) plant(v *values, r *gen.Random, size scale) []claim {
	claims := make([]claim, size.insights)
	for i, p := range gen.Shuffled(r, s.points)[:size.insights] {
		home := i*size.perShard + r.Between(1, size.perShard)
		others := where(gen.Shuffled(r, count(1, size.insights*size.perShard)), func(doc int) bool { return doc != home })
		documents := append(others[:r.Between(1, size.repeats-1)], home)
		slices.Sort(documents)
		claims[i] = claim{p, v.n(fmt.Sprintf("figure%d", i)), documents}
	}
	return claims
}

// asides returns the points of the other subjects, with figures that no insight has.
func (h haystack) asides(r *gen.Random, s subject, planted []claim) []claim {
	figures := where(gen.Shuffled(r, count(leastFigure, mostFigure-leastFigure+1)), func(figure int) bool {
		return !slices.ContainsFunc(planted, func(c claim) bool { return c.figure == figure })
	})
	var asides []claim
	for _, other := range h.subjects {
		for _, p := range other.points {
			if other.name != s.name {
				asides = append(asides, claim{point: p, figure: figures[len(asides)]})
			}
		}
	}
	return asides
}

func (h haystack) documents(r *gen.Random, size scale, planted, asides []claim) []object {
	var documents []object
	for _, index := range count(1, size.insights*size.perShard) {
		claims := where(planted, func(c claim) bool { return slices.Contains(c.documents, index) })
		claims = append(claims, gen.Shuffled(r, asides)[:max(0, size.sentences-len(claims))]...)
		var sentences []string
		for _, c := range gen.Shuffled(r, claims) {
			sentences = append(sentences, c.say(r.Below(len(c.sentences))))
		}
		documents = append(documents, object{"document_index": index, "document_text": h.write(r, sentences)})
	}
	return documents
}

// count returns n numbers in a row.
func count(from, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}
