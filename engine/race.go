// Package engine races optimizers on one problem. A run is one lane on one seed,
// and each run has a goroutine of its own, its worker.
//
//	Event                  From          What the coordinator does
//	a Command              Race.Send     queues it, and applies it in its turn (queue.go)
//	a report               a worker      replaces that run by the new value
//	a rate                 a probe       gives it to the lane, which can then start
//	a tick, every 50 ms    the pace      lets the horizon go further
//	patience runs out      a timer       lets commands pass slow single steps
//	a stop                 Race.Stop     has the runs measured where they are, and ends
//
// After each event it moves the horizon along the clock (horizon.go), orders idle
// workers to do a few milliseconds of work towards it (dispatch.go), and publishes
// a [Snapshot]. It does no arithmetic, and never waits for a worker or for whoever
// reads the snapshots. No lane runs past the next of the race's stops (stops.go).
package engine

import (
	"context"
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
	sent    []Command
	wake    mailbox.Flag
	latest  atomic.Pointer[Snapshot]
	changed mailbox.Flag
	stop    chan ending
	stopped chan struct{}
}

// An ending is a way for a race to stop. Either way, the commands sent so far are carried out.
type ending int

const (
	notEnding ending = iota
	measured         // each run is measured where it stops
	atOnce           // the work under way is thrown away
)

// Start races on from a snapshot of p, such as its [Lineup], until Stop.
func Start(p *problem.Problem, from Snapshot, options Options) *Race {
	r := &Race{Problem: p, wake: mailbox.New(), changed: mailbox.New(), stop: make(chan ending), stopped: make(chan struct{})}
	c := newCoordinator(r, from, options)
	c.publish()
	go c.run()
	return r
}

// Run races from a snapshot to the end, as fast as it can. If ctx ends first,
// it returns the race so far. It calls watch, unless nil, whenever lanes move, and
// at rest at each of the race's Stops.
func Run(ctx context.Context, p *problem.Problem, from Snapshot, detail train.Detail, watch func(Snapshot)) Snapshot {
	from.Paused = len(from.Stops) > 0 // it may stand at one
	r := Start(p, from, Options{Detail: detail})
	for s := r.Snapshot(); !s.Over() && ctx.Err() == nil; s = r.Snapshot() {
		if watch != nil {
			watch(s)
		}
		if s.Paused && s.Settled {
			r.Send(TogglePause())
			r.Flush()
			continue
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
	r.sent = append(r.sent, c)
	r.mu.Unlock()
	r.wake.Raise()
}

func (r *Race) takeCommands() []Command {
	r.mu.Lock()
	defer r.mu.Unlock()
	sent := r.sent
	r.sent = nil
	return sent
}

// Flush waits until the commands sent so far have been carried out, but for slow steps.
func (r *Race) Flush() Snapshot { return r.await(passesSlowSteps) }

// Rest waits for them all, and until the race has come to rest: paused or over.
func (r *Race) Rest() Snapshot { return r.await(atRest) }

func (r *Race) await(when timing) Snapshot {
	reply := make(chan Snapshot, 1)
	r.Send(Command{timing: when, apply: func(c *coordinator) { reply <- c.publish() }})
	select {
	case s := <-reply:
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
func (r *Race) Stop() Snapshot { return r.end(measured) }

// StopAtOnce is like Stop, but waits for no measurement. A race that is started
// from its result makes up for that.
func (r *Race) StopAtOnce() Snapshot { return r.end(atOnce) }

func (r *Race) end(how ending) Snapshot {
	select {
	case r.stop <- how:
	case <-r.stopped:
	}
	<-r.stopped
	return r.Snapshot()
}
