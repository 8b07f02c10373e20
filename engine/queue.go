package engine

import (
	"slices"
	"time"

	"descent/engine/problem"
)

// applyCommands carries out the queue, in order, as far as it can without waiting.
func (c *coordinator) applyCommands() {
	if len(c.pending) == 0 && !c.stepped {
		c.applied = time.Now()
	}
	c.pending = c.race.takeCommands(c.pending)
	for c.clearGoals(); len(c.pending) > 0; c.clearGoals() {
		next := c.pending[0]
		c.Paused = c.Paused || next.pauses
		if c.meets(next.needs) {
			c.pending, c.applied = c.pending[1:], time.Now()
			next.apply(c)
		} else if !c.hurry() {
			return
		}
	}
	c.hurry()
}

// hurry keeps slow single steps from holding up what was asked for after them.
// It reports whether it changed anything.
func (c *coordinator) hurry() bool {
	at := slices.IndexFunc(c.pending, func(next Command) bool { return next.haste != isStep })
	if time.Since(c.applied) < patience || !c.stepped && (at == 0 || len(c.pending) == 0) {
		return false
	}
	switch {
	case c.stopping || at >= 0 && c.pending[at].haste == cancels:
		if at < 0 {
			at = len(c.pending)
		}
		c.pending = c.pending[at:]
		for _, p := range c.posts {
			p.goal = nil
		}
		c.clearGoals()
	case at >= 0 && c.pending[at].haste == overtakes:
		next := c.pending[at]
		c.pending = slices.Delete(c.pending, at, at+1)
		next.apply(c)
	default:
		return false
	}
	return true
}

// clearGoals forgets the goals that have been reached. After the last, the
// horizon joins the hindmost lane, for lanes that are switched on to catch up to.
func (c *coordinator) clearGoals() {
	for i, p := range c.posts {
		if l := &c.Lanes[i]; p.goal != nil && !p.busy && p.goal.Step >= l.Now.Step && !l.CanStep(*p.goal) {
			p.goal = nil
		}
		if l := &c.Lanes[i]; p.joining && !p.busy && !c.stepped {
			p.joining = l.CanStep(l.LimitAt(problem.Budget{Clock: c.Clock, Amount: c.Horizon}))
		}
	}
	if c.stepped && !slices.ContainsFunc(c.posts, func(p *post) bool { return p.goal != nil }) {
		c.stepped = false
		c.level()
	}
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
