package engine

import (
	"fmt"
	"math"
	"slices"

	"descent/engine/problem"
	"descent/engine/train"
)

// A Command changes a race. Commands are relative, as the snapshot that
// prompted one may be stale. One that names no lane of the race does nothing.
type Command struct {
	pauses bool // as soon as its turn comes
	needs  need
	haste  haste
	apply  func(*coordinator)
}

// A need is what a command waits for. Each includes those before it.
type need int

const (
	_          need = iota
	stepsTaken      // earlier single steps are done
	idle            // no lane is at work
	settled         // and none has work to do
)

// haste says what a command does about slow single steps ahead of it.
type haste int

const (
	waits haste = iota
	overtakes
	cancels
	isStep
)

// TogglePause pauses or resumes.
func TogglePause() Command {
	return Command{needs: stepsTaken, haste: cancels, apply: func(c *coordinator) { c.Paused = !c.Paused }}
}

// Pause pauses, or leaves paused.
func Pause() Command { return Command{pauses: true, apply: func(*coordinator) {}} }

// Step pauses, and has every lane that is on take one update.
func Step() Command {
	return stepAll(func(l *train.Lane, goal *train.Limit) { goal.Step = l.Now.Step + 1 })
}

// FinishEpoch pauses, and has every lane that is on finish its epoch.
func FinishEpoch() Command {
	return stepAll(func(l *train.Lane, goal *train.Limit) { goal.Rows = (l.Now.Rows/l.EpochRows() + 1) * l.EpochRows() })
}

// StepBack pauses, and has every lane that is on undo one update.
func StepBack() Command {
	return stepAll(func(l *train.Lane, goal *train.Limit) { goal.Step = max(0, l.Now.Step-1) })
}

func stepAll(aim func(l *train.Lane, goal *train.Limit)) Command {
	return Command{pauses: true, needs: settled, haste: isStep, apply: func(c *coordinator) {
		for _, i := range c.Racing() {
			goal := train.NoLimit
			aim(&c.Lanes[i], &goal)
			c.posts[i].goal, c.stepped = &goal, true
		}
	}}
}

func onLane(index int, needs need, change func(c *coordinator, l *train.Lane)) Command {
	return Command{needs: needs, apply: func(c *coordinator) {
		if index >= 0 && index < len(c.Lanes) {
			change(c, &c.Lanes[index])
		}
	}}
}

// Toggle switches a lane on or off.
func Toggle(lane int) Command {
	toggle := onLane(lane, stepsTaken, func(c *coordinator, l *train.Lane) {
		if l.On, c.posts[lane].goal = !l.On, nil; l.On {
			c.join(lane)
		}
	})
	toggle.haste = overtakes
	return toggle
}

// ScaleRate doubles a lane's rate so many times, or halves it, from now on.
func ScaleRate(lane, doublings int) Command {
	return onLane(lane, idle, func(_ *coordinator, l *train.Lane) {
		l.Edit(func(e *train.Edit) {
			if factor := math.Ldexp(e.Factor, doublings); factor >= 0x1p-200 && factor <= 0x1p200 && !math.IsInf(factor*l.Spec.Rate(), 0) {
				e.Factor = factor
			}
		})
	})
}

// ScaleBatch doubles a lane's batch size so many times, or halves it, from now on.
func ScaleBatch(lane, doublings int) Command {
	return onLane(lane, idle, func(_ *coordinator, l *train.Lane) {
		if l.Spec.Optimizer.LineSearch {
			return
		}
		if batch := int(min(float64(l.EpochRows()), math.Ceil(math.Ldexp(float64(l.Batch()), doublings)))); batch != l.Batch() {
			if batch == l.EpochRows() {
				batch = problem.FullBatch
			}
			l.Edit(func(e *train.Edit) { e.Batch = batch })
		}
	})
}

// Copy adds a twin of a lane, at its present state.
func Copy(lane int) Command {
	return onLane(lane, idle, func(c *coordinator, l *train.Lane) {
		if twin := *l; len(c.Lanes) < problem.MaxLanes {
			twin.On, twin.Spec.Name = true, l.Spec.Name+" copy"
			if slices.ContainsFunc(c.Lanes, func(o train.Lane) bool { return o.Spec.Name == twin.Spec.Name }) {
				twin.Spec.Name += fmt.Sprint(" ", len(c.Lanes)+1)
			}
			c.addLane(twin)
		}
	})
}

// Add returns the command that adds a lane to a race like s. It will catch up.
func (s Snapshot) Add(text string) (Command, error) {
	spec, err := problem.ParseLane(text)
	if err == nil {
		spec, err = s.Fill(spec)
	}
	if len(s.Lanes) >= problem.MaxLanes {
		err = problem.SpecErrorf("a race has at most %d lanes", problem.MaxLanes)
	}
	return Command{needs: stepsTaken, apply: func(c *coordinator) {
		var specs []problem.LaneSpec
		for _, l := range c.Lanes {
			specs = append(specs, l.Spec)
		}
		if specs = append(specs, spec); len(specs) <= problem.MaxLanes {
			c.NameLanes(specs)
			c.addLane(c.freshLane(specs[len(specs)-1]))
			c.join(len(specs) - 1)
		}
	}}, err
}

func (c *coordinator) freshLane(s problem.LaneSpec) train.Lane {
	return train.NewLane(c.problem.WithBudget(c.Spec.Budget), s)
}

// Restart takes every lane back to step 0, with its present rate and batch size.
func Restart() Command {
	return Command{needs: idle, haste: cancels, apply: func(c *coordinator) {
		for i, old := range c.Lanes {
			l := c.freshLane(old.Current())
			l.On, l.AutoRate = old.On, old.AutoRate && (!old.Spec.HasRate() || l.Spec.Rate() == old.Spec.Rate())
			c.Lanes[i] = l
		}
		c.level()
	}}
}

// NextClock moves to the next of the Clocks.
func NextClock() Command {
	return Command{needs: stepsTaken, haste: overtakes, apply: func(c *coordinator) {
		c.Clock = problem.Clocks[(slices.Index(problem.Clocks, c.Clock)+1)%len(problem.Clocks)]
		c.level()
	}}
}

// ChangeSpeed doubles the pace so many times, or halves it.
func ChangeSpeed(doublings int) Command {
	return Command{haste: overtakes, apply: func(c *coordinator) { c.Speed = min(FullSpeed, max(SlowestSpeed, c.Speed+doublings)) }}
}
