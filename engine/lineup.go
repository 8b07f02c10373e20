package engine

import (
	"slices"

	"descent/engine/problem"
	"descent/engine/train"
)

// LanesOnAtFirst is how many of a problem's default lanes start switched on.
const LanesOnAtFirst = 3

// Lineup returns the race that a problem's spec describes, at step 0.
func Lineup(p *problem.Problem) (Snapshot, error) {
	texts := p.Spec.Lanes
	if len(texts) == 0 {
		texts = p.DefaultLanes()
	}
	var specs []problem.LaneSpec
	for _, text := range texts {
		spec, err := problem.ParseLane(text)
		if err != nil {
			return Snapshot{}, err
		}
		specs = append(specs, spec)
	}
	if len(p.Spec.Lanes) == 0 {
		return lineUp(p, specs, LanesOnAtFirst)
	}
	return LineupOf(p, specs...)
}

// LineupOf returns a race of the given lanes at step 0.
func LineupOf(p *problem.Problem, specs ...problem.LaneSpec) (Snapshot, error) {
	return lineUp(p, specs, len(specs))
}

func lineUp(p *problem.Problem, specs []problem.LaneSpec, on int) (Snapshot, error) {
	specs = slices.Clone(specs)
	for i, spec := range specs {
		filled, err := p.Fill(spec)
		if err != nil {
			return Snapshot{}, err
		}
		specs[i] = filled
	}
	p.NameLanes(specs)
	s := Snapshot{Setup: &p.Setup, Clock: p.Spec.Budget.Clock}
	for i, spec := range specs {
		l := newLane(p, spec)
		l.On = i < on
		l.TakeSettings(&l)
		s.Lanes = append(s.Lanes, l)
	}
	return s, s.checkMemory()
}

// newLane returns a lane at step 0 on each of the problem's seeds.
func newLane(p *problem.Problem, spec problem.LaneSpec) train.Lane {
	l := train.NewLane(p, spec)
	for k := 1; k < p.Spec.SeedCount(); k++ {
		l.Repeats = append(l.Repeats, train.NewLane(p.OnSeed(k), spec))
	}
	l.TakeSettings(&l)
	return l
}

// Restarted returns a new race of the same lanes at step 0, with their present rates and
// batch sizes. It is on p, which may differ from the race's own problem in its start values.
func (s Snapshot) Restarted(p *problem.Problem) Snapshot {
	p = p.WithBudget(s.Spec.Budget)
	fresh := Snapshot{Setup: &p.Setup, Clock: s.Clock, Paused: s.Paused, Speed: s.Speed}
	for _, old := range s.Lanes {
		l := newLane(p, old.Current())
		rateEdited := old.Spec.HasRate() && l.Spec.Rate() != old.Spec.Rate()
		l.On, l.AutoRate = old.On, old.AutoRate && !rateEdited
		l.TakeSettings(&l)
		fresh.Lanes = append(fresh.Lanes, l)
	}
	return fresh
}
