package engine

import (
	"cmp"
	"slices"

	"descent/engine/train"
)

// A runID names one lane on one seed.
type runID struct{ lane, seed int }

// A worker is the coordinator's side of a run's goroutine.
type worker struct {
	orders      chan order // nil until the goroutine is needed
	busy        bool
	outdated    bool         // the lane has been edited since the order, so the report is of no use
	goal        *train.Limit // of a single step, in place of the horizon
	stepSeconds float64      // that a step has lately taken on the wall clock, measuring included
}

func (c *coordinator) runOf(id runID) *train.Lane { return c.Lanes[id.lane].OnSeed(id.seed) }
func (c *coordinator) workerOf(id runID) *worker  { return &c.controls[id.lane].workers[id.seed] }

// orderFor returns what a run should do next, if anything.
func (c *coordinator) orderFor(id runID) (o order, wanted bool) {
	run, goal := c.runOf(id), c.workerOf(id).goal
	o = order{limit: c.nextStopFor(run), settle: c.Paused || c.stopping()}
	switch {
	case !run.On || !run.Spec.HasRate():
		return o, false
	case goal != nil:
		o.limit = *goal
		return o, true
	case c.stopping() || c.controls[id.lane].stepping || c.Paused && !c.options.Watched:
		o.limit.Step = run.Now.Step
	case c.options.Watched:
		o.limit = c.horizonFor(run)
	}
	return o, run.CanStep(o.limit) || o.settle && !run.Exact()
}

// dispatch gives each free core to a run that has work. The hindmost go first,
// as they are what the others wait for.
func (c *coordinator) dispatch() {
	var ready []runID
	free := c.problem.Cores.Size()
	for lane, control := range c.controls {
		c.probeIfNeeded(lane)
		for seed, w := range control.workers {
			if w.busy {
				free--
			} else if _, wanted := c.orderFor(runID{lane, seed}); wanted {
				ready = append(ready, runID{lane, seed})
			}
		}
	}
	slices.SortStableFunc(ready, func(a, b runID) int { return cmp.Compare(c.runOf(a).At(c.Clock), c.runOf(b).At(c.Clock)) })
	for _, id := range ready[:min(free, len(ready))] {
		c.sendOrder(id)
	}
}

func (c *coordinator) sendOrder(id runID) {
	w := c.workerOf(id)
	if w.orders == nil {
		w.orders = make(chan order, 1)
		go work(c.ctx, c.problem.OnSeed(id.seed), c.options, w.orders, c.reports)
	}
	o, _ := c.orderFor(id)
	o.id, o.run, o.room = id, *c.runOf(id), c.room
	o.run.Repeats = nil
	o.fullSpeed = c.options.Watched && !c.paced() && !c.Paused
	w.busy = true
	w.orders <- o
}

// receive takes a run's progress from a report. The settings stay the lane's.
func (c *coordinator) receive(r report) {
	w := c.workerOf(r.id)
	outdated := w.outdated
	w.busy, w.outdated = false, false
	w.stepSeconds = cmp.Or(r.stepSeconds, w.stepSeconds)
	if outdated {
		return
	}
	run, settings := c.runOf(r.id), c.Lanes[r.id.lane]
	if r.movedEdit {
		settings.Edits = r.run.Edits
	}
	r.run.Repeats = run.Repeats
	*run = r.run
	c.Lanes[r.id.lane].TakeSettings(&settings)
	if w.goal != nil && reached(run, *w.goal) {
		w.goal = nil
	}
}

func reached(run *train.Lane, goal train.Limit) bool {
	return run.Now.Step <= goal.Step && !run.CanStep(goal)
}

// discardWork has the work under way on a lane thrown away, so that the lane can be changed at once.
func (c *coordinator) discardWork(lane int) {
	workers := c.controls[lane].workers
	for seed := range workers {
		workers[seed].outdated = workers[seed].busy
	}
}
