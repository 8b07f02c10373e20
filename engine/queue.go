package engine

import (
	"slices"
	"time"

	"descent/engine/train"
)

// A timing says what a command waits for. Single steps are the only commands
// that take time, so they are all that there is to wait for.
//
//	Timing            Commands                    Waits for                If those steps are slow
//	immediately       Pause, ChangeSpeed          nothing
//	singleStep        Step, FinishEpoch,          in each lane, its own    it waits, in that lane
//	                  StepBack                    rate and earlier steps
//	afterLaneSteps    ScaleRate, ScaleBatch       its lane's steps         it waits
//	passesSlowSteps   Toggle, Copy, Add,          all earlier steps        it goes ahead of them
//	                  NextClock, Race.Flush
//	cancelsSlowSteps  TogglePause, any stop       all earlier steps        they are cancelled
//	atRest            Race.Rest                   all work                 it waits
//
// While one of the last three waits, so does everything after it. Keys that are
// typed ahead therefore do what they would have done one at a time.
type timing int

const (
	immediately timing = iota
	singleStep
	afterLaneSteps
	passesSlowSteps
	cancelsSlowSteps
	atRest
)

// patience is how long it takes, with no lane beginning a step, for steps to count as slow.
const patience = 300 * time.Millisecond

// applyCommands carries out the queue as far as it can without waiting.
func (c *coordinator) applyCommands() {
	if len(c.queue) == 0 && !c.stepping() {
		c.lastStep = time.Now()
	}
	c.slowSteps = time.Since(c.lastStep) >= patience
	c.queue = append(c.queue, c.race.takeCommands()...)
	c.noteCaughtUp()
	if c.stopping() && c.slowSteps {
		c.cancelSteps(len(c.queue))
	}
	for {
		next := c.applyLaneCommands()
		stepsLeft := next > 0 || slices.ContainsFunc(c.controls, (*laneControl).hasGoal)
		if !stepsLeft {
			c.endStepping()
		}
		if next == len(c.queue) {
			return
		}
		command := c.queue[next]
		switch {
		case command.timing == atRest && (stepsLeft || !c.resting()):
			return
		case !stepsLeft, command.timing == passesSlowSteps && c.slowSteps:
			c.queue = slices.Delete(c.queue, next, next+1)
			command.apply(c)
		case command.timing == cancelsSlowSteps && c.slowSteps:
			c.cancelSteps(next)
		default:
			return
		}
	}
}

// applyLaneCommands does what it can of the commands before the first that waits
// for the whole race. It returns where in the queue that one then is.
func (c *coordinator) applyLaneCommands() (next int) {
	held := make([]bool, len(c.Lanes)) // by a step that is under way, or still to be taken
	for lane, control := range c.controls {
		held[lane] = control.hasGoal()
	}
	for next < len(c.queue) {
		command, done := &c.queue[next], true
		switch command.timing {
		case immediately:
			command.apply(c)
		case singleStep:
			c.beginStep(command, held)
			done = len(command.lanesLeft) == 0
		case afterLaneSteps:
			done = !c.hasLane(command.lane) || !held[command.lane]
			if done {
				command.apply(c)
			}
		default:
			return next
		}
		if done {
			c.queue = slices.Delete(c.queue, next, next+1)
		} else {
			next++
		}
	}
	return next
}

// beginStep begins a single step in each lane that is ready for it, and holds the others.
func (c *coordinator) beginStep(step *Command, held []bool) {
	if step.lanesLeft == nil {
		c.Paused, step.lanesLeft = true, c.Racing()
	}
	var left []int
	for _, lane := range step.lanesLeft {
		switch {
		case !c.Lanes[lane].On:
		case held[lane] || !c.laneRests(lane):
			held[lane], left = true, append(left, lane)
		default:
			c.setGoals(lane, step.goal)
			held[lane] = c.controls[lane].hasGoal()
		}
	}
	step.lanesLeft = left
}

func (c *coordinator) setGoals(lane int, goalOf func(l, run *train.Lane) train.Limit) {
	l, control := &c.Lanes[lane], c.controls[lane]
	control.stepping = true
	c.lastStep, c.slowSteps = time.Now(), false
	for seed, run := range l.Seeds() {
		if goal := goalOf(l, run); !reached(run, goal) {
			control.workers[seed].goal = &goal
		}
	}
}

func (l *laneControl) hasGoal() bool {
	return slices.ContainsFunc(l.workers, func(w worker) bool { return w.goal != nil })
}

func (l *laneControl) dropGoals() {
	for seed := range l.workers {
		l.workers[seed].goal = nil
	}
}

// stepping reports whether single steps have taken any lane off the horizon.
func (c *coordinator) stepping() bool {
	return slices.ContainsFunc(c.controls, func(l *laneControl) bool { return l.stepping })
}

// endStepping brings the horizon to the hindmost lane, for others to catch up to.
func (c *coordinator) endStepping() {
	if !c.stepping() {
		return
	}
	for _, control := range c.controls {
		control.stepping = false
	}
	c.resetHorizon()
}

// cancelSteps calls off the single steps under way, and those among the first n commands.
func (c *coordinator) cancelSteps(n int) {
	others := slices.DeleteFunc(slices.Clone(c.queue[:n]), func(command Command) bool { return command.timing == singleStep })
	c.queue = append(others, c.queue[n:]...)
	for _, control := range c.controls {
		control.dropGoals()
	}
}

// patienceEnds delivers when steps come to count as slow, if anything waits for them.
func (c *coordinator) patienceEnds() <-chan time.Time {
	waiting := len(c.queue) > 0 || c.stopping() && c.stepping()
	if !waiting || c.slowSteps {
		return nil
	}
	return time.After(patience - time.Since(c.lastStep))
}
