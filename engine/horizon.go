package engine

import (
	"math"
	"slices"
	"time"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

const (
	pacedSeconds = 20 // that a quick race takes, at the usual speed
	paceTick     = 50 * time.Millisecond
	leadSeconds  = 0.04 // of the slowest run's work, by which others may be ahead
)

// A pacer is the timer that moves a paced race along.
type pacer struct {
	tick  <-chan time.Time
	since time.Time
}

// ticks returns the channel of the next tick, or nil while none is wanted.
func (p *pacer) ticks(wanted bool) <-chan time.Time {
	switch {
	case !wanted:
		p.tick = nil
	case p.tick == nil:
		p.tick, p.since = time.After(paceTick), time.Now()
	}
	return p.tick
}

// elapsed is called after a tick, and returns the time that it stands for.
func (p *pacer) elapsed() time.Duration {
	p.tick = nil
	return min(time.Second, time.Since(p.since)) // a suspended race doesn't leap
}

func (c *coordinator) paced() bool { return c.options.Watched && c.Speed < FullSpeed }

func (c *coordinator) advancePace(elapsed time.Duration) {
	const leastSpan = 1e-9 // before its first step, a race has no span in compute time
	perSecond := math.Ldexp(max(c.Span(), leastSpan), c.Speed) / pacedSeconds
	c.paceLimit = c.Horizon + elapsed.Seconds()*perSecond
}

// moveHorizon lets the lanes go as far as the pace allows, and as the slowest
// can follow in a moment.
func (c *coordinator) moveHorizon() {
	if !c.options.Watched || c.Paused || c.Over() {
		return
	}
	reach := math.Inf(1)
	if c.paced() {
		reach = c.paceLimit
	}
	for _, lane := range c.Racing() {
		for seed, run := range c.Lanes[lane].Seeds() {
			if run.CanStep(c.nextStopFor(run)) {
				reach = min(reach, run.At(c.Clock)+c.lead(run, c.controls[lane].workers[seed].stepSeconds))
			}
		}
	}
	if !math.IsInf(reach, 1) {
		c.Horizon = max(c.Horizon, reach)
	}
}

// lead is how far along the clock a run gets in a moment.
func (c *coordinator) lead(run *train.Lane, stepSeconds float64) float64 {
	const rounding = 1e-6
	steps := 1.0
	if stepSeconds > 0 {
		steps = max(2, leadSeconds/stepSeconds)
	}
	epochs := steps * float64(run.Batch()) / float64(run.EpochRows())
	lead := history.Point{Step: int(steps), Epoch: epochs, Passes: epochs, Seconds: leadSeconds}
	return c.Clock.Of(lead) * (1 + rounding)
}

// horizonFor is the horizon as a limit for a run. It is never behind the run.
func (c *coordinator) horizonFor(run *train.Lane) train.Limit {
	limit := run.LimitAt(problem.Budget{Clock: c.Clock, Amount: c.Horizon})
	limit.Step = max(limit.Step, run.Now.Step)
	return limit.And(c.nextStopFor(run))
}

// resetHorizon puts the horizon where the lanes are.
func (c *coordinator) resetHorizon() {
	c.Horizon = c.rear()
	c.paceLimit = c.Horizon
}

// leading returns the lanes that are on, but for those that are catching up.
func (c *coordinator) leading() []int {
	return slices.DeleteFunc(c.Racing(), func(lane int) bool { return c.controls[lane].catchingUp })
}

// rear is the position of the hindmost of the leading lanes.
func (c *coordinator) rear() float64 { return c.Rear(c.leading()) }

// join has a lane catch up with the others.
func (c *coordinator) join(lane int) {
	c.controls[lane].catchingUp = true
	if !c.stepping() {
		c.Horizon = max(c.Horizon, c.rear())
	}
}

// noteCaughtUp counts the lanes that have reached the horizon among the others again.
func (c *coordinator) noteCaughtUp() {
	for lane, control := range c.controls {
		if control.catchingUp && !c.stepping() {
			control.catchingUp = c.behindHorizon(lane)
		}
	}
}

func (c *coordinator) behindHorizon(lane int) bool {
	for _, run := range c.Lanes[lane].Seeds() {
		if run.CanStep(c.horizonFor(run)) {
			return true
		}
	}
	return false
}
