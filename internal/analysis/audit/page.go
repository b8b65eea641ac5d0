package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

const (
	shownTurns  = 10  // later ones share a row
	maxExamples = 3   // of a kind
	maxQuote    = 200 // characters
)

// Words returns the name of a kind of finding for a reader.
func Words(kind string) string { return strings.ReplaceAll(kind, "_", " ") }

// Meaning says in a sentence what a kind of finding is.
func Meaning(kind string) string {
	if i := slices.IndexFunc(signs.Kinds, func(k signs.Kind) bool { return k.Name == kind }); i >= 0 {
		return signs.Kinds[i].Description
	}
	return "The last answer misses something that the user asked for."
}

// Page lays the report out.
func (r *Report) Page() (p layout.Page) {
	p.Addf(layout.Title, "Audit %s: %s", r.Run, strings.Join(r.Facts(), ", "))
	p.Add(layout.Verdict, r.Verdict())
	if r.WithFindings > 0 {
		p.AddTable("Kinds of failure", r.KindTable())
		p.AddTable(TurnCaption, r.TurnTable())
	}
	p = append(p, r.LossPage()...)
	for _, k := range r.Found() {
		p.Addf(layout.Heading, "%s: %s", Words(k.Kind), Meaning(k.Kind))
		for _, f := range r.Examples(k.Kind) {
			p.Addf(layout.Paragraph, "%s, turn %d", safetext.Line(f.Conversation, maxQuote), f.Turn)
			p.Add(layout.Quote, safetext.Line(f.Quote, maxQuote))
		}
	}
	for _, w := range r.Warnings {
		p.Add(layout.Warning, w)
	}
	p = append(p, r.Notes()...)
	if r.WithFindings > 0 {
		p.Add(layout.Note, `"astray view" shows each finding in its conversation, and --format json lists them all. `+
			`"astray export --format script" makes tests of them.`)
	}
	return p
}

// Facts returns a few short phrases on the size of the audit.
func (r *Report) Facts() []string {
	facts := []string{number.Plural(r.Conversations, "conversation")}
	if j := r.Judge; j != nil {
		facts = append(facts, fmt.Sprintf("%s judged by %s", number.Thousands(j.Conversations), report.WithoutAddress(j.Model)))
	}
	if r.Usage.Calls > 0 {
		facts = append(facts, number.Plural(r.Usage.Calls, "call"))
	}
	if r.Usage.USD > 0 {
		facts = append(facts, report.Cost(r.Usage))
	}
	return facts
}

// Verdict returns the main findings, in a sentence or two.
func (r *Report) Verdict() string {
	text := "Nothing was found."
	if r.WithFindings > 0 {
		text = fmt.Sprintf("%s in %s of %s.", number.Plural(len(r.Findings), "finding"),
			number.Thousands(r.WithFindings), number.Plural(r.Conversations, "conversation"))
	}
	if j := r.Judge; j != nil && j.Requirements > 0 {
		text += fmt.Sprintf(" By the judge, the last answers lost %s of %s.",
			number.Thousands(j.Lost), number.Plural(j.Requirements, "requirement"))
	}
	return text
}

// Found returns the kinds that have a finding, the most common first.
func (r *Report) Found() []*Kind {
	return slices.DeleteFunc(slices.Clone(r.Kinds), func(k *Kind) bool { return k.Findings == 0 })
}

// Examples returns the first findings of a kind, each in another conversation.
func (r *Report) Examples(kind string) (picked []Finding) {
	for _, f := range r.Findings {
		if n := len(picked); n < maxExamples && f.Kind == kind && (n == 0 || picked[n-1].ID != f.ID) {
			picked = append(picked, f)
		}
	}
	return picked
}

// KindTable has a row for each of [Report.Kinds].
func (r *Report) KindTable() layout.Table {
	t := layout.Table{Keys: 2, Head: []string{"kind", "found by", "findings", "conversations", "of", "share, %"}}
	for _, k := range r.Kinds {
		by := "rule"
		if k.Kind == transcript.RequirementLost {
			by = "judge"
		}
		t.Add(Words(k.Kind), by, number.Thousands(k.Findings), number.Thousands(k.Conversations),
			number.Thousands(k.Of), k.Share.Text(1))
	}
	return t
}

// TurnCaption says what the figures of [Report.TurnTable] are.
const TurnCaption = "By turn: % of the conversations that reach it"

// TurnTable has a column for each of [Report.Found], after two for the turn and
// how many conversations reach it.
func (r *Report) TurnTable() layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"turn", "reached"}}
	found := r.Found()
	for _, k := range found {
		t.Head = append(t.Head, Words(k.Kind))
	}
	all := slices.MaxFunc(r.Kinds, func(a, b *Kind) int { return cmp.Compare(a.Of, b.Of) }).Turns
	for i, turn := range all[:min(len(all), shownTurns+1)] {
		row, end := []string{strconv.Itoa(turn.Turn), number.Thousands(turn.Reached)}, i+1
		if i == shownTurns && len(all) > end {
			row[0], end = fmt.Sprintf("each of %d-%d", turn.Turn, len(all)), len(all)
		}
		for _, k := range found {
			var sum Turn
			for _, own := range k.Turns[min(i, len(k.Turns)):min(end, len(k.Turns))] {
				sum.Reached, sum.Conversations = sum.Reached+own.Reached, sum.Conversations+own.Conversations
			}
			row = append(row, percent(sum.Conversations, sum.Reached).Text(1))
		}
		t.Add(row...)
	}
	return t
}

// LeftOutWords says of a conversation why it was not compared.
var LeftOutWords = map[transcript.LeftOut]string{
	transcript.OneTurn:           "its request is one turn already",
	transcript.UsesTools:         "it has tool calls",
	transcript.UsesMedia:         "it has images or other media",
	transcript.NoRequirements:    "no request stands at its end",
	transcript.AnswerCutOff:      "one of the answers was cut off by a token limit",
	transcript.PicksFromList:     "the user picks from the assistant's list",
	transcript.RefersToAssistant: "the user refers to the assistant's text",
	transcript.SeparateQuestions: "it is separate questions in a row",
}

// LossPage lays out the comparison with one message, if there is one.
func (r *Report) LossPage() (p layout.Page) {
	l := r.Loss
	if l == nil {
		return nil
	}
	p.Addf(layout.Heading, "The same words in one message, to %s", report.WithoutAddress(l.Model))
	p.Add(layout.Verdict, l.verdict())
	if l.Conversations > 0 {
		t := layout.Table{Keys: 1, Head: []string{"answer", "requirements met, %"}}
		t.Add("in one message", l.OneMessage.Text(1))
		t.Add("last in the log", l.MultiTurn.Text(1))
		t.Add("difference", l.Points.Text(1))
		if l.Doubtful > 0 {
			t.Add("difference beyond doubt", l.PointsBeyondDoubt.Text(1))
		}
		p.AddTable("", t)
	}
	t := layout.Table{Keys: 1, Head: []string{"left out because", "conversations"}}
	for _, why := range mostFirst(l.LeftOut) {
		t.Add(LeftOutWords[why], number.Thousands(l.LeftOut[why]))
	}
	p.AddTable("", t)
	return p
}

func mostFirst[K ~string](counts map[K]int) []K {
	return slices.SortedFunc(maps.Keys(counts), func(a, b K) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

func (l *Loss) verdict() string {
	on := "On " + number.Plural(l.Conversations, "conversation")
	switch {
	case l.Conversations == 0:
		return "No conversation could be compared."
	case !l.Points.Bounded():
		return fmt.Sprintf("%s there is no telling: an interval needs %d different ones.", on, stats.MinUnits)
	case l.Points.Low > 0 && l.PointsBeyondDoubt.Low <= 0:
		return fmt.Sprintf("%s, the loss of %s points is in doubt: in %s the last answer may give only what has changed, "+
			"and with the earlier replies counted the loss is %s.", on, l.Points, number.Thousands(l.Doubtful), l.PointsBeyondDoubt)
	case l.Points.Low > 0:
		return fmt.Sprintf("%s, the logged answers lose %s points against one message.", on, l.Points)
	case l.Points.High < 0:
		return fmt.Sprintf("%s, the logged answers do better than one message: the loss is %s points.", on, l.Points)
	}
	return fmt.Sprintf("%s, the loss of %s points may be chance.", on, l.Points)
}

func (r *Report) addWarnings() {
	warnf := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	if j := r.Judge; j != nil && j.Errors > 0 {
		warnf("The judge gave no usable verdict on %s. They count as neither lost nor sound.",
			number.Plural(j.Errors, "conversation"))
	}
	l := r.Loss
	if l == nil {
		return
	}
	if l.Errors > 0 {
		warnf("The comparison ended in an error on %s, which it leaves out.", number.Plural(l.Errors, "conversation"))
	}
	var others []string
	for _, name := range mostFirst(l.OtherModels) {
		if name != "" && len(others) < maxExamples {
			others = append(others, fmt.Sprintf("%s in %s", safetext.Line(name, 80), number.Thousands(l.OtherModels[name])))
		}
	}
	const mixed = "the difference is also one between models, and not the multi-turn loss alone"
	if others != nil {
		warnf("%s is not the model of the logs (%s), so %s.", l.name, strings.Join(others, ", "), mixed)
	}
	if n := l.OtherModels[""]; n > 0 {
		warnf("The logs name no model in %s. Unless it was %s, %s.", number.Plural(n, "compared conversation"), l.name, mixed)
	}
}

// Notes returns the report's small print.
func (r *Report) Notes() (p layout.Page) {
	var english []string
	for _, k := range signs.Kinds {
		if k.NeedsEnglish {
			english = append(english, `"`+Words(k.Name)+`"`)
		}
	}
	p.Addf(layout.Note, "Rules give signs, not scores: a conversation without one may still have gone wrong. "+
		"English is needed for %s. Brackets hold 95%% intervals.", strings.Join(english, " and "))
	if r.Judge == nil {
		p.Add(layout.Note, "No model has read these logs. "+
			"With --judge-model, one finds what the last answers lost, in any language.")
	} else {
		p.Add(layout.Note, `The figures for "requirement lost" are of the judged conversations alone. `+
			"No interval allows for the judge's own mistakes, so read some of its verdicts.")
	}
	return p
}
