package dialog

import (
	"slices"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

// A level is what a chat has at one difficulty. Optional facts take the messages
// that the rest leave.
type level struct {
	fewest, most int // messages
	revisions    int
	withdrawals  int
	remarks      int
}

var levels = [gen.MaxDifficulty]level{
	{fewest: 4, most: 5, remarks: 1},
	{fewest: 6, most: 9, revisions: 1, remarks: 1},
	{fewest: 10, most: 14, revisions: 2, withdrawals: 1, remarks: 1},
	{fewest: 15, most: 19, revisions: 3, withdrawals: 2, remarks: 2},
	{fewest: 20, most: 25, revisions: 4, withdrawals: 2, remarks: 3},
}

// A move is what one message after the first does.
type move struct {
	kind  moveKind
	fact  *Fact // nil in a remark
	value Value // that holds after it
}

type moveKind int

const (
	states   moveKind = iota
	follows           // states a fact by its FollowUp
	revises           // gives it another value
	restores          // goes back to its first value
	withdraws
	remarks
)

// A plan is a chat before it has words.
type plan struct {
	*Request
	r          *gen.Random
	difficulty int

	kept, withdrawn []*Fact
	moves           []move
}

// plan draws the moves of a chat. It is shorter than its level asks only if the
// request has too few facts and remarks.
func (q *Request) plan(r *gen.Random, difficulty int) []move {
	p, l := &plan{Request: q, r: r, difficulty: difficulty}, levels[difficulty-1]
	for i := range q.Facts {
		if !q.Facts[i].Optional {
			p.kept = append(p.kept, &q.Facts[i])
		}
	}
	length := r.Between(l.fewest, l.most) - 1
	room := func() int { return length - len(p.kept) - 2*len(p.withdrawn) }
	if difficulty > 1 {
		if r.Below(3) > 0 {
			p.add(&p.kept, 1, func(f *Fact) bool { return f.Overturns })
		}
		p.add(&p.withdrawn, l.withdrawals, func(f *Fact) bool { return !f.Overturns })
		p.add(&p.kept, room()-l.revisions-l.remarks, func(*Fact) bool { return true })
	}
	p.stateFacts()
	for _, f := range p.withdrawn {
		p.insert(move{kind: withdraws, fact: f})
	}
	revisions, said := 0, 0
	for len(p.moves) < length {
		remarksLeft := said < len(q.Remarks)
		wantsRevision := revisions < l.revisions || said >= l.remarks && (revisions-l.revisions <= said-l.remarks || !remarksLeft)
		switch {
		case wantsRevision && p.revise():
			revisions++
		case remarksLeft:
			p.insert(move{kind: remarks})
			said++
		default:
			return p.moves
		}
	}
	return p.moves
}

// add adds up to n optional facts to a list, of those that fit the facts so far.
func (p *plan) add(list *[]*Fact, n int, wanted func(*Fact) bool) {
	for range n {
		var fitting []*Fact
		for i := range p.Facts {
			if f := &p.Facts[i]; wanted(f) && p.fits(f) {
				fitting = append(fitting, f)
			}
		}
		if fitting == nil {
			return
		}
		*list = append(*list, gen.OneOf(p.r, fitting))
	}
}

func (p *plan) fits(f *Fact) bool {
	clashes := func(g *Fact) bool {
		return g == f || slices.Contains(f.Excludes, g.Name) || slices.Contains(g.Excludes, f.Name)
	}
	return !slices.ContainsFunc(slices.Concat(p.kept, p.withdrawn), clashes) &&
		!slices.ContainsFunc(f.Needs, func(name string) bool { return !p.keeps(name) })
}

func (p *plan) keeps(name string) bool {
	return slices.ContainsFunc(p.kept, func(f *Fact) bool { return f.Name == name })
}

func (p *plan) values(f *Fact) []Value {
	if p.difficulty == 1 && f.Small != nil {
		return f.Small
	}
	return f.Values
}

// stateFacts makes a move for each fact, in random order: after what it needs, and
// last if it overturns a guess.
func (p *plan) stateFacts() {
	left := gen.Shuffled(p.r, slices.Concat(p.kept, p.withdrawn))
	late := func(f *Fact) bool { return f.Overturns }
	left = slices.Concat(slices.DeleteFunc(slices.Clone(left), late), slices.DeleteFunc(left, func(f *Fact) bool { return !late(f) }))
	ready := func(f *Fact) bool {
		return !slices.ContainsFunc(left, func(g *Fact) bool { return slices.Contains(f.Needs, g.Name) })
	}
	for last := ""; len(left) > 0; {
		kind, i := follows, slices.IndexFunc(left, func(f *Fact) bool { return f.Follows == last && !late(f) && ready(f) })
		if i < 0 || p.difficulty == 1 || !p.keeps(last) || p.r.Below(4) == 0 {
			kind, i = states, slices.IndexFunc(left, ready)
		}
		f := left[i]
		p.moves = append(p.moves, move{kind, f, gen.OneOf(p.r, p.values(f))})
		left, last = slices.Delete(left, i, i+1), f.Name
	}
}

// movesOf returns the moves so far that are about a fact.
func (p *plan) movesOf(f *Fact) []move {
	return slices.DeleteFunc(slices.Clone(p.moves), func(m move) bool { return m.fact != f })
}

// revise has the user change a fact that is kept, and reports whether one could be.
// At the top difficulties a second change may go back to the first value,
// unless that could be taken for the guess which the fact overturned.
func (p *plan) revise() bool {
	for _, f := range gen.Shuffled(p.r, p.kept) {
		if slices.ContainsFunc(p.moves, func(m move) bool { return m.fact != nil && slices.Contains(m.fact.Needs, f.Name) }) {
			continue // to replace it could seem to cancel what rests on it
		}
		earlier := p.movesOf(f)
		unused := slices.DeleteFunc(slices.Clone(p.values(f)), func(v Value) bool {
			return slices.ContainsFunc(earlier, func(m move) bool { return m.value.Code == v.Code })
		})
		switch {
		case len(earlier) == 2 && p.difficulty >= 4 && !f.Overturns && p.r.Below(2) == 0:
			p.insert(move{restores, f, earlier[0].value})
		case len(earlier) <= 2 && len(unused) > 0:
			p.insert(move{revises, f, gen.OneOf(p.r, unused)})
		default:
			continue
		}
		return true
	}
	return false
}

// insert puts a move anywhere after the others about its fact, but never between a
// follow-up and what that points to.
func (p *plan) insert(m move) {
	places := []int{len(p.moves)}
	for i, next := range slices.Backward(p.moves) {
		if m.fact != nil && next.fact == m.fact {
			break
		}
		if next.kind != follows {
			places = append(places, i)
		}
	}
	p.moves = slices.Insert(p.moves, gen.OneOf(p.r, places), m)
}
