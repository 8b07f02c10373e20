package engine

import (
	"slices"

	"descent/engine/problem"
	"descent/engine/train"
)

// hasReached reports whether none of some lanes can take a step without passing a stop.
func (s Snapshot) hasReached(stop problem.Budget, lanes []int) bool {
	for run := range s.runsOf(lanes) {
		if run.CanStep(run.LimitAt(stop)) {
			return false
		}
	}
	return true
}

// StopsReached counts the stops that some lanes have all come to, or ended before.
func (s Snapshot) StopsReached(lanes []int) int {
	next := slices.IndexFunc(s.Stops, func(stop problem.Budget) bool { return !s.hasReached(stop, lanes) })
	if next < 0 {
		return len(s.Stops)
	}
	return next
}

// StandsAt reports whether some lanes have come to a stop, gone no further, and been measured there.
func (s Snapshot) StandsAt(stop problem.Budget, lanes []int) bool {
	for run := range s.runsOf(lanes) {
		limit := run.LimitAt(stop)
		if run.Now.Step > limit.Step || run.Now.Rows > limit.Rows || !run.Exact() || !run.Spec.HasRate() {
			return false
		}
	}
	return s.hasReached(stop, lanes)
}

// pauseAtStop pauses a running race that has just come to a stop.
func (c *coordinator) pauseAtStop() {
	leading := c.leading()
	if len(leading) == 0 {
		return
	}
	reached := c.StopsReached(leading)
	if reached > c.stopsReached && !c.Paused && !c.Over() {
		c.Paused = true
		c.resetHorizon()
	}
	c.stopsReached = reached
}

// nextStopFor is the next stop as a limit for a run. It is never behind the run.
func (c *coordinator) nextStopFor(run *train.Lane) train.Limit {
	if c.stopsReached == len(c.Stops) {
		return train.NoLimit
	}
	limit := run.LimitAt(c.Stops[c.stopsReached])
	limit.Step = max(limit.Step, run.Now.Step)
	return limit
}
