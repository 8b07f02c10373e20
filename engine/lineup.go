package engine

import (
	"slices"

	"descent/engine/problem"
	"descent/engine/train"
)

// lanesOnAtFirst is how many of a problem's default lanes start switched on.
const lanesOnAtFirst = 3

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
	s, err := LineupOf(p, specs...)
	if len(p.Spec.Lanes) == 0 {
		for i := range s.Lanes {
			s.Lanes[i].On = i < lanesOnAtFirst
		}
	}
	return s, err
}

// LineupOf returns a race of the given lanes at step 0.
func LineupOf(p *problem.Problem, specs ...problem.LaneSpec) (Snapshot, error) {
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
	for _, spec := range specs {
		s.Lanes = append(s.Lanes, train.NewLane(p, spec))
	}
	return s, nil
}
