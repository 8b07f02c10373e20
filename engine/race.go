// Package engine races optimizers on one problem, each in its own goroutine.
//
//	caller ── Send(Command) ──▶ coordinator ── order ──▶ lane goroutine
//	caller ◀─── Snapshot() ──── coordinator ◀─ report ── lane goroutine
//
// Commands wait in a queue that never blocks, and take effect in order. The
// coordinator does no arithmetic: it moves a horizon along the clock and hands
// each idle lane a few milliseconds of work towards it. A lane answers with a
// new immutable [train.Lane], and the coordinator publishes those as a [Snapshot].
// Nothing ever waits for whoever reads them.
package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"descent/engine/mailbox"
	"descent/engine/problem"
	"descent/engine/train"
)

// Options say how a race is run. None of them changes a lane's values.
type Options struct {
	// Watched holds the lanes level, and paces a quick race to about 20 seconds.
	Watched bool
	Detail  train.Detail
}

// A Race is a running race. Its methods are safe to call from any goroutine.
type Race struct {
	Problem *problem.Problem

	mu      sync.Mutex
	queue   []Command
	wake    mailbox.Flag
	latest  atomic.Pointer[Snapshot]
	changed mailbox.Flag
	quit    context.CancelFunc
	stopped chan struct{}
}

// Start races on from a snapshot of p, such as its [Lineup], until Stop.
func Start(p *problem.Problem, from Snapshot, options Options) *Race {
	ctx, quit := context.WithCancel(context.Background())
	r := &Race{Problem: p, wake: mailbox.New(), changed: mailbox.New(), quit: quit, stopped: make(chan struct{})}
	c := newCoordinator(r, from, options)
	c.publish()
	go c.run(ctx.Done())
	return r
}

// Run races from a snapshot to the end, as fast as it can. If ctx ends first,
// it returns the race so far. It calls watch, unless nil, whenever lanes move.
func Run(ctx context.Context, p *problem.Problem, from Snapshot, detail train.Detail, watch func(Snapshot)) Snapshot {
	from.Paused = false
	r := Start(p, from, Options{Detail: detail})
	for s := r.Snapshot(); !s.Over() && ctx.Err() == nil; s = r.Snapshot() {
		if watch != nil {
			watch(s)
		}
		select {
		case <-r.Changed():
		case <-ctx.Done():
		}
	}
	return r.Stop()
}

// Send queues a command. It never blocks.
func (r *Race) Send(c Command) {
	r.mu.Lock()
	r.queue = append(r.queue, c)
	r.mu.Unlock()
	r.wake.Raise()
}

// Flush waits until the commands sent so far have been carried out, but for slow steps.
func (r *Race) Flush() Snapshot { return r.await(stepsTaken, overtakes) }

// Rest waits for them all, and until the race has come to rest: paused or over.
func (r *Race) Rest() Snapshot { return r.await(settled, waits) }

func (r *Race) await(n need, h haste) Snapshot {
	rested := make(chan Snapshot, 1)
	r.Send(Command{needs: n, haste: h, apply: func(c *coordinator) { rested <- c.snapshot() }})
	select {
	case s := <-rested:
		return s
	case <-r.stopped:
		return r.Snapshot()
	}
}

// Snapshot returns the latest state.
func (r *Race) Snapshot() Snapshot { return *r.latest.Load() }

// Changed delivers a value when there is a newer snapshot, to one receiver.
func (r *Race) Changed() <-chan struct{} { return r.changed }

// Stop ends the race where it is and returns its last snapshot. Lanes get a
// moment to be measured there.
func (r *Race) Stop() Snapshot {
	r.quit()
	<-r.stopped
	return r.Snapshot()
}

func (r *Race) takeCommands(after []Command) []Command {
	r.mu.Lock()
	defer r.mu.Unlock()
	after, r.queue = slices.Concat(after, r.queue), nil
	return after
}
