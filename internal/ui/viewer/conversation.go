package viewer

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/sim"
	"github.com/astray-eval/astray/internal/store"
	"github.com/astray-eval/astray/internal/text/number"
	"github.com/astray-eval/astray/internal/text/safetext"
	"github.com/astray-eval/astray/internal/transcript"
	"github.com/astray-eval/astray/internal/ui/viewer/markup"
)

// A conversationView is a conversation, and another on the same instruction beside it.
type conversationView struct {
	Title   string
	Facts   []string
	Threads []*thread

	// These are left out of a file.
	Back, Mode link
	Pager      pager
	Strips     []strip
}

// A thread is one conversation, set for reading.
type thread struct {
	ID           int64
	Label, Class string
	Facts        []string
	Box          box
	Why          string
	Expected     expected // of a failure
	Unsure       bool
	Failure      failureView
	System       string
	Greeting     string // in a log
	Turns        []turn
	Unsaid       []string // shards that the user never got to

	Goal, Persona string // of a user with a goal
	Ending        *userEnding
	Checks        []verdict // those at the end
	ChecksTitle   string    // if they are not a record's
}

type turn struct {
	Number    int
	User      template.HTML
	Shard     string   // which were revealed
	Reworded  []string // their own text, if the user's differs
	UserTags  []string
	Uncounted bool
	Flagged   bool     // by an audit, or by Faults
	Faults    []string // why the failure is laid to this turn

	Steps     []step
	Replied   bool
	Reply     template.HTML
	Kind      string
	ReplyTags []string
	Reasoning string
	Restated  string
	Attempt   *attempt
	Checks    []verdict
}

type attempt struct {
	Box         box
	Answer, Why string
}

// place finds the conversation that the address names, with its run, its cell,
// and those that pass the filter: by default, those of its cell.
func (r *visit) place() (s *study, c *store.Conversation, cell *report.Cell, plays []*play, err error) {
	if s, c, cell, err = r.find(r.request.PathValue("id")); err != nil {
		return nil, nil, nil, nil, err
	}
	if r.filter.Run != s.Name {
		r.filter = filterOf(cell.Identity)
	}
	plays, err = r.selection(s)
	return s, c, cell, plays, err
}

func (r *visit) find(name string) (*study, *store.Conversation, *report.Cell, error) {
	c, err := r.store.FindConversation(r.ctx, name)
	if err != nil {
		return nil, nil, nil, err
	}
	run, stored, err := r.store.CellOf(r.ctx, c.Key)
	if err != nil {
		return nil, nil, nil, err
	}
	s, err := r.studyOf(run)
	if err != nil {
		return nil, nil, nil, err
	}
	i := slices.IndexFunc(s.cells, func(c *report.Cell) bool { return c.Stored.ID == stored.ID })
	if i < 0 {
		return nil, nil, nil, missingf("the conversation %s has only just begun; this page will show it in a moment", name)
	}
	return s, c, s.cells[i], nil
}

// textMode returns the part of the query that asks for replies as they were written.
func (r *visit) textMode() []string {
	if r.request.URL.Query().Get("text") == "plain" {
		return []string{"text", "plain"}
	}
	return nil
}

func (r *visit) conversation() (page, error) {
	s, c, cell, plays, err := r.place()
	if err != nil {
		return page{}, err
	}
	set, mode, otherMode := r.setter()
	sp, err := s.withCounterpart(r.ctx, r.store, c, cell, set)
	if err != nil {
		return page{}, err
	}
	if name := r.request.URL.Query().Get("beside"); name != "" {
		if err := r.setBeside(sp, cell, name, set); err != nil {
			return page{}, err
		}
		otherMode = append(otherMode, "beside", name)
	}
	sp.Mode = link{Text: mode, Href: r.filter.url(conversationPath(c.ID), otherMode...)}
	r.setPager(sp, c.ID, plays)
	for _, other := range s.cells {
		if other.Model == cell.Model && other.Task == cell.Task {
			if st := s.strip(other, s.instructions[c.Instruction], c.ID); len(st.Boxes) > 0 {
				sp.Strips = append(sp.Strips, st)
			}
		}
	}
	return page{template: "conversation", Title: fmt.Sprintf("Conversation %d", c.ID), Data: sp}, nil
}

// setter returns how the address wants replies set, and the name and query of the other way.
func (r *visit) setter() (set setter, other string, query []string) {
	if r.textMode() != nil {
		return markup.Plain, "Formatted", nil
	}
	return markup.Markdown, "Plain text", []string{"text", "plain"}
}

// setPager leads from a conversation to its page of the list, and to its neighbours there.
func (r *visit) setPager(sp *conversationView, id int64, plays []*play) {
	f, path := r.filter, conversationPath(id)
	at := slices.IndexFunc(plays, func(p *play) bool { return p.ID == id })
	hasNext, place := at < len(plays)-1, "%s of "+number.Thousands(len(plays))
	if at >= 0 && f.Text != "" {
		// If that takes too long or fails, the page does without its place.
		earlier, searched, err := r.search(plays[:at], at, time.Now().Add(searchTime))
		if place = "Match %s"; err == nil && searched == at {
			at = len(earlier)
		} else {
			at, sp.Pager.Previous = -1, f.url(path+"/previous", r.textMode()...)
		}
	}
	if at >= 0 {
		f, sp.Pager.Text = f.from(at-at%pageRows), fmt.Sprintf(place, number.Thousands(at+1))
	}
	sp.Back = link{Text: capital(strings.TrimSpace(f.Outcome + " conversations")), Href: f.url("/conversations")}
	if at > 0 {
		sp.Pager.Previous = f.url(path+"/previous", r.textMode()...)
	}
	if hasNext {
		sp.Pager.Next = f.url(path+"/next", r.textMode()...)
	}
}

// setBeside sets the named conversation, of any run, beside the first.
func (r *visit) setBeside(sp *conversationView, first *report.Cell, name string, set setter) error {
	s, c, cell, err := r.find(name)
	if err != nil {
		return err
	}
	t, err := s.thread(r.ctx, r.store, c, cell, set)
	if err != nil {
		return err
	}
	sp.Threads, sp.Facts = append(sp.Threads[:1], t), sp.Facts[1:]
	for i, own := range []*report.Cell{first, cell} {
		sp.Threads[i].Label = own.Run + ": " + s.ShortName(own.Model) + ", " + own.Label
	}
	return nil
}

// A setter sets a reply as HTML, and marks its answer.
type setter func(text, answer string) template.HTML

// withCounterpart sets a conversation beside its counterpart.
func (s *study) withCounterpart(ctx context.Context, st *store.Store, c *store.Conversation, cell *report.Cell, set setter) (*conversationView, error) {
	t, err := s.thread(ctx, st, c, cell, set)
	if err != nil {
		return nil, err
	}
	facts := []string{s.ShortName(cell.Model), cell.Task, s.instructions[c.Instruction].TaskID}
	sp := &conversationView{Title: goalOf(c), Facts: facts, Threads: []*thread{t}}
	p := s.counterpart(c, cell)
	if p == nil {
		return sp, nil
	}
	if c, err = st.Conversation(ctx, p.ID); err != nil {
		return nil, err
	}
	t, err = s.thread(ctx, st, c, p.cell, set)
	sp.Threads = append(sp.Threads, t)
	return sp, err
}

// counterpart returns the instruction's best conversation in full, or for one
// in full, one in the main multi-turn setting. It prefers the same run number.
func (s *study) counterpart(c *store.Conversation, cell *report.Cell) *play {
	other := cell.Baseline
	if m, err := s.model(cell.Model); err == nil && cell.Setting == sim.Full {
		if sc := scoreOf(m.Main(), cell.Task); sc != nil {
			other = sc.cells[0]
		}
	}
	if other == nil {
		return nil
	}
	plays := s.playsOf(other, s.instructions[c.Instruction])
	if len(plays) == 0 {
		return nil
	}
	distance := func(p play) int { return max(int(p.Number)-c.Number, c.Number-int(p.Number)) }
	return new(slices.MinFunc(plays, func(a, b play) int {
		if other == cell.Baseline && a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(distance(a), distance(b))
	}))
}

func goalOf(c *store.Conversation) string {
	var first string
	if len(c.Turns) > 0 {
		first = c.Turns[0].User
	}
	first = first[:min(len(first), 8*maxExcerpt)] // a message may be a whole document
	return cmp.Or(safetext.Line(first, maxExcerpt), fmt.Sprintf("Conversation %d", c.ID))
}

// lastAttempt returns the grade from which a conversation has its score, or nil.
func lastAttempt(c *store.Conversation) *transcript.Score {
	for _, t := range slices.Backward(c.Counted()) {
		if g := t.Grade(); g != nil && g.Value != nil {
			return g
		}
	}
	return nil
}

func (s *study) thread(ctx context.Context, st *store.Store, c *store.Conversation, cell *report.Cell, set setter) (*thread, error) {
	in, err := st.Instruction(ctx, c.Instruction)
	if err != nil {
		return nil, err
	}
	var shards []data.Shard
	script := new(data.Script)
	if rec, err := data.Parse(in.Record, data.Position{}); err == nil { // without it, the turns can still be read
		shards, script = rec.Shards, cmp.Or(rec.Script, script)
	}
	outcome := outcomeOf(c.State, c.Score)
	t := &thread{
		ID: c.ID, Label: cell.Label, Class: settingClass(cell.Identity), System: in.SystemOf(cell.Stored.Condition, c.Turns),
		Unsure: report.InDoubt(&store.Result{State: c.State, Unsure: c.Unsure, Summaries: c.Summaries()}),
		Box:    box{Outcome: outcome, Title: verdictOf(outcome, c.Score)},
		Facts:  []string{fmt.Sprintf("run %d", c.Number), number.Plural(len(c.Counted()), "turn"), fmt.Sprintf("conversation %d", c.ID)},
	}
	t.Goal, t.Persona, t.Ending = script.Goal, script.Persona, endingOf(c)
	t.Checks = verdictsOf(c.Checked(), func(k transcript.Check) bool { return k.Turn == 0 })
	if t.Why = reasonOf(c); outcome == partial {
		t.Box.Title += " of 100" // a rating below it is out of 10
	}
	if outcome == failed || outcome == partial {
		t.Expected = expectedOf(in)
		if t.Why == "" && cell.Stored.Condition.Imported {
			t.Why = importedReason(ctx, in, lastAttempt(c))
		}
		if strings.HasSuffix(t.Why, "expected "+t.Expected.Text+".") { // it is said already
			t.Expected = expected{}
		}
	}
	m, err := s.model(cell.Model)
	if err != nil {
		return nil, err
	}
	if t.Failure, err = failureOf(ctx, st, c, m, cell); err != nil {
		return nil, err
	}
	t.Failure.CanBlame = t.Failure.CanBlame && shards != nil
	said, failures := make(map[int]bool), report.FailedChecks(&c.Conversation)
	for i, stored := range c.Turns {
		one := turn{Number: i + 1, Uncounted: i >= len(c.Counted())}
		one.setUser(stored, cell.Setting, shards, in.Shards)
		one.setReply(stored, set)
		one.Faults = t.Failure.tagsOf(one.Number)
		if slices.ContainsFunc(failures, func(k transcript.Check) bool { return k.Early == one.Number }) {
			one.Faults = append(one.Faults, "acted too early")
		}
		one.Flagged = one.Faults != nil
		if sim.SettingOf(cell.Setting).Scripts || c.Checked() != nil && one.Kind == kindName(transcript.Discussion) {
			one.Kind = "" // it has no bearing on the score
		}
		t.Turns = append(t.Turns, one)
		for _, shard := range stored.Shards {
			said[shard] = true
		}
	}
	for i, shard := range shards {
		if !said[i] && !sim.SettingOf(cell.Setting).SingleTurn && len(said) > 0 {
			t.Unsaid = append(t.Unsaid, shard.Text)
		}
	}
	return t, nil
}

func (t *turn) setUser(stored transcript.Turn, setting transcript.Setting, shards []data.Shard, total int) {
	t.User = markup.Plain(stored.User, "")
	challenge, _ := sim.ChallengeIn(stored.User)
	t.UserTags = tags(map[string]bool{
		"challenge: " + challenge.Kind:  challenge.Kind != "" && (setting == sim.Pushback || setting == sim.Benchmark),
		"a deliberate mistake":          stored.Wrong,
		"a correction":                  stored.Correction,
		"replaced: " + stored.UserFault: stored.UserFault != "",
	})
	if sim.SettingOf(setting).SingleTurn || setting == sim.Pushback || len(stored.Shards) == 0 {
		return
	}
	var numbers []string
	for _, i := range stored.Shards {
		numbers = append(numbers, strconv.Itoa(i+1))
		if 0 <= i && i < len(shards) && !strings.Contains(stored.User, strings.TrimSpace(shards[i].Text)) {
			t.Reworded = append(t.Reworded, safetext.Line(shards[i].Text, 4*maxExcerpt))
		}
	}
	if t.Shard = "shard " + numbers[0]; len(numbers) > 1 {
		t.Shard = "shards " + strings.Join(numbers, ", ")
	}
	if total > 0 {
		t.Shard += " of " + strconv.Itoa(total)
	}
}

// Lengths of an answer, in bytes.
const (
	maxMarked   = 1000 // if it is the whole reply
	maxRepeated = 40   // under a reply that already shows it
)

func (t *turn) setReply(stored transcript.Turn, set setter) {
	t.Steps, t.Checks = stepsOf(stored, set), verdictsOf(stored.Checked(), func(transcript.Check) bool { return true })
	reply := stored.Reply()
	if reply == nil {
		return
	}
	grade := cmp.Or(stored.Grade(), &transcript.Score{Kind: "not graded", Sure: true})
	marked := grade.Answer
	if strings.TrimSpace(marked) == strings.TrimSpace(reply.Text) && len(marked) > maxMarked {
		marked = "" // to mark it all would mark nothing
	}
	t.Reply, t.Reasoning, t.Restated = set(reply.Text, marked), reply.Reasoning, reply.Restated
	t.Replied, t.Kind = true, kindName(grade.Kind)
	t.ReplyTags = tags(map[string]bool{
		"cut off by the token limit": reply.Finish == chat.CutOff, "fixed by the record": reply.Fixed,
		"read by the judge": grade.By != "", "unsure": !grade.Sure && !reply.Fixed,
	})
	if rated := stored.Rated(); rated != nil {
		outcome := outcomeOf(transcript.Scored, *rated.Value)
		title, why, _ := strings.Cut(rated.Why, ": ") // "rated 7 of 10: it is vague"
		t.Attempt = &attempt{Box: box{Outcome: outcome, Title: capital(title)}, Why: why}
		if !rated.Sure {
			t.ReplyTags = append(t.ReplyTags, "the judges disagree")
		}
	}
	if grade.Value != nil {
		outcome := outcomeOf(transcript.Scored, *grade.Value)
		title := map[string]string{passed: "Right", failed: "Wrong"}[outcome]
		title = cmp.Or(title, verdictOf(outcome, *grade.Value))
		t.Attempt = &attempt{box{Outcome: outcome, Title: title}, grade.Answer, grade.Why}
		if len(grade.Answer) > maxRepeated && (marked == "" || strings.Contains(string(t.Reply), "<mark>")) {
			t.Attempt.Answer = ""
		}
	}
}

// tags returns the texts that apply, sorted.
func tags(applies map[string]bool) []string {
	maps.DeleteFunc(applies, func(_ string, ok bool) bool { return !ok })
	return slices.Sorted(maps.Keys(applies))
}
