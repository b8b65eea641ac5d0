package retry

import (
	"context"
	"time"
)

// A pacer spaces calls out.
type pacer struct {
	rate float64
	turn chan struct{}
	next time.Time
}

func newPacer(ceiling float64, _ time.Duration) *pacer {
	return &pacer{rate: ceiling, turn: make(chan struct{}, 1)}
}

func (p *pacer) wait(ctx context.Context, halt *Halt) error {
	if p.rate == 0 {
		return nil
	}
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	err := halt.sleep(ctx, time.Until(p.next))
	p.next = time.Now().Add(time.Duration(float64(time.Second) / p.rate))
	return err
}

func (p *pacer) refused(time.Time, time.Duration) {}
