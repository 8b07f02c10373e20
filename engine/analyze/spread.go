package analyze

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Sample is one figure of a lane, once for each seed. It is +Inf for a seed that
// diverged or never got there, so that such a seed counts as the worst.
type Sample []float64

// SampleOf takes a figure from each of a lane's seeds.
func SampleOf(l *train.Lane, figure func(run *train.Lane) float64) Sample {
	sample := make(Sample, 1+len(l.Repeats))
	for seed, run := range l.Seeds() {
		sample[seed] = math.Inf(1)
		if !run.Diverged {
			sample[seed] = figure(run)
		}
	}
	return sample
}

// Latest takes a figure from each seed's latest measurement.
func Latest(l *train.Lane, figure func(history.Point) float64) Sample {
	return SampleOf(l, func(run *train.Lane) float64 { return figure(run.Curve.Last()) })
}

// SampleAt takes a figure from each seed's curve at a place on a clock, going in a straight
// line between its measurements. It reports whether all have come that far, or diverged before.
func SampleAt(l *train.Lane, clock problem.Clock, at float64, figure func(history.Point) float64) (Sample, bool) {
	sample := make(Sample, 1+len(l.Repeats))
	for seed, run := range l.Seeds() {
		curve := run.Curve
		i := sort.Search(len(curve), func(i int) bool { return clock.Of(curve[i]) >= at })
		switch {
		case run.Diverged && i >= len(curve)-1 && at > 0:
			sample[seed] = math.Inf(1)
		case i == len(curve):
			return nil, false
		case i == 0 || clock.Of(curve[i]) == at:
			sample[seed] = figure(curve[i])
		default:
			before, after := curve[i-1], curve[i]
			along := (at - clock.Of(before)) / (clock.Of(after) - clock.Of(before))
			sample[seed] = figure(before) + along*(figure(after)-figure(before))
		}
	}
	return sample, true
}

// Median is the middle value, or the mean of the middle two. It is NaN if any value is.
func (s Sample) Median() float64 {
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	if math.IsNaN(sorted[0]) {
		return math.NaN()
	}
	return sorted[(len(s)-1)/2]/2 + sorted[len(s)/2]/2
}

func (s Sample) finite() Sample {
	return slices.DeleteFunc(slices.Clone(s), func(x float64) bool { return math.IsInf(x, 0) || math.IsNaN(x) })
}

// Complete reports whether every seed has a value.
func (s Sample) Complete() bool { return len(s.finite()) == len(s) }

// Range is the lowest and the highest value that a seed has, or NaN if none has one.
func (s Sample) Range() (low, high float64) {
	values := s.finite()
	if len(values) == 0 {
		return math.NaN(), math.NaN()
	}
	return slices.Min(values), slices.Max(values)
}

// Spread is the standard deviation of the values that seeds have, or NaN for fewer than two.
func (s Sample) Spread() float64 {
	values := s.finite()
	switch {
	case len(values) < 2:
		return math.NaN()
	case slices.Min(values) == slices.Max(values):
		return 0
	}
	return stat.StdDev(values, nil)
}

// chanceOfGap is the two-sided p-value of Welch's t-test, for complete samples of one size.
func chanceOfGap(a, b Sample) float64 {
	const rounding = 1e-12
	n := float64(len(a))
	meanA, varianceA := stat.MeanVariance(a, nil)
	meanB, varianceB := stat.MeanVariance(b, nil)
	gap, variance := math.Abs(meanA-meanB), varianceA+varianceB
	switch {
	case gap <= rounding*math.Abs(meanA):
		return 1
	case variance == 0:
		return 0
	}
	shareA, shareB := varianceA/variance, varianceB/variance
	freedom := (n - 1) / (shareA*shareA + shareB*shareB)
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(gap/math.Sqrt(variance/n))
}
