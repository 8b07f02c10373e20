package analyze

import (
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// Standings say what each lane needed to reach one training loss, the bar.
type Standings struct {
	Loss    float64
	Reached map[int]history.Point // by lane: the first result at or below Loss
}

// goodShare is how far above the lowest loss a good lane may end, as a share of
// the way from there to guessing.
const goodShare = 0.05

// Two runs of one lane can differ in compute time by about this much.
const (
	timingShare   = 0.25
	timingSeconds = 50e-6
)

// StandingsOf sets the lanes that are on against a bar. Of the losses at which
// the good lanes ended, it is the one that tells the most pairs of lanes apart, and
// else the highest. Nothing is reached if under two lanes race, or none made progress.
//
// With a budget in steps it looks at every measurement, and else at the ends of epochs.
func StandingsOf(lanes []train.Lane) Standings {
	racing, results := 0, map[int]history.Series{}
	var setup *problem.Setup
	for i, l := range lanes {
		if !l.On {
			continue
		}
		racing, setup = racing+1, l.Setup
		switch {
		case l.Diverged:
		case l.Budget().Clock == problem.Steps:
			results[i] = l.Curve
		default:
			results[i] = l.Results()
		}
	}
	var best Standings
	if racing < 2 {
		return best
	}
	fewestTies := math.MaxInt
	for _, bar := range bars(setup, results) {
		st := standingsAt(bar, results)
		if ties := st.ties(racing); ties < fewestTies {
			best, fewestTies = st, ties
		}
	}
	return best
}

// bars are the losses that standings might be set at, highest first.
func bars(setup *problem.Setup, results map[int]history.Series) []float64 {
	var finals []float64
	var unlearnt float64
	for _, series := range results {
		unlearnt = series[0].TrainLoss
		if final := series.Last().TrainLoss; final < unlearnt {
			finals = append(finals, final)
		}
	}
	if finals == nil {
		return nil
	}
	slices.Sort(finals)
	lowest := finals[0]
	if !setup.IsSurface() && lowest < setup.Baseline {
		unlearnt = min(unlearnt, setup.Baseline)
	}
	slack := goodShare * (unlearnt - lowest)
	// The lowest loss is no bar, as only its own lane can be expected there.
	good := slices.DeleteFunc(finals[1:], func(final float64) bool { return final > lowest+slack })
	if len(good) == 0 {
		good = append(good, lowest+slack)
	}
	for i, final := range good {
		good[i] = roundedUp(final, setup.Floor, slack)
	}
	slices.Reverse(good)
	return slices.Compact(good)
}

// roundedUp keeps three digits of a loss's height above the floor, so that the last
// decimals decide nothing, or more where the lanes' whole slack would be lost in those.
func roundedUp(loss, floor, slack float64) float64 {
	const rounding = 1e-6
	height := math.Abs(loss - floor)
	if math.IsNaN(floor) {
		height = math.Abs(loss)
	}
	height = min(max(height, rounding*math.Abs(loss)), 10*slack)
	unit := math.Pow(10, math.Floor(math.Log10(height))-2)
	if rounded := math.Ceil(loss/unit) * unit; rounded > loss && !math.IsInf(rounded, 0) {
		return rounded
	}
	return loss
}

func standingsAt(bar float64, results map[int]history.Series) Standings {
	st := Standings{Loss: bar, Reached: map[int]history.Point{}}
	for lane, series := range results {
		if at := slices.IndexFunc(series, func(p history.Point) bool { return p.TrainLoss <= bar }); at >= 0 {
			st.Reached[lane] = series[at]
		}
	}
	return st
}

// ties counts the pairs of lanes that arrived in the same epoch, or both never did.
func (st Standings) ties(racing int) int {
	never := racing - len(st.Reached)
	ties := never * (never - 1) / 2
	arrivals := map[float64]int{}
	for _, point := range st.Reached {
		ties += arrivals[point.Epoch]
		arrivals[point.Epoch]++
	}
	return ties
}

// Leads reports whether a lane got there first on a clock. Lanes that are level in
// epochs or steps share the lead, unless all are. In compute time a lane must be
// ahead of every other by more than the noise of timing.
func (st Standings) Leads(lane int, clock problem.Clock) bool {
	point, reached := st.Reached[lane]
	own, ahead := clock.Of(point), len(st.Reached) == 1
	if clock == problem.Time {
		own += timingShare*own + timingSeconds
	}
	for other, point := range st.Reached {
		if other != lane && clock.Of(point) < own {
			return false
		}
		ahead = ahead || clock.Of(point) > own
	}
	return reached && ahead
}
