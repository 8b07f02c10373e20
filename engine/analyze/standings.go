package analyze

import (
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// Standings say what each lane needed to reach one loss.
type Standings struct {
	Loss    float64
	Reached map[int]history.Point // by lane: the first result at or below Loss
}

// StandingsOf sets the lanes that are on against the worst of their final training
// losses. Those that diverged or made no progress are left out, and so are those
// no better than guessing, if any is. With a budget in steps it looks at every
// measurement, and else at the ends of epochs.
func StandingsOf(lanes []train.Lane) Standings {
	st := Standings{Reached: map[int]history.Point{}}
	contenders, bar := map[int]history.Series{}, math.Inf(1)
	for _, l := range lanes {
		if l.On && l.Curve.Last().TrainLoss < l.Setup.Baseline {
			bar = l.Setup.Baseline
		}
	}
	for i, l := range lanes {
		if final := l.Curve.Last().TrainLoss; l.On && !l.Diverged && final < min(bar, l.Curve[0].TrainLoss) {
			if contenders[i], st.Loss = l.Results(), max(st.Loss, final); l.Budget().Clock == problem.Steps {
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
func (st Standings) Leads(lane int, clock problem.Clock) bool {
	own, ok := st.Reached[lane]
	for _, other := range st.Reached {
		ok = ok && clock.Of(own) <= clock.Of(other)
	}
	return ok
}
