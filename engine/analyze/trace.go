package analyze

import (
	"context"
	"slices"
	"sync"
	"time"

	"descent/engine/problem"
	"descent/engine/train"
)

// Trace moves the lanes that are on towards the end of their budget, side by side,
// until a deadline. It measures them just often enough to draw their whole paths,
// and leaves alone those that have no rate yet. If ctx ends first, its result must
// be thrown away.
func Trace(ctx context.Context, p *problem.Problem, lanes []train.Lane, deadline time.Time) []train.Lane {
	lanes = slices.Clone(lanes)
	var group sync.WaitGroup
	for i := range lanes {
		if l := &lanes[i]; l.On && l.Spec.HasRate() && !l.Done() {
			group.Go(func() { trace(ctx, p, l, deadline) })
		}
	}
	group.Wait()
	return lanes
}

const (
	// traceRows is about how many rows are gone through to measure a lane's first steps, each one.
	traceRows = 1 << 16
	// Those steps are at least and at most so many.
	leastTraced, mostTraced = 2, 200
)

// trace measures each of the first steps, and later ones ever further apart.
func trace(ctx context.Context, p *problem.Problem, l *train.Lane, deadline time.Time) {
	l.Curve, l.Epochs = slices.Clip(l.Curve), slices.Clip(l.Epochs) // the caller's copy may be traced on too
	runner := train.NewRunner(ctx, p, l.Spec, train.PerEpoch)
	if l.StepsPerEpoch() == 1 {
		runner.Advance(l, train.NoLimit, deadline)
		runner.Settle(l)
		return
	}
	dense := max(leastTraced, min(mostTraced, traceRows/p.EpochRows()))
	for !l.Done() && ctx.Err() == nil && time.Now().Before(deadline) {
		runner.Advance(l, train.UntilStep(l.Now.Step+1+l.Now.Step/dense), deadline)
		runner.Settle(l)
	}
}
