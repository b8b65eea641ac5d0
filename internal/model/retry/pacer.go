package retry

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// A pacer finds an endpoint's rate limit and spaces calls out to just below
// it, which also sets how many are in flight. It is out of the way until
// calls are refused.
//
// When they are, it cuts the rate to what was getting through. Each second
// that passes without a cut raises the rate by twice as much as the one
// before. If cut after cut does not help, the refusals are not of its making,
// and for a while it ignores that share of them.
type pacer struct {
	ceiling, floor float64       // calls a second
	turn           chan struct{} // held by the call that goes next

	mu   sync.Mutex
	rate float64
	step float64   // the next rise, as a fraction
	last time.Time // when the latest call was due
	hold time.Time // nothing is sent before it

	proven float64 // the rate of the last quiet epoch, until it is tried again
	target float64 // the rate doubles quickly while it is below this

	sends   int
	recent  []*send // the last second's, and at least minSample
	epoch   epoch
	cutAt   int  // sends at the last cut
	blind   bool // it was made from a count that late refusals will correct
	streak  streak
	noise   float64 // the share of refusals to ignore
	noiseTo time.Time
}

type send struct {
	at      time.Time
	number  int
	refused bool
}

// An epoch is the time since the rate was last reviewed.
type epoch struct {
	start         time.Time
	sent, refused int
	firstRefused  int // the number of that send
}

// A streak is a series of cuts with no quiet epoch between them.
type streak struct {
	cuts, sent, refused int
	rate                float64 // after the second cut, which a real limit is close to
}

const (
	minSample   = 20   // sends, to judge a share by
	minRefusals = 3    // to cut by
	tolerated   = 0.03 // the share of refusals that is not worth a cut
	margin      = 0.94 // of what got through
	firstStep   = 0.004
	windowPause = 250 * time.Millisecond
	futileCuts  = 5
)

func newPacer(ceiling, scale float64) *pacer {
	if ceiling == 0 {
		ceiling = math.Inf(1)
	}
	return &pacer{ceiling: ceiling, floor: min(ceiling, 0.1/scale), rate: ceiling, step: firstStep,
		turn: make(chan struct{}, 1), epoch: epoch{start: time.Now()}}
}

// wait returns when a call may be sent.
func (p *pacer) wait(ctx context.Context, halt *Halt) (*send, error) {
	arrived := time.Now()
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		s, wait := p.admit(arrived, time.Now())
		if s != nil {
			return s, nil
		}
		if err := halt.sleep(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// admit records a send, or says how long to wait.
func (p *pacer) admit(arrived, now time.Time) (*send, time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	due := p.last.Add(time.Duration(float64(time.Second) / p.rate))
	if wait := max(due.Sub(now), p.hold.Sub(now)); wait > 0 {
		return nil, wait
	}
	// A busy machine wakes a call late. Unless that is made up for, it lowers the rate.
	const mostLate = 100 * time.Millisecond
	p.last = slices.MaxFunc([]time.Time{due, arrived, p.hold, now.Add(-mostLate)}, time.Time.Compare)
	p.review(now)
	p.sends++
	p.epoch.sent++
	s := &send{at: now, number: p.sends}
	p.recent = append(p.recent, s)
	for len(p.recent) > minSample && now.Sub(p.recent[0].at) >= time.Second {
		p.recent = p.recent[1:]
	}
	return s, 0
}

// review ends the epoch if it has lasted long enough to judge.
func (p *pacer) review(now time.Time) {
	e, elapsed := p.epoch, now.Sub(p.epoch.start)
	sending := float64(e.sent) / elapsed.Seconds()
	binding := sending > p.rate/2 // otherwise it is not the rate that holds calls back
	flowing := e.sent >= 2 && (e.refused == 0 && elapsed >= time.Second/4 || p.latestRefused(2) == 0 && elapsed >= time.Second)
	switch {
	case p.rate < p.target && binding && flowing:
		p.rate, p.proven = min(2*p.rate, p.target, p.ceiling), 0
	case e.sent < minSample || elapsed < time.Second:
		return
	case p.tooMany(now):
		p.cut(now, sending*(1-float64(e.refused)/float64(e.sent)))
		return
	case float64(e.refused) > 0.01*float64(e.sent): // at the limit, but not worth a cut
		if p.step > firstStep && p.rate < p.ceiling {
			p.rate, p.step = p.rate/(1+p.step/2), firstStep // undo the last rise
		}
	default:
		p.proven, p.streak = min(sending, p.rate), streak{}
		if binding {
			p.rate, p.step = min(p.rate*(1+p.step), p.ceiling), min(2*p.step, 1)
		}
	}
	p.epoch = epoch{start: now}
}

func (p *pacer) tooMany(now time.Time) bool {
	share := tolerated
	if now.Before(p.noiseTo) {
		share = max(share, p.noise)
	}
	return p.epoch.refused >= minRefusals && float64(p.epoch.refused) > share*float64(p.epoch.sent)
}

// refused notes that s was over the limit, and how long the server asked it to wait.
func (p *pacer) refused(s *send, wait time.Duration) {
	now := time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	s.refused = true
	if s.number <= p.cutAt { // already acted on
		if p.blind {
			p.guess(now)
		}
		return
	}
	if p.epoch.refused++; p.epoch.refused == 1 {
		p.epoch.firstRefused = s.number
	}
	paced, blocked := p.rate < p.ceiling, p.latestRefused(10) >= 8 // too many to be chance
	if blocked {
		p.hold, p.streak, p.noise = now.Add(wait), streak{}, 0
	}
	switch between := s.number - p.epoch.firstRefused; {
	case !paced && blocked:
		p.cutAt, p.blind, p.epoch = p.sends, true, epoch{start: now.Add(wait)}
		p.guess(now)
	case !paced || !p.tooMany(now): // review will judge a whole second
	case between >= p.epoch.refused: // spread out, as by a token bucket
		p.cut(now, p.rate*(1-float64(p.epoch.refused-1)/float64(between)))
	default: // in a row, as at the end of a window
		p.cut(now, p.throughput(now))
		if pause := now.Add(windowPause); p.hold.Before(pause) && p.latestRefused(minRefusals) == minRefusals {
			p.hold = pause
		}
	}
}

// latestRefused returns how many of the latest n calls were refused.
func (p *pacer) latestRefused(n int) (refused int) {
	for _, s := range p.recent[max(len(p.recent)-n, 0):] {
		if s.refused {
			refused++
		}
	}
	return refused
}

// throughput returns how many of the recent calls got through a second.
func (p *pacer) throughput(now time.Time) float64 {
	accepted := 0
	for _, s := range p.recent {
		if !s.refused {
			accepted++
		}
	}
	return float64(accepted) / max(now.Sub(p.recent[0].at).Seconds(), 1)
}

// guess sets a first rate from a burst. A small burst says little of the rate behind it.
func (p *pacer) guess(now time.Time) {
	p.rate = max(min(p.rate, margin*p.throughput(now)), min(1, p.ceiling), p.floor)
	if p.step, p.target = firstStep, p.proven; p.rate < minSample && p.proven == 0 {
		p.target = p.ceiling
	}
}

// cut lowers the rate to just below what got through, by half at most.
func (p *pacer) cut(now time.Time, through float64) {
	rate, first := margin*through, p.rate == p.ceiling
	if !first && rate < p.rate/2 {
		rate, p.streak = p.rate/2, streak{}
	}
	p.rate, p.step = max(min(rate, p.rate), p.floor), firstStep
	// When all is refused for a time, as at the end of a minute's allowance,
	// the old rate may well hold again afterwards.
	switch {
	case first && rate < minSample, p.latestRefused(minSample) == minSample && p.proven == 0:
		p.target = p.ceiling
	case p.latestRefused(10) >= 8:
		p.target = p.proven
	default:
		p.target = 0
	}
	if share, futile := p.streak.add(p.epoch, p.rate); futile {
		p.rate, p.noise, p.noiseTo, p.streak = p.ceiling, 2*share, now.Add(time.Minute), streak{}
	}
	p.cutAt, p.blind, p.epoch = p.sends, false, epoch{start: now}
	if p.hold.After(now) {
		p.epoch.start = p.hold
	}
}

// add counts a cut to rate, and reports whether some share of calls is refused at any rate.
func (s *streak) add(e epoch, rate float64) (share float64, futile bool) {
	s.sent, s.refused = s.sent+e.sent, s.refused+e.refused
	if s.cuts++; s.cuts == 2 {
		s.rate = rate
	}
	share = float64(s.refused) / float64(max(s.sent, 1))
	return share, s.cuts >= futileCuts && rate < 0.7*s.rate && share < 0.4
}
