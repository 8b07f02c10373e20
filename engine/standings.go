package engine

import (
	"math"
	"slices"

	"descent/engine/history"
)

// Standings say what each lane needed to reach one loss.
type Standings struct {
	Loss    float64
	Reached map[int]history.Point // by lane: the first result at or below Loss
}

// Standings sets the lanes that are on against the lowest training loss that
// all have reached, leaving out those that diverged or made no progress. With
// a budget in steps it looks at every measurement, and else at the ends of epochs.
func (s Snapshot) Standings() Standings {
	st := Standings{Reached: map[int]history.Point{}}
	contenders := map[int]history.Series{}
	for _, i := range s.Racing() {
		results, lowest := s.Lanes[i].Results(), math.Inf(1)
		if s.Budget.Clock == Steps {
			results = s.Lanes[i].Curve
		}
		for _, point := range results {
			lowest = min(lowest, point.TrainLoss)
		}
		if !s.Lanes[i].Diverged && lowest < results[0].TrainLoss {
			contenders[i], st.Loss = results, max(st.Loss, lowest)
		}
	}
	if st.Loss > 0 { // rounded up to three digits, so that the last decimals decide nothing
		unit := math.Pow(10, math.Floor(math.Log10(st.Loss))-2)
		st.Loss = max(st.Loss, math.Ceil(st.Loss/unit)*unit)
	}
	for i, results := range contenders {
		if at := slices.IndexFunc(results, func(p history.Point) bool { return p.TrainLoss <= st.Loss }); at >= 0 {
			st.Reached[i] = results[at]
		}
	}
	return st
}

// Leads reports whether no lane got there sooner on a clock.
func (st Standings) Leads(lane int, clock Clock) bool {
	own, ok := st.Reached[lane]
	for _, other := range st.Reached {
		ok = ok && clock.Of(own) <= clock.Of(other)
	}
	return ok
}
