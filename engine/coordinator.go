package engine

import (
	"math"
	"slices"
	"time"
)

const (
	pacedSeconds = 20
	paceTick     = 50 * time.Millisecond
	leadSeconds  = 0.04 // of the slowest lane's work, by which others may be ahead
	stopGrace    = time.Second
)

// The coordinator owns a race's state. Only its goroutine touches it.
type coordinator struct {
	Snapshot
	race    *Race
	problem *Problem
	options Options
	posts   []*post // one a lane
	reports chan report
	abandon chan struct{}

	pending  []Command
	allowed  float64 // how far the pace lets the horizon go
	stepped  bool    // lanes are leaving the horizon behind, on a key's word
	stopping bool
}

// A post is the coordinator's side of a lane's goroutine.
type post struct {
	orders   chan order
	busy     bool
	goal     *limit  // set by a key, in place of the horizon
	stepWall float64 // seconds that a step has lately taken, measuring included
}

// An order is a little work for a lane.
type order struct {
	lane   Lane
	limit  limit // behind the lane, to rewind it
	settle bool
}

type report struct {
	index    int
	lane     Lane
	stepWall float64
}

func newCoordinator(r *Race, from Snapshot, options Options) *coordinator {
	c := &coordinator{
		Snapshot: from, race: r, problem: r.Problem, options: options,
		reports: make(chan report, MaxLanes), abandon: make(chan struct{}),
	}
	c.Lanes = nil
	for _, l := range from.Lanes {
		c.addLane(l)
	}
	c.level()
	return c
}

func (c *coordinator) addLane(l Lane) {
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
	close(c.abandon)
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

func (c *coordinator) applyCommands() {
	c.pending = c.race.takeCommands(c.pending)
	for c.clearGoals(); len(c.pending) > 0; c.clearGoals() {
		next := c.pending[0]
		c.Paused = c.Paused || next.pauses
		if !c.meets(next.needs) {
			return
		}
		c.pending = c.pending[1:]
		next.apply(c)
	}
}

// clearGoals forgets the goals that have been reached. After the last, the
// horizon joins the hindmost lane, for lanes that are switched on to catch up to.
func (c *coordinator) clearGoals() {
	for i, p := range c.posts {
		if l := &c.Lanes[i]; p.goal != nil && !p.busy && p.goal.Step >= l.Now.Step && !l.canStep(*p.goal) {
			p.goal = nil
		}
	}
	if c.stepped && !slices.ContainsFunc(c.posts, func(p *post) bool { return p.goal != nil }) {
		c.stepped = false
		c.level()
	}
}

// level puts the horizon at the hindmost lane that has steps left, or else at the foremost.
func (c *coordinator) level() {
	hindmost, foremost := math.Inf(1), 0.0
	for _, i := range c.Racing() {
		l := &c.Lanes[i]
		if foremost = max(foremost, l.At(c.Clock)); !l.Done() {
			hindmost = min(hindmost, l.At(c.Clock))
		}
	}
	c.Horizon = min(hindmost, foremost)
	c.allowed = c.Horizon
}

func (c *coordinator) meets(n need) bool {
	if n >= stepsTaken && c.stepped {
		return false
	}
	for i, p := range c.posts {
		if _, wanted := c.orderFor(i); n >= idle && p.busy || n >= settled && wanted {
			return false
		}
	}
	return n < settled || c.Paused || c.stopping || c.Over()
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
			lead := map[Clock]float64{Epochs: steps * float64(l.Batch()) / float64(l.EpochRows), Steps: steps, Time: leadSeconds}
			reach = min(reach, l.At(c.Clock)+lead[c.Clock]*(1+1e-6))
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
	o = order{lane: *l, limit: noLimit, settle: c.Paused || c.stopping}
	switch {
	case p.goal != nil:
		o.limit = *p.goal
		return o, true
	case !l.On:
		return o, false
	case c.stopping || c.stepped || c.Paused && !c.options.Watched:
		o.limit.Step = l.Now.Step
	case c.options.Watched:
		o.limit = l.limitAt(Budget{c.Clock, c.Horizon})
		o.limit.Step = max(o.limit.Step, l.Now.Step)
	}
	needsRate := !l.Spec.HasRate() && !c.stopping
	return o, needsRate || l.canStep(o.limit) || o.settle && !l.Exact()
}

func (c *coordinator) dispatch() {
	if len(c.pending) > 0 && c.pending[0].needs == idle && !c.stepped {
		return // let the lanes come in, for the command that waits
	}
	c.moveHorizon()
	for i, p := range c.posts {
		if o, wanted := c.orderFor(i); wanted && !p.busy {
			if p.orders == nil {
				p.orders = make(chan order, 1)
				go c.problem.work(i, c.options, c.abandon, p.orders, c.reports)
			}
			p.busy = true
			p.orders <- o
		}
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
	signal(c.race.changed)
}

// work is a lane's goroutine.
func (p *Problem) work(index int, options Options, stop halt, orders <-chan order, reports chan<- report) {
	var r *runner
	for o := range orders {
		p.cores.take()
		l := o.lane
		if r == nil {
			r = p.newRunner(stop, l.Spec, options.Detail)
		}
		if !l.Spec.HasRate() {
			l.Spec.Rate = p.chooseRate(stop, l.Spec)
		}
		began := time.Now()
		if o.limit.Step < l.Now.Step {
			r.rewind(&l, o.limit.Step)
		} else {
			// Each report copies the lane's state, so a large one reports less often.
			slice := 10*time.Millisecond + time.Duration(20*l.Now.Values.Bytes())
			if !options.Watched {
				slice += 40 * time.Millisecond
			}
			r.advance(&l, o.limit, began.Add(slice))
		}
		done := report{index: index}
		if taken := l.Now.Step - o.lane.Now.Step; taken > 0 {
			done.stepWall = time.Since(began).Seconds() / float64(taken)
		}
		if o.settle && !l.canStep(o.limit) {
			r.settle(&l)
		} else if options.Watched {
			r.refresh(&l)
		}
		p.cores.release()
		done.lane = l
		reports <- done
	}
}
