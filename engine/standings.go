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

// Standings sets the lanes that are on against the worst of their final training
// losses. Those that diverged or made no progress are left out, and so are those
// no better than guessing, if any is. With a budget in steps it looks at every
// measurement, and else at the ends of epochs.
func (s Snapshot) Standings() Standings {
	st := Standings{Reached: map[int]history.Point{}}
	contenders, bar := map[int]history.Series{}, math.Inf(1)
	for _, i := range s.Racing() {
		if s.Lanes[i].Curve.Last().TrainLoss < s.Baseline {
			bar = s.Baseline
		}
	}
	for _, i := range s.Racing() {
		l := &s.Lanes[i]
		if final := l.Curve.Last().TrainLoss; !l.Diverged && final < min(bar, l.Curve[0].TrainLoss) {
			if contenders[i], st.Loss = l.Results(), max(st.Loss, final); s.Budget.Clock == Steps {
				contenders[i] = l.Curve
			}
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
