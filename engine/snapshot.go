package engine

import (
	"math"
	"slices"

	"descent/engine/dataset"
)

// A Snapshot is a race at one moment. It never changes, and a race can be
// started from any of them.
type Snapshot struct {
	*Setup
	Lanes   []Lane
	Budget  Budget
	Clock   Clock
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

// Lineup returns the problem's race at step 0.
func (p *Problem) Lineup() (Snapshot, error) {
	texts := p.Spec.Lanes
	if len(texts) == 0 {
		texts = p.ownLanes()
	}
	specs := make([]LaneSpec, len(texts))
	for i, text := range texts {
		var err error
		if specs[i], err = ParseLane(text); err != nil {
			return Snapshot{}, err
		}
	}
	s, err := p.LineupOf(specs...)
	if len(p.Spec.Lanes) == 0 {
		for i := range s.Lanes {
			s.Lanes[i].On = i < 3
		}
	}
	return s, err
}

// LineupOf returns a race of the given lanes at step 0.
func (p *Problem) LineupOf(specs ...LaneSpec) (s Snapshot, err error) {
	specs = slices.Clone(specs)
	for i := range specs {
		if specs[i], err = p.fill(specs[i]); err != nil {
			return s, err
		}
	}
	p.nameLanes(specs)
	s = Snapshot{Setup: &p.Setup, Budget: p.Spec.Budget, Clock: p.Spec.Budget.Clock}
	for _, spec := range specs {
		s.Lanes = append(s.Lanes, p.newLane(spec))
	}
	return s, nil
}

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
	return !slices.ContainsFunc(s.Lanes, func(l Lane) bool { return l.On && (!l.Done() || !l.Spec.HasRate()) })
}

// Rear is the position of the hindmost of some lanes that has steps left, or
// else of the foremost.
func (s Snapshot) Rear(lanes []int) float64 {
	hindmost, foremost := math.Inf(1), 0.0
	for _, i := range lanes {
		l := &s.Lanes[i]
		if foremost = max(foremost, l.At(s.Clock)); !l.Done() {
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
			share = min(share, l.At(s.Budget.Clock)/s.Budget.Amount)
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
func (s Snapshot) Extended(b Budget) (Snapshot, error) {
	if err := b.check(); err != nil {
		return s, err
	}
	if b.Clock != s.Budget.Clock || b.Amount < s.Budget.Amount {
		return s, specErrorf("this race has a budget of --%s %g: it can only be given a larger one", s.Budget.Clock, s.Budget.Amount)
	}
	if b == s.Budget {
		return s, nil
	}
	setup := *s.Setup
	setup.Spec.Budget, setup.Given.Budget = b, b
	s.Setup, s.Budget, s.Lanes, s.Paused = &setup, b, slices.Clone(s.Lanes), false
	for i := range s.Lanes {
		l := &s.Lanes[i]
		ahead := slices.DeleteFunc(slices.Clone(l.Edits), func(e Edit) bool { return e.Step <= l.Now.Step })
		l.Budget = b
		l.edit(func(*Edit) {})
		for _, e := range ahead {
			e.Span = b.Amount
			l.Edits = append(l.Edits, e)
		}
	}
	return s, nil
}

// Classifies reports whether errors are shares of wrong classes, not an RMSE.
func (p *Setup) Classifies() bool { return p.Task == dataset.Classification }
