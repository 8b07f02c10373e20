package tune

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	finalistsEach = 3     // by validation loss, and by training loss among its ties
	alwaysTied    = 0.002 // a share of the loss that no one would care about
	contending    = 0.05  // and the most that a tie may be behind and still win
)

// A Finalist is a setting with its losses averaged over its runs.
type Finalist struct {
	Trial
	Runs     int
	Spread   float64 // the standard deviation of Loss over seeds
	Failures int     // runs that diverged
	Tied     bool    // with the lowest loss
}

// ties reports whether f is within two standard errors of best. The error has a
// part from the seeds and a part from the few validation rows, fold against fold.
func (f Finalist) ties(best Finalist) bool {
	gap := f.Loss - best.Loss
	if f.Failures > best.Failures || f.Diverged {
		return false
	}
	variance := f.Spread*f.Spread/float64(f.Runs) + best.Spread*best.Spread/float64(best.Runs)
	if n := len(f.folds); n > 1 {
		variance += stat.Variance(floats.SubTo(make([]float64, n), f.folds, best.folds), nil) / float64(n)
	}
	return gap <= max(alwaysTied*best.Loss, 2*math.Sqrt(variance))
}

func (f Finalist) contends(best Finalist) bool {
	return f.ties(best) && f.Loss <= best.Loss*(1+contending)
}

func once(t Trial) Finalist { return Finalist{Trial: t, Runs: 1} }

func byTrainingLoss(a, b Trial) int { return cmp.Compare(a.End.TrainLoss, b.End.TrainLoss) }

// finalists picks from the grid. The very best validation losses are often a
// noisy setting's luck, so the ties that trained furthest go on too.
func (st State) finalists() (chosen []Trial) {
	trials := slices.DeleteFunc(slices.Clone(st.Trials), func(t Trial) bool { return !t.Done || t.Diverged })
	if len(trials) == 0 {
		return nil
	}
	take := func(order func(a, b Trial) int) {
		slices.SortStableFunc(trials, order)
		from := len(chosen)
		for _, t := range trials {
			again := slices.ContainsFunc(chosen, func(c Trial) bool { return c.Arm == t.Arm && c.Rung == t.Rung })
			if !again && len(chosen) < from+finalistsEach && !slices.ContainsFunc(chosen[from:], func(c Trial) bool { return c.Arm == t.Arm }) {
				chosen = append(chosen, t)
			}
		}
	}
	take(byLoss)
	trials = slices.DeleteFunc(trials, func(t Trial) bool { return !once(t).contends(once(chosen[0])) })
	take(byTrainingLoss)
	return chosen
}

func average(runs []Trial) Finalist {
	f := Finalist{Trial: runs[0], Runs: len(runs)}
	runs = slices.DeleteFunc(slices.Clone(runs), func(t Trial) bool { return t.Diverged })
	if f.Failures = f.Runs - len(runs); len(runs) == 0 {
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
	if f.Loss = stat.Mean(losses, nil); len(losses) > 1 {
		f.Spread = stat.StdDev(losses, nil)
	}
	return f
}

// Ranking returns the finalists, winner first; none if everything diverged.
// Until all their reruns are done, they are judged on their one trial.
//
// Of settings that tie, the one that trained furthest wins, and of those that
// trained as far, the one with the fewest steps.
func (st State) Ranking() (ranking []Finalist) {
	if len(st.Reruns) > 0 && !slices.ContainsFunc(st.Reruns, func(t Trial) bool { return !t.Done }) {
		for runs := range slices.Chunk(st.Reruns, Seeds) {
			if f := average(runs); f.Failures < f.Runs {
				ranking = append(ranking, f)
			}
		}
	} else {
		for _, t := range st.finalists() {
			ranking = append(ranking, once(t))
		}
	}
	if len(ranking) == 0 {
		return nil
	}
	slices.SortStableFunc(ranking, func(a, b Finalist) int { return cmp.Or(a.Failures-b.Failures, byLoss(a.Trial, b.Trial)) })
	furthest := math.Inf(1)
	for i := range ranking {
		f := &ranking[i]
		if f.Tied = f.ties(ranking[0]); f.contends(ranking[0]) {
			furthest = min(furthest, f.End.TrainLoss)
		}
	}
	winner := -1
	for i, f := range ranking {
		wins := f.contends(ranking[0]) && f.End.TrainLoss <= furthest*(1+alwaysTied) && (winner < 0 || f.End.Step < ranking[winner].End.Step)
		if st.Final != nil {
			wins = f.Arm == st.Final.Arm && f.Rung == st.Final.Rung
		}
		if wins {
			winner = i
		}
	}
	winner = max(0, winner)
	return slices.Concat(ranking[winner:winner+1], ranking[:winner], ranking[winner+1:])
}

// GoodRates returns the unbroken range of rates round f's that did about as well.
func (st State) GoodRates(f Finalist) (low, high float64) {
	row := st.Row(f.Arm)
	at := slices.IndexFunc(row, func(t Trial) bool { return t.Rung == f.Rung })
	good := func(i int) bool {
		return i >= 0 && i < len(row) && row[i].Rung-row[at].Rung == i-at &&
			(row[i].Loss <= max(f.Loss, row[at].Loss)*1.01 || once(row[i]).contends(once(row[at])))
	}
	from, to := at, at
	for good(from - 1) {
		from--
	}
	for good(to + 1) {
		to++
	}
	return row[from].Spec.Rate(), row[to].Spec.Rate()
}
