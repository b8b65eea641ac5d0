package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/layout"
)

// maxInFull is the most models that a page shows one by one, if it can pool them.
const maxInFull = 3

// Page lays out each model's leading diagnosis, or that of many models together,
// after a line for every other.
func (r *Report) Page() layout.Page {
	shown := r.Leading()
	if r.Pooled != nil && len(shown) > maxInFull {
		shown = []*Diagnosis{r.Pooled}
	}
	var p layout.Page
	p.Addf(layout.Title, "Diagnosis of run %s", r.Run)
	if len(r.Diagnoses) > len(shown) {
		p.AddTable("", overview(r.Diagnoses))
		p.Add(layout.Note, "To see any of these in full, name RUN:MODEL, and give its setting to --condition.")
	}
	for _, d := range shown {
		d.addTo(&p)
	}
	return p
}

func overview(all []*Diagnosis) layout.Table {
	several := slices.ContainsFunc(all, func(d *Diagnosis) bool { return d.Model != all[0].Model })
	t := layout.Table{Keys: 4, Head: []string{"model", "setting", "main flaw", "commonest cause", "failed"}}
	for _, d := range all {
		flaw, cause := "none found", "–"
		if d.Conversations == 0 {
			flaw = "–"
		} else if len(d.Findings) > 0 {
			flaw = d.Findings[0].Flaw.Words()
		}
		if len(d.Causes) > 0 {
			cause = strings.ReplaceAll(string(d.Causes[0].Cause), "_", " ")
		}
		t.Add(d.Model, d.Label, flaw, cause, number.Thousands(d.Failed)+" of "+number.Thousands(d.Conversations))
	}
	if !several {
		t.Keys, t.Head = t.Keys-1, t.Head[1:]
		for i := range t.Rows {
			t.Rows[i] = t.Rows[i][1:]
		}
	}
	return t
}

func (d *Diagnosis) addTo(p *layout.Page) {
	model := d.Model
	if d.Series == nil {
		model = "All models together"
	}
	p.Addf(layout.Heading, "%s, %s: %s of %s failed",
		model, d.Label, number.Thousands(d.Failed), number.Plural(d.Conversations, "conversation"))
	if d.Unscored > 0 {
		p.Addf(layout.Warning, "Left out: %s more, which are errors or unfinished.", number.Thousands(d.Unscored))
	}
	if d.Void > 0 {
		p.Addf(layout.Warning, "Left out: %s, which a model that stalls can cause.", number.Plural(d.Void, "void conversation"))
	}
	p.AddTable("", d.causesTable())
	p.AddTable("Premature answers", binsTable("shards known at the first attempt", "score", d.FirstAttempt))
	p.AddTable("Recovery"+d.Recovery.words(), binsTable("before the last shard", "end right %", d.Recovery.Bins))
	p.AddTable("Answer bloat", bloatTable(d.Bloat))
	p.AddTable("Lost middle turns", binsTable("turn", "% of the last answer's citations", d.Citations))
	p.AddTable("Lost middle turns, in failed conversations", binsTable("turn", "% of its facts in the last reply", d.Recall))
	p.AddTable("Verbosity"+d.Verbosity.words(), binsTable("runs of an instruction, by reply length", "score", d.Verbosity.Bins))
	p.AddTable("Kinds of reply, in percent", turnsTable(d.Turns))
	p.AddTable(d.LossesTitle(), d.lossesTable())
	p.Addf(layout.Note, "These are correlations. Brackets hold 95%% intervals, which need %d instructions or groups.", stats.MinUnits)
	for _, text := range d.Unknown {
		p.Add(layout.Note, text)
	}
	for _, f := range d.Findings {
		p.Add(layout.Verdict, f.Text)
	}
	for i, text := range d.Advice {
		if i == 0 && len(d.Findings) == 0 {
			p.Add(layout.Verdict, text)
		} else {
			p.Add(layout.Paragraph, text)
		}
	}
	if len(d.Suspects) > 0 {
		text := fmt.Sprintf("To find the reply at which a conversation went wrong, try: astray blame %d", d.Suspects[0])
		if len(d.Suspects) > 1 {
			text += " (or " + examples(d.Suspects[1:]) + ")"
		}
		p.Add(layout.Paragraph, text)
	}
}

func (c Contrast) words() string {
	if !c.Gap.Bounded() {
		return ""
	}
	return ": the first row less the last is " + c.Gap.Text(1)
}

// examples lists the first few ids.
func examples(ids []int64) string {
	const most = 3
	texts := make([]string, min(len(ids), most))
	for i := range texts {
		texts[i] = strconv.FormatInt(ids[i], 10)
	}
	return strings.Join(texts, ", ")
}

func (d *Diagnosis) causesTable() layout.Table {
	present := map[string]int{}
	for _, b := range d.Causes {
		maps.Copy(present, b.Tasks)
	}
	var tasks []string
	if len(present) > 1 {
		tasks = slices.Sorted(maps.Keys(present))
	}
	t := layout.Table{Keys: 1, Head: slices.Concat([]string{"cause", "failed", "share %"}, tasks, []string{"such as"})}
	for _, b := range d.Causes {
		row := []string{b.Label, number.Thousands(b.Count), b.Text(0)}
		for _, name := range tasks {
			row = append(row, number.Thousands(b.Tasks[name]))
		}
		t.Add(append(row, examples(b.Conversations))...)
	}
	return t
}

func binsTable(key, figure string, bins []Bin) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{key, "conversations", figure}}
	for _, b := range bins {
		t.Add(b.Label, number.Thousands(b.Count), b.Text(1))
	}
	return t
}

func bloatTable(all []Growth) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{
		"attempt", "conversations", "answer, characters", "answer over full %", "reply over full %",
	}}
	known := func(i stats.Interval) string {
		if !i.Value.Known() {
			return ""
		}
		return i.Text(0)
	}
	for _, g := range all {
		t.Add(g.Label, number.Thousands(g.Count), g.Text(0), known(g.AnswerOverFull), known(g.ReplyOverFull))
	}
	return t
}

func turnsTable(turns []Turn) layout.Table {
	t := layout.Table{Keys: 1, Head: []string{"turn", "replies"}}
	for _, kind := range transcript.Kinds {
		t.Head = append(t.Head, strings.TrimPrefix(string(kind), "answer_"))
	}
	for _, turn := range turns {
		row := []string{turn.Label, number.Thousands(turn.Replies)}
		for _, kind := range transcript.Kinds {
			text := ""
			if b, ok := turn.Kinds[kind]; ok && kind == transcript.Attempt {
				text = b.Text(0)
			} else if ok {
				text = b.Value.Text(0)
			}
			row = append(row, text)
		}
		t.Add(row...)
	}
	return t
}

// LossesTitle says what the Losses are. A script has no full to lose against.
func (d *Diagnosis) LossesTitle() string {
	if d.Setting == sim.Script {
		return "Scripts that fail most"
	}
	return "Instructions that lose most"
}

func (d *Diagnosis) lossesTable() layout.Table {
	const most = 5
	t := layout.Table{Keys: 2, Head: []string{"task", "instruction", "full", "here", "failed, such as"}}
	for _, l := range d.Losses[:min(len(d.Losses), most)] {
		full := l.Full.Text(1)
		if d.Setting == sim.Script {
			full, t.Head[3] = "", "score"
		}
		t.Add(l.Task, safetext.Line(l.TaskID, 60), full, l.Own.Text(1), examples(l.Failed))
	}
	return t
}
