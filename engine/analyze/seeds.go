package analyze

import (
	"maps"
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Rank says how a lane stands against the best, given how much seeds differ.
type Rank int

// The ranks.
const (
	Behind Rank = iota // by more than noise, or some of its seeds failed
	Level              // the best and this lane are within noise of each other, or it is the best of such lanes
	Ahead              // of every other lane, by more than noise
)

// falseAlarms is the chance that any two lanes of a race are told apart although none differ.
const falseAlarms = 0.05

// A Comparison is one figure of several lanes, for which lower is better.
type Comparison struct {
	Samples map[int]Sample // by lane
	Ranks   map[int]Rank
}

// compare sets each lane against the one with the lowest median among those whose
// seeds all have a value. AtLeast gives what a lane's missing values are known to exceed.
func compare(samples map[int]Sample, atLeast func(lane int) Sample) Comparison {
	c := Comparison{Samples: samples, Ranks: map[int]Rank{}}
	best := -1
	for _, lane := range slices.Sorted(maps.Keys(samples)) {
		if samples[lane].Complete() && (best < 0 || samples[lane].Median() < samples[best].Median()) {
			best = lane
		}
	}
	if best < 0 {
		return c
	}
	// The best lane is picked after the fact, so any pair might have been the one compared.
	pairs := float64(len(samples) * (len(samples) - 1) / 2)
	c.Ranks[best] = Ahead
	for lane, sample := range samples {
		if !sample.Complete() {
			sample = atLeast(lane)
		}
		if lane == best || sample == nil {
			continue
		}
		if sample.Median() < samples[best].Median() || chanceOfGap(samples[best], sample) >= falseAlarms/pairs {
			c.Ranks[lane], c.Ranks[best] = Level, Level
		}
	}
	return c
}

// CompareLatest compares the lanes that are on by a figure of their latest measurements.
// A lane that diverged on any seed is behind.
func CompareLatest(lanes []train.Lane, figure func(history.Point) float64) Comparison {
	samples := map[int]Sample{}
	for i := range lanes {
		if lanes[i].On {
			samples[i] = Latest(&lanes[i], figure)
		}
	}
	return compare(samples, func(int) Sample { return nil })
}

// SeededBar is the training loss for the standings of a race on several seeds, if it has standings.
// It is set by each lane's worst seed that didn't diverge, so that a good lane gets there on all.
func SeededBar(lanes []train.Lane) (loss float64, ok bool) {
	worst := slices.Clone(lanes)
	for i := range lanes {
		for _, run := range lanes[i].Seeds() {
			if !run.Diverged && (worst[i].Diverged || run.Curve.Last().TrainLoss > worst[i].Curve.Last().TrainLoss) {
				worst[i] = *run
			}
		}
		worst[i].Repeats = nil
	}
	st := StandingsOf(worst)
	return st.Loss, len(st.Reached) > 0
}

// CompareArrivals compares the lanes that are on by what they needed, on a clock, to reach a training loss.
func CompareArrivals(lanes []train.Lane, bar float64, clock problem.Clock) Comparison {
	samples := map[int]Sample{}
	for i := range lanes {
		if lanes[i].On {
			samples[i] = SampleOf(&lanes[i], func(run *train.Lane) float64 { return arrival(run, bar, clock) })
		}
	}
	c := compare(samples, func(lane int) Sample {
		if lanes[lane].DivergedSeeds() > 0 || math.IsInf(samples[lane].Median(), 1) {
			return nil
		}
		return SampleOf(&lanes[lane], func(run *train.Lane) float64 { return min(arrival(run, bar, clock), run.At(clock)) })
	})
	if clock == problem.Time {
		c.allowForTiming()
	}
	return c
}

func arrival(run *train.Lane, bar float64, clock problem.Clock) float64 {
	series := run.Epochs
	if run.Budget().Clock == problem.Steps {
		series = run.Curve
	}
	if i := slices.IndexFunc(series, func(p history.Point) bool { return p.TrainLoss <= bar }); i >= 0 {
		return clock.Of(series[i])
	}
	if last := run.Curve.Last(); last.TrainLoss <= bar {
		return clock.Of(last)
	}
	return math.Inf(1)
}

// allowForTiming counts lanes as level whose times differ by no more than two runs of one lane can.
// The seeds don't show all of that, as they ran in the same few moments.
func (c Comparison) allowForTiming() {
	best := -1
	for lane, rank := range c.Ranks {
		if rank != Behind && (best < 0 || c.Samples[lane].Median() < c.Samples[best].Median()) {
			best = lane
		}
	}
	if best < 0 {
		return
	}
	within := c.Samples[best].Median()*(1+timingShare) + timingSeconds
	for lane, sample := range c.Samples {
		if lane != best && sample.Complete() && sample.Median() <= within {
			c.Ranks[lane], c.Ranks[best] = Level, Level
		}
	}
}
