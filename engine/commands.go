package engine

import (
	"fmt"
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Command changes a race. Commands are relative, as the snapshot that
// prompted one may be stale. One that names no lane of the race does nothing.
type Command struct {
	timing timing
	lane   int // that it concerns, if just one
	apply  func(*coordinator)

	// A single step has these in place of apply.
	goal      func(l, run *train.Lane) train.Limit
	lanesLeft []int // that have still to begin it; nil until its turn comes
}

// TogglePause pauses or resumes.
func TogglePause() Command {
	return Command{timing: cancelsSlowSteps, apply: func(c *coordinator) { c.Paused = !c.Paused }}
}

// Pause pauses, or leaves paused.
func Pause() Command {
	return Command{timing: immediately, apply: func(c *coordinator) { c.Paused = true }}
}

// Step pauses, and has every lane that is on take one update.
func Step() Command {
	return Command{timing: singleStep, goal: func(_, run *train.Lane) train.Limit { return train.UntilStep(run.Now.Step + 1) }}
}

// FinishEpoch pauses, and has every lane that is on finish its epoch.
func FinishEpoch() Command {
	return Command{timing: singleStep, goal: func(_, run *train.Lane) train.Limit {
		goal, rows := train.NoLimit, run.EpochRows()
		goal.Rows = (run.Now.Rows/rows + 1) * rows
		return goal
	}}
}

// StepBack pauses, and has every lane that is on undo one update. A seed that
// diverged earlier waits until the others are back where it stopped.
func StepBack() Command {
	return Command{timing: singleStep, goal: func(l, run *train.Lane) train.Limit {
		from := run
		if run.Diverged {
			from = l.Furthest()
		}
		return train.UntilStep(max(0, from.Now.Step-1))
	}}
}

func (c *coordinator) hasLane(lane int) bool { return lane >= 0 && lane < len(c.Lanes) }

func onLane(lane int, when timing, change func(c *coordinator, l *train.Lane)) Command {
	return Command{timing: when, lane: lane, apply: func(c *coordinator) {
		if c.hasLane(lane) {
			change(c, &c.Lanes[lane])
		}
	}}
}

// Toggle switches a lane on or off.
func Toggle(lane int) Command {
	return onLane(lane, passesSlowSteps, func(c *coordinator, l *train.Lane) {
		if !l.Started() {
			if err := c.checkMemory(l.Current()); err != nil {
				c.Refusals = append(c.Refusals, Refusal{Err: err})
				return
			}
		}
		l.On = !l.On
		c.shareSettings(lane)
		c.controls[lane].dropGoals()
		if l.On {
			c.shareRoom()
			c.join(lane)
		}
	})
}

// edit changes a lane's settings from the step that it was last seen at.
func edit(lane int, change func(l *train.Lane)) Command {
	return onLane(lane, afterLaneSteps, func(c *coordinator, l *train.Lane) {
		c.discardWork(lane)
		change(l)
	})
}

// ScaleRate doubles a lane's rate so many times, or halves it, from now on.
func ScaleRate(lane, doublings int) Command {
	const leastFactor, mostFactor = 0x1p-200, 0x1p200
	return edit(lane, func(l *train.Lane) {
		l.Edit(func(e *train.Edit) {
			factor := math.Ldexp(e.Factor, doublings)
			if factor >= leastFactor && factor <= mostFactor && !math.IsInf(factor*l.Spec.Rate(), 0) {
				e.Factor = factor
			}
		})
	})
}

// ScaleBatch doubles a lane's batch size so many times, or halves it, from now on.
func ScaleBatch(lane, doublings int) Command {
	return edit(lane, func(l *train.Lane) {
		now, rows := l.Furthest().Batch(), l.EpochRows()
		batch := int(min(float64(rows), math.Ceil(math.Ldexp(float64(now), doublings))))
		if batch == now || l.Spec.Optimizer.LineSearch {
			return
		}
		if batch == rows {
			batch = problem.FullBatch
		}
		l.Edit(func(e *train.Edit) { e.Batch = batch })
	})
}

// Copy adds a twin of a lane, at its present state.
func Copy(lane int) Command {
	return Command{timing: passesSlowSteps, apply: func(c *coordinator) {
		if !c.hasLane(lane) {
			c.Refusals = append(c.Refusals, Refusal{Err: c.whyNoLane(lane), NewLane: true})
			return
		}
		twin := c.Lanes[lane]
		twin.On = true
		twin.Spec.Name += " copy"
		if slices.ContainsFunc(c.Lanes, func(l train.Lane) bool { return l.Spec.Name == twin.Spec.Name }) {
			twin.Spec.Name += fmt.Sprint(" ", len(c.Lanes)+1)
		}
		c.addLane(twin)
	}}
}

// whyNoLane is for a lane that was asked for and refused, and is then to be copied.
func (c *coordinator) whyNoLane(lane int) error {
	if len(c.Refusals) > 0 {
		return c.Refusals[len(c.Refusals)-1].Err
	}
	return fmt.Errorf("there is no lane %d", lane+1)
}

// Add returns the command that adds a lane to a race like s. It will catch up.
func (s Snapshot) Add(text string) (Command, error) {
	spec, err := problem.ParseLane(text)
	if err != nil {
		return Command{}, err
	}
	spec, err = s.Fill(spec)
	if err != nil {
		return Command{}, err
	}
	return Command{timing: passesSlowSteps, apply: func(c *coordinator) {
		var specs []problem.LaneSpec
		for _, l := range c.Lanes {
			specs = append(specs, l.Spec)
		}
		specs = append(specs, spec)
		c.NameLanes(specs)
		c.addLane(newLane(c.problem.WithBudget(c.Spec.Budget), specs[len(specs)-1]))
	}}, s.checkNewLane(spec)
}

func (s Snapshot) checkNewLane(spec problem.LaneSpec) error {
	if len(s.Lanes) >= problem.MaxLanes {
		return problem.SpecErrorf("a race has at most %d lanes", problem.MaxLanes)
	}
	return s.checkMemory(spec)
}

func (c *coordinator) addLane(l train.Lane) {
	if err := c.checkNewLane(l.Current()); err != nil {
		c.Refusals = append(c.Refusals, Refusal{Err: err, NewLane: true})
		return
	}
	c.appendLane(l)
	c.shareRoom()
	c.join(len(c.Lanes) - 1)
}

// shareRoom has the lanes make room in their history for one that has started.
func (c *coordinator) shareRoom() {
	c.room = history.RoomFor(c.Runs())
	for lane := range c.Lanes {
		c.Lanes[lane].FitInto(c.room)
	}
}

// NextClock moves to the next of the Clocks.
func NextClock() Command {
	return Command{timing: passesSlowSteps, apply: func(c *coordinator) {
		next := slices.Index(problem.Clocks, c.Clock) + 1
		c.Clock = problem.Clocks[next%len(problem.Clocks)]
		c.resetHorizon()
	}}
}

// SetClock moves to a clock.
func SetClock(clock problem.Clock) Command {
	return Command{timing: passesSlowSteps, apply: func(c *coordinator) {
		c.Clock = clock
		c.resetHorizon()
	}}
}

// ChangeSpeed doubles the pace so many times, or halves it.
func ChangeSpeed(doublings int) Command {
	return Command{timing: immediately, apply: func(c *coordinator) {
		c.Speed = min(FullSpeed, max(SlowestSpeed, c.Speed+doublings))
	}}
}
