package engine

import (
	"math"
	"slices"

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

// Over reports whether every lane that is on has finished or diverged.
func (s Snapshot) Over() bool {
	return !slices.ContainsFunc(s.Lanes, func(l train.Lane) bool { return l.On && (!l.Done() || !l.Spec.HasRate()) })
}

// Rear is the position of the hindmost of some lanes that has steps left, or
// else of the foremost.
func (s Snapshot) Rear(lanes []int) float64 {
	hindmost, foremost := math.Inf(1), 0.0
	for _, i := range lanes {
		l := &s.Lanes[i]
		foremost = max(foremost, l.At(s.Clock))
		if !l.Done() {
			hindmost = min(hindmost, l.At(s.Clock))
		}
	}
	return min(hindmost, foremost)
}

// Progress is the share of the budget that the slowest lane has used.
func (s Snapshot) Progress() float64 {
	share := 1.0
	for _, i := range s.Racing() {
		if l := &s.Lanes[i]; !l.Done() {
			share = min(share, l.At(s.Spec.Budget.Clock)/s.Spec.Budget.Amount)
		}
	}
	return share
}

// Span estimates where on its clock the race will end.
func (s Snapshot) Span() (span float64) {
	for _, i := range s.Racing() {
		span = max(span, s.Lanes[i].Span(s.Clock))
	}
	return span
}

// Extended returns the race with a larger budget on the same clock. Schedules
// go on as if they had been planned for it.
func (s Snapshot) Extended(b problem.Budget) (Snapshot, error) {
	if err := b.Check(); err != nil {
		return s, err
	}
	if b.Clock != s.Spec.Budget.Clock || b.Amount < s.Spec.Budget.Amount {
		return s, problem.SpecErrorf("this race has a budget of --%s %g: it can only be given a larger one", s.Spec.Budget.Clock, s.Spec.Budget.Amount)
	}
	if b == s.Spec.Budget {
		return s, nil
	}
	setup := *s.Setup
	setup.Spec.Budget, setup.Given.Budget = b, b
	s.Setup, s.Lanes, s.Paused = &setup, slices.Clone(s.Lanes), false
	for i := range s.Lanes {
		s.Lanes[i].Extend(&setup)
	}
	return s, nil
}
