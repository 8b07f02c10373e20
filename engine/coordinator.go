package engine

import (
	"context"
	"slices"
	"time"

	"descent/engine/cores"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// stopGrace is how long a race that is stopping waits for its runs.
const stopGrace = patience + time.Second

// The coordinator owns a race's state. Only its goroutine touches it.
type coordinator struct {
	Snapshot
	race    *Race
	problem *problem.Problem
	options Options
	ending  ending

	controls   []*laneControl // one a lane
	room       history.Room   // of each run
	reports    chan report
	rates      chan chosenRate
	probeCores cores.Pool
	ctx        context.Context // of all the workers and probes
	cancel     context.CancelFunc

	queue     []Command
	lastStep  time.Time // when a lane last began a single step
	slowSteps bool      // that was longer ago than our patience
	paceLimit float64   // how far the pace lets the horizon go

	stopsReached int // when last looked at
}

// A laneControl is what the coordinator knows of a lane beyond its value.
type laneControl struct {
	workers     []worker           // one a seed
	cancelProbe context.CancelFunc // nil unless its rate is being chosen
	catchingUp  bool               // with the horizon, so it holds no other lane back
	stepping    bool               // single steps have taken it off the horizon
}

func newCoordinator(r *Race, from Snapshot, options Options) *coordinator {
	c := &coordinator{
		Snapshot: from, race: r, problem: r.Problem, options: options,
		reports: make(chan report, r.Problem.Cores.Size()), rates: make(chan chosenRate), probeCores: cores.NewPool(),
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.Lanes, c.Refusals = nil, nil
	for _, l := range from.Lanes {
		c.appendLane(l)
	}
	c.room = history.RoomFor(c.Runs())
	c.stopsReached = c.StopsReached(c.Racing())
	c.resetHorizon()
	return c
}

func (c *coordinator) appendLane(l train.Lane) {
	c.Lanes = append(c.Lanes, l.Fork())
	c.controls = append(c.controls, &laneControl{workers: make([]worker, 1+len(l.Repeats))})
	c.shareSettings(len(c.Lanes) - 1)
}

// shareSettings passes a change in a lane's settings on to its other seeds.
func (c *coordinator) shareSettings(lane int) { c.Lanes[lane].TakeSettings(&c.Lanes[lane]) }

func (c *coordinator) run() {
	defer c.close()
	var pace pacer
	var grace <-chan time.Time
	for {
		c.pauseAtStop() // as the lanes have moved
		c.applyCommands()
		c.pauseAtStop() // as the hindmost may have been switched off
		c.moveHorizon()
		c.dispatch()
		c.publish()
		if c.hasEnded() {
			return
		}
		select {
		case <-c.race.wake:
		case r := <-c.reports:
			c.receive(r)
		case r := <-c.rates:
			c.receiveRate(r)
		case <-pace.ticks(c.paced() && !c.Paused && !c.Over()):
			c.advancePace(pace.elapsed())
		case <-c.patienceEnds():
		case c.ending = <-c.race.stop:
			grace = time.After(stopGrace)
		case <-grace:
			return
		}
	}
}

func (c *coordinator) stopping() bool { return c.ending != notEnding }

func (c *coordinator) hasEnded() bool {
	if c.ending == atOnce {
		return len(c.queue) == 0 && !c.stepping()
	}
	return c.ending == measured && c.Settled
}

func (c *coordinator) close() {
	c.cancel()
	close(c.race.stopped)
}

// resting reports whether nothing is moving or about to.
func (c *coordinator) resting() bool {
	for lane := range c.Lanes {
		if !c.laneRests(lane) {
			return false
		}
	}
	return c.Paused || c.stopping() || c.Over()
}

func (c *coordinator) laneRests(lane int) bool {
	for seed, w := range c.controls[lane].workers {
		if _, wanted := c.orderFor(runID{lane, seed}); wanted || w.busy {
			return false
		}
	}
	return !c.needsRate(lane)
}

// publish makes the present state the latest snapshot, and returns it.
func (c *coordinator) publish() Snapshot {
	c.Version++
	c.Settled = len(c.queue) == 0 && c.resting()
	s := c.Snapshot
	s.Lanes, s.Refusals = cloneLanes(s.Lanes), slices.Clip(s.Refusals)
	c.race.latest.Store(&s)
	c.race.changed.Raise()
	return s
}
