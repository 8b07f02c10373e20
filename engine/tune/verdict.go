package tune

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Sizes of a [State.Excess].
const (
	alwaysTied = 0.002 // that no one would care about
	closeCall  = 0.005 // within which the luck of the validation rows counts for less than training
	contending = 0.05  // the most that a tie may be behind and still win
	wide       = 0.02  // the least that an erratic setting's seeds spread
)

// erraticFactor is how many times the usual spread of seeds is all over the place.
const erraticFactor = 3

// A Finalist is a setting with its losses averaged over its runs.
type Finalist struct {
	Trial
	Runs     int
	Spread   float64 // the standard deviation of Loss over seeds
	Failures int     // runs that diverged
	Erratic  bool    // its seeds differ far more than the other finalists' do
	Tied     bool    // with the lowest loss
}

// Excess is how far a loss is above the best, as a share of the best's height above
// the floor. With data that is 0. If a surface has none, the fall from its start serves.
func (st State) Excess(loss, best float64) float64 {
	const arrived, least = 1e-6, 1e-300 // nearer than that, no one minds the distance
	height := math.Abs(best - st.Floor)
	if math.IsNaN(height) {
		height = math.Abs(st.Unlearnt - best)
	}
	nearest := arrived * max(math.Abs(best), math.Abs(st.Unlearnt))
	return (loss - best) / max(height, nearest, least)
}

// ties reports whether f is within two standard errors of best. The error has a part
// from the few validation rows, fold against fold, and a part from the seeds. A wide
// spread there counts only as the other's, or any setting could tie by being unreliable enough.
func (st State) ties(f, best Finalist) bool {
	if f.Diverged || f.Failures > best.Failures || f.Erratic && !best.Erratic {
		return false
	}
	ofSeeds := func(own, other Finalist) float64 {
		if st.isErratic(own, other.Spread) {
			own.Spread = other.Spread
		}
		return own.Spread * own.Spread / float64(own.Runs)
	}
	variance := ofSeeds(f, best) + ofSeeds(best, f)
	if n := len(f.folds); n > 1 {
		variance += stat.Variance(floats.SubTo(make([]float64, n), f.folds, best.folds), nil) / float64(n)
	}
	return st.Excess(f.Loss, best.Loss) <= alwaysTied || f.Loss-best.Loss <= 2*math.Sqrt(variance)
}

func (st State) contends(f, best Finalist) bool {
	return st.ties(f, best) && st.Excess(f.Loss, best.Loss) <= contending
}

func average(runs []Trial) Finalist {
	f := Finalist{Trial: runs[0], Runs: len(runs)}
	runs = slices.DeleteFunc(slices.Clone(runs), func(t Trial) bool { return t.Diverged })
	f.Failures = f.Runs - len(runs)
	if len(runs) == 0 {
		return f
	}
	f.Trial = runs[0]
	f.End.TrainLoss, f.folds = 0, make([]float64, len(f.folds))
	var losses []float64
	for _, t := range runs {
		losses = append(losses, t.Loss)
		f.End.TrainLoss += t.End.TrainLoss / float64(len(runs))
		floats.AddScaled(f.folds, 1/float64(len(runs)), t.folds)
	}
	f.Loss = stat.Mean(losses, nil)
	if len(losses) > 1 {
		f.Spread = stat.StdDev(losses, nil)
	}
	return f
}

// isErratic reports whether a setting's seeds spread widely, and far more than is usual.
func (st State) isErratic(f Finalist, usualSpread float64) bool {
	return f.Spread > erraticFactor*usualSpread && st.Excess(f.Loss+f.Spread, f.Loss) > wide
}

// measured returns the finalists that didn't always diverge. Until all their
// reruns are done, they are judged on their one trial.
func (st State) measured() (finalists []Finalist) {
	if len(st.Reruns) == 0 || slices.ContainsFunc(st.Reruns, func(t Trial) bool { return !t.Done }) {
		for _, t := range st.finalists() {
			finalists = append(finalists, Finalist{Trial: t, Runs: 1})
		}
		return finalists
	}
	var spreads []float64
	for runs := range slices.Chunk(st.Reruns, st.Seeds()) {
		if f := average(runs); f.Failures < f.Runs {
			finalists, spreads = append(finalists, f), append(spreads, f.Spread)
		}
	}
	slices.Sort(spreads)
	for i, f := range finalists {
		finalists[i].Erratic = st.isErratic(f, spreads[(len(spreads)-1)/2])
	}
	return finalists
}

// byMerit puts first the settings that never diverged, and those by their loss. An
// erratic one is counted at the bad end of its spread.
func byMerit(a, b Finalist) int {
	expected := func(f Finalist) float64 {
		if f.Erratic {
			return f.Loss + f.Spread
		}
		return f.Loss
	}
	return cmp.Or(a.Failures-b.Failures, cmp.Compare(expected(a), expected(b)))
}

// Ranking returns the finalists, winner first; none if everything diverged.
func (st State) Ranking() []Finalist {
	ranking := st.measured()
	if len(ranking) == 0 {
		return nil
	}
	slices.SortStableFunc(ranking, byMerit)
	for i, f := range ranking {
		ranking[i].Tied = st.ties(f, ranking[0])
	}
	winner := st.winnerOf(ranking)
	at := slices.IndexFunc(ranking, func(f Finalist) bool { return f.Arm == winner.Arm && f.Rung == winner.Rung })
	return slices.Concat(ranking[at:at+1], ranking[:at], ranking[at+1:])
}

// endsOnFewRows reports whether an epoch over all the training rows would end on a
// batch far shorter than the rest. Its step is as long as theirs and much noisier,
// and the validation split, with other rows, may not have shown that.
func (st State) endsOnFewRows(f Finalist) bool {
	const farShorter = 8
	left := st.TrainRows % f.Spec.Batch
	return !st.SumsRows() && f.Spec.Batch < st.TrainRows && left > 0 && left*farShorter < f.Spec.Batch
}

// winnerOf picks from the settings that contend with the first. One that is neither
// next to divergence nor ends on few rows comes first, and then the lowest loss. A close
// call goes to the one that trained furthest, and of those that trained as far, to
// the fewest steps.
func (st State) winnerOf(ranking []Finalist) Trial {
	if st.Final != nil {
		return Trial{Arm: st.Final.Arm, Rung: st.Final.Rung}
	}
	var all, safe []Trial
	for _, f := range ranking {
		if !st.contends(f, ranking[0]) {
			continue
		}
		all = append(all, f.Trial)
		if !st.OnTheEdge(f) && !st.endsOnFewRows(f) {
			safe = append(safe, f.Trial)
		}
	}
	if len(safe) == 0 {
		safe = all
	}
	lowest := slices.MinFunc(safe, byLoss).Loss
	safe = slices.DeleteFunc(safe, func(t Trial) bool { return st.Excess(t.Loss, lowest) > closeCall })
	furthest := slices.MinFunc(safe, byTrainingLoss).End.TrainLoss
	safe = slices.DeleteFunc(safe, func(t Trial) bool { return st.Excess(t.End.TrainLoss, furthest) > alwaysTied })
	return slices.MinFunc(safe, func(a, b Trial) int { return a.End.Step - b.End.Step })
}
