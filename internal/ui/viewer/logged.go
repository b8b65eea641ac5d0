package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/analysis/audit"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/viewer/markup"
)

// loggedList lists an audit's conversations.
func (r *visit) loggedList(s *auditStudy) (page, error) {
	bins := []string{anyFinding}
	for _, k := range s.Kinds {
		bins = append(bins, k.Kind)
	}
	bins = append(bins, noFinding, wasCompared, noVerdict)
	bins = slices.DeleteFunc(bins, func(bin string) bool { return s.among[bin] == nil })
	among := choose("among", "Findings", "All conversations", r.filter.Among, bins, audit.Words)
	l := list{Filter: r.filter, Choices: []choice{among}}
	l.Filter.Among = "" // the choice sends it
	hits, err := r.pageOf(&l, s.selection(r.filter))
	if err != nil {
		return page{}, err
	}
	for _, h := range hits {
		c, err := r.store.Logged(r.ctx, s.stored, h.ID)
		if err != nil {
			return page{}, err
		}
		row := listRow{Box: loggedBox(c), Goal: openingOf(c), Facts: loggedFacts(c), Excerpt: excerpt(h.message, r.filter.Text)}
		row.Box.Href = r.filter.from(0).url(conversationPath(c.ID))
		row.Answer = strings.Join(each(c.Findings(), func(f transcript.Finding) string { return audit.Words(f.Kind) }), ", ")
		l.Rows = append(l.Rows, row)
	}
	return page{template: "list", Title: "Conversations of " + s.Run, Data: l}, nil
}

// loggedBox never says that a conversation passed: with no finding, it may still have gone wrong.
func loggedBox(c *store.Logged) box {
	switch n := len(c.Findings()); {
	case n > 0:
		return box{Outcome: failed, Title: number.Plural(n, "finding")}
	case c.Review != nil && c.Review.Error != "":
		return box{Outcome: errored, Title: "No verdict"}
	}
	return box{Outcome: void, Title: "No finding"}
}

func openingOf(c *store.Logged) string {
	return goalOf(&store.Conversation{ID: c.ID, Conversation: transcript.Conversation{Turns: c.Turns}})
}

func loggedFacts(c *store.Logged) []string {
	facts := []string{safetext.Line(c.Origin, maxExcerpt), safetext.Line(c.Model, maxExcerpt), number.Plural(c.Length, "turn")}
	return slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
}

// loggedStep is [visit.step] in an audit.
func (r *visit) loggedStep(s *auditStudy, direction int) (page, error) {
	id, err := r.store.FindLogged(r.ctx, s.stored, r.request.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	return r.stepFrom(id, s.selection(r.filter), direction)
}

func (r *visit) loggedConversation(s *auditStudy) (page, error) {
	id, err := r.store.FindLogged(r.ctx, s.stored, r.request.PathValue("id"))
	if err != nil {
		return page{}, err
	}
	c, err := r.store.Logged(r.ctx, s.stored, id)
	if err != nil {
		return page{}, err
	}
	set, mode, otherMode := r.setter()
	sp := &conversationView{Title: openingOf(c), Facts: loggedFacts(c), Threads: []*thread{loggedThread(c, set)}}
	if c.Review != nil && c.Review.Comparison != nil && c.Review.Comparison.Answer != "" {
		sp.Threads = append(sp.Threads, oneMessageThread(c, set))
	}
	sp.Mode = link{Text: mode, Href: r.filter.url(conversationPath(id), otherMode...)}
	r.setPager(sp, id, s.selection(r.filter))
	return page{template: "conversation", Title: "Conversation " + safetext.Line(c.Origin, maxExcerpt), Data: sp}, nil
}

func loggedThread(c *store.Logged, set setter) *thread {
	t := &thread{
		ID: c.ID, Label: "as logged", Class: "multi", Box: loggedBox(c), Facts: []string{c.Place},
		System: c.System, Greeting: c.Greeting,
	}
	for i, logged := range c.Turns {
		t.Turns = append(t.Turns, loggedTurn(i+1, logged, set))
	}
	for _, f := range c.Findings() {
		at := &t.Turns[f.Turn-1]
		at.Flagged = true
		at.Checks = append(at.Checks, verdict{
			transcript.Check{Name: safetext.Line(f.Quote, 4*maxExcerpt), Why: f.Why},
			box{Outcome: failed, Title: capital(audit.Words(f.Kind))},
		})
	}
	r := c.Review
	if r == nil {
		return t
	}
	t.ChecksTitle = fmt.Sprintf("Requirements on the answer of turn %d", r.Turn)
	for _, req := range r.Requirements {
		v := requirementVerdict(req, req.LostAt == 0)
		if req.LostAt > 0 {
			v.Box.Title = fmt.Sprintf("Lost at turn %d", req.LostAt)
		}
		t.Checks = append(t.Checks, v)
	}
	switch pair := cmp.Or(r.Comparison, new(transcript.Comparison)); {
	case r.Error+pair.Error != "":
		t.Why = sentence(r.Error + pair.Error)
	case pair.LeftOut != "":
		t.Why = sentence("not compared with one message: " + audit.LeftOutWords[pair.LeftOut])
	case pair.MultiTurn != nil:
		t.Why = fmt.Sprintf("Judged blind, its last answer meets %.0f%% of the requirements.", audit.ShareMet(pair.MultiTurn))
	}
	return t
}

func loggedTurn(number int, logged transcript.Turn, set setter) turn {
	t := turn{Number: number, User: markup.Plain(logged.User, "")}
	t.setReply(logged, set)
	t.Kind = "" // no grader has read it
	return t
}

func requirementVerdict(req transcript.Requirement, met bool) verdict {
	said := fmt.Sprintf("turn %d: “%s”", req.Turn, safetext.Line(req.Quote, maxExcerpt))
	v := verdict{transcript.Check{Name: req.Text, Why: said}, box{Outcome: failed, Title: "Not met"}}
	if met {
		v.Box = box{Outcome: passed, Title: "Met"}
	}
	return v
}

// oneMessageThread shows the model's answer to all that the user said.
func oneMessageThread(c *store.Logged, set setter) *thread {
	r := c.Review
	t := &thread{Label: "in one message", Class: "full", Box: box{Outcome: void, Title: "Cut off"}, ChecksTitle: "Requirements"}
	t.Turns = []turn{loggedTurn(1, transcript.Turn{
		User: transcript.OneMessage(c.Turns[:r.Turn]), Steps: transcript.Replied(transcript.Reply{Text: r.Comparison.Answer}),
	}, set)}
	for i, met := range r.Comparison.OneMessage {
		t.Checks = append(t.Checks, requirementVerdict(r.Requirements[i], met))
	}
	if t.Checks != nil {
		share := audit.ShareMet(r.Comparison.OneMessage)
		t.Box = box{Outcome: outcomeOf(transcript.Scored, share/100), Title: fmt.Sprintf("Meets %.0f%%", share)}
	}
	return t
}
