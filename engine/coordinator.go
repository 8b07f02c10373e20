package engine

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

const (
	pacedSeconds = 20
	paceTick     = 50 * time.Millisecond
	leadSeconds  = 0.04                   // of the slowest lane's work, by which others may be ahead
	patience     = 300 * time.Millisecond // with single steps, when other commands wait
	stopGrace    = patience + time.Second
)

// The coordinator owns a race's state. Only its goroutine touches it.
type coordinator struct {
	Snapshot
	race    *Race
	problem *problem.Problem
	options Options
	posts   []*post // one a lane
	reports chan report
	ctx     context.Context // of the lanes' work
	abandon context.CancelFunc

	pending  []Command
	applied  time.Time // when the queue last moved
	allowed  float64   // how far the pace lets the horizon go
	stepped  bool      // lanes are leaving the horizon behind, on a key's word
	stopping bool
}

// A post is the coordinator's side of a lane's goroutine.
type post struct {
	orders   chan order
	busy     bool
	joining  bool         // it is catching up, and holds no one back
	goal     *train.Limit // set by a key, in place of the horizon
	stepWall float64      // seconds that a step has lately taken, measuring included
}

func newCoordinator(r *Race, from Snapshot, options Options) *coordinator {
	c := &coordinator{
		Snapshot: from, race: r, problem: r.Problem, options: options,
		reports: make(chan report, problem.MaxLanes),
	}
	c.ctx, c.abandon = context.WithCancel(context.Background())
	c.Lanes = nil
	for _, l := range from.Lanes {
		c.addLane(l)
	}
	c.level()
	return c
}

func (c *coordinator) addLane(l train.Lane) {
	l.Curve, l.Epochs = slices.Clip(l.Curve), slices.Clip(l.Epochs) // others may hold them too
	c.Lanes, c.posts = append(c.Lanes, l), append(c.posts, &post{})
}

func (c *coordinator) run(quit <-chan struct{}) {
	defer c.close()
	var tick, grace <-chan time.Time
	ticked := time.Now()
	for {
		c.applyCommands()
		c.dispatch()
		c.publish()
		if c.stopping && c.Settled {
			return
		}
		if !c.paced() || c.Paused || c.Over() {
			tick = nil
		} else if tick == nil {
			tick, ticked = time.After(paceTick), time.Now()
		}
		select {
		case r := <-c.reports:
			c.receive(r)
		case <-c.race.wake:
		case <-tick:
			tick = nil
			c.allowed = c.Horizon + min(1, time.Since(ticked).Seconds())*math.Ldexp(max(c.Span(), 1e-9), c.Speed)/pacedSeconds
		case <-quit:
			quit, grace, c.stopping = nil, time.After(stopGrace), true
		case <-grace:
			return
		}
	}
}

func (c *coordinator) close() {
	c.abandon()
	for _, p := range c.posts {
		if p.orders != nil {
			close(p.orders)
		}
	}
	close(c.race.stopped)
}

func (c *coordinator) paced() bool { return c.options.Watched && c.Speed < FullSpeed }

func (c *coordinator) receive(r report) {
	p := c.posts[r.index]
	r.lane.On = c.Lanes[r.index].On
	c.Lanes[r.index], p.busy = r.lane, false
	if r.stepWall > 0 {
		p.stepWall = r.stepWall
	}
}

// level puts the horizon where the lanes are.
func (c *coordinator) level() {
	c.Horizon = c.Rear(c.established())
	c.allowed = c.Horizon
}

// join has a lane catch up with the others.
func (c *coordinator) join(lane int) {
	if c.posts[lane].joining = true; !c.stepped {
		c.Horizon = max(c.Horizon, c.Rear(c.established()))
	}
}

func (c *coordinator) established() []int {
	return slices.DeleteFunc(c.Racing(), func(i int) bool { return c.posts[i].joining })
}

// moveHorizon lets the lanes go as far as the pace allows, and as the slowest
// can follow in a moment.
func (c *coordinator) moveHorizon() {
	if !c.options.Watched || c.Paused || c.Over() {
		return
	}
	reach := math.Inf(1)
	for _, i := range c.Racing() {
		if l := &c.Lanes[i]; !l.Done() {
			steps := 1.0
			if wall := c.posts[i].stepWall; wall > 0 {
				steps = max(2, leadSeconds/wall)
			}
			epochs := steps * float64(l.Batch()) / float64(l.EpochRows())
			lead := history.Point{Step: int(steps), Epoch: epochs, Passes: epochs, Seconds: leadSeconds}
			reach = min(reach, l.At(c.Clock)+c.Clock.Of(lead)*(1+1e-6))
		}
	}
	if c.paced() {
		reach = min(reach, c.allowed)
	}
	c.Horizon = max(c.Horizon, reach)
}

// orderFor returns what lane i should do next, if anything.
func (c *coordinator) orderFor(i int) (o order, wanted bool) {
	l, p := &c.Lanes[i], c.posts[i]
	o = order{lane: *l, limit: train.NoLimit, settle: c.Paused || c.stopping, fullSpeed: c.options.Watched && !c.paced() && !c.Paused}
	switch {
	case p.goal != nil:
		o.limit = *p.goal
		return o, true
	case !l.On:
		return o, false
	case c.stopping || c.stepped || c.Paused && !c.options.Watched:
		o.limit.Step = l.Now.Step
	case c.options.Watched:
		o.limit = l.LimitAt(problem.Budget{Clock: c.Clock, Amount: c.Horizon})
		o.limit.Step = max(o.limit.Step, l.Now.Step)
	}
	needsRate := !l.Spec.HasRate() && !c.stopping
	return o, needsRate || l.CanStep(o.limit) || o.settle && !l.Exact()
}

func (c *coordinator) dispatch() {
	if len(c.pending) > 0 && c.pending[0].needs == idle && !c.stepped {
		return // let the lanes come in, for the command that waits
	}
	c.moveHorizon()
	// The hindmost lanes go first: they are what the others wait for.
	var ready []int
	free := c.problem.Cores.Size()
	for i, p := range c.posts {
		if _, wanted := c.orderFor(i); p.busy {
			free--
		} else if wanted {
			ready = append(ready, i)
		}
	}
	slices.SortStableFunc(ready, func(a, b int) int { return cmp.Compare(c.Lanes[a].At(c.Clock), c.Lanes[b].At(c.Clock)) })
	for _, i := range ready[:min(free, len(ready))] {
		p := c.posts[i]
		if p.orders == nil {
			p.orders = make(chan order, 1)
			go work(c.ctx, c.problem, i, c.options, p.orders, c.reports)
		}
		o, _ := c.orderFor(i)
		p.busy = true
		p.orders <- o
	}
}

func (c *coordinator) snapshot() Snapshot {
	c.Version++
	c.Settled = len(c.pending) == 0 && c.meets(settled)
	s := c.Snapshot
	s.Lanes = slices.Clone(s.Lanes)
	return s
}

func (c *coordinator) publish() {
	s := c.snapshot()
	c.race.latest.Store(&s)
	c.race.changed.Raise()
}
