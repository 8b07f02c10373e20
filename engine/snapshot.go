package engine

import (
	"iter"
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Snapshot is a race at one moment. It never changes, and a race can be
// started from any of them.
type Snapshot struct {
	*problem.Setup
	Lanes   []train.Lane
	Clock   problem.Clock
	Horizon float64 // where on the clock running lanes are held level
	Paused  bool
	Settled bool // nothing is moving or about to, and every figure is exact
	Version int  // grows with each snapshot of a race
	Speed   int  // the pace is doubled this many times; FullSpeed has none

	// Stops are places in steps or epochs, in order, at which the race pauses by itself.
	Stops []problem.Budget

	Refusals []Refusal // since the race was started, oldest first
}

// A Refusal is a command that was not carried out.
type Refusal struct {
	Err     error
	NewLane bool // it would have added one
}

// The range of Speed.
const (
	SlowestSpeed = -8
	FullSpeed    = 5
)

// Racing returns the indexes of the lanes that are on.
func (s Snapshot) Racing() (indexes []int) {
	for i := range s.Lanes {
		if s.Lanes[i].On {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// runsOf yields some lanes on each of their seeds.
func (s Snapshot) runsOf(lanes []int) iter.Seq[*train.Lane] {
	return func(yield func(*train.Lane) bool) {
		for _, i := range lanes {
			for _, run := range s.Lanes[i].Seeds() {
				if !yield(run) {
					return
				}
			}
		}
	}
}

// Runs counts the lanes that have started, once for each seed.
func (s Snapshot) Runs() int { return len(s.startedSpecs()) * s.Spec.SeedCount() }

func (s Snapshot) startedSpecs() (specs []problem.LaneSpec) {
	for i := range s.Lanes {
		if l := &s.Lanes[i]; l.Started() {
			specs = append(specs, l.Current())
		}
	}
	return specs
}

// checkMemory refuses the race, with any further lanes, if it would not fit.
func (s Snapshot) checkMemory(further ...problem.LaneSpec) error {
	return s.CheckMemory(append(s.startedSpecs(), further...))
}

// Stepped reports whether any lane has left its start.
func (s Snapshot) Stepped() bool {
	return slices.ContainsFunc(s.Lanes, func(l train.Lane) bool { return l.Furthest().Now.Step > 0 })
}

// Over reports whether every lane that is on has finished or diverged, on every seed.
func (s Snapshot) Over() bool {
	for run := range s.runsOf(s.Racing()) {
		if !run.Done() || !run.Spec.HasRate() {
			return false
		}
	}
	return true
}

// Rear is the position of the hindmost of some lanes that has steps left, or
// else of the foremost.
func (s Snapshot) Rear(lanes []int) float64 {
	hindmost, foremost := math.Inf(1), 0.0
	for run := range s.runsOf(lanes) {
		foremost = max(foremost, run.At(s.Clock))
		if !run.Done() {
			hindmost = min(hindmost, run.At(s.Clock))
		}
	}
	return min(hindmost, foremost)
}

// Progress is the share of the budget that the slowest lane has used.
func (s Snapshot) Progress() float64 {
	share, budget := 1.0, s.Spec.Budget
	for run := range s.runsOf(s.Racing()) {
		if !run.Done() {
			share = min(share, run.At(budget.Clock)/budget.Amount)
		}
	}
	return share
}

// Span estimates where on its clock the race will end.
func (s Snapshot) Span() (span float64) {
	for run := range s.runsOf(s.Racing()) {
		span = max(span, run.Span(s.Clock))
	}
	return span
}

func cloneLanes(lanes []train.Lane) []train.Lane {
	clones := make([]train.Lane, len(lanes))
	for i := range lanes {
		clones[i] = lanes[i].Clone()
	}
	return clones
}

// countsSteps reports whether a clock does so on a surface, where an epoch is one step.
func countsSteps(clock problem.Clock) bool { return clock == problem.Steps || clock == problem.Epochs }

// Extended returns the race with a larger budget on the same clock. Schedules
// go on as if they had been planned for it.
func (s Snapshot) Extended(b problem.Budget) (Snapshot, error) {
	if err := b.Check(); err != nil {
		return s, err
	}
	if s.IsSurface() && countsSteps(b.Clock) && countsSteps(s.Spec.Budget.Clock) {
		b.Clock = s.Spec.Budget.Clock
	}
	if b.Clock != s.Spec.Budget.Clock || b.Amount < s.Spec.Budget.Amount {
		return s, problem.SpecErrorf("this race has a budget of --%s %g: it can only be given a larger one", s.Spec.Budget.Clock, s.Spec.Budget.Amount)
	}
	if b == s.Spec.Budget {
		return s, nil
	}
	setup := *s.Setup
	setup.Spec.Budget, setup.Given.Budget = b, b
	s.Setup, s.Lanes, s.Paused = &setup, cloneLanes(s.Lanes), false
	for i := range s.Lanes {
		s.Lanes[i].Extend(&setup)
	}
	return s, nil
}

// Bytes is about how much memory the snapshot holds on to, without the problem's data.
func (s Snapshot) Bytes() (bytes int) {
	for i := range s.Lanes {
		for _, run := range s.Lanes[i].Seeds() {
			bytes += (len(run.Curve) + len(run.Epochs)) * history.PointBytes
			bytes += (1 + len(run.Past)) * run.Now.Values.Bytes()
		}
	}
	return bytes
}
