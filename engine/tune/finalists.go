package tune

import (
	"cmp"
	"slices"
)

const (
	bestFinalists = 3 // by validation loss
	mostFinalists = bestFinalists + 2
	goodRate      = 0.01 // the excess within which a rate does about as well as its arm's best
)

// once is a trial of the grid as it is compared with others.
func once(t Trial) Finalist {
	t.Loss = t.steady
	return Finalist{Trial: t, Runs: 1}
}

func bySteadyLoss(a, b Trial) int { return cmp.Compare(a.steady, b.steady) }

// goodRates returns the unbroken range of an arm's trials round its best that did
// about as well, and whether the rate above them diverged. It is empty if all did.
func (st State) goodRates(arm int) (good []Trial, cliff bool) {
	row := st.Row(arm)
	if !slices.ContainsFunc(row, func(t Trial) bool { return !t.Diverged }) {
		return nil, false
	}
	best := slices.MinFunc(row, bySteadyLoss)
	at := slices.IndexFunc(row, func(t Trial) bool { return t.Rung == best.Rung })
	inLine := func(i int) bool { return i >= 0 && i < len(row) && row[i].Rung-best.Rung == i-at }
	isGood := func(i int) bool {
		return inLine(i) && (st.Excess(row[i].steady, best.steady) <= goodRate || st.contends(once(row[i]), once(best)))
	}
	from, to := at, at
	for isGood(from - 1) {
		from--
	}
	for isGood(to + 1) {
		to++
	}
	return row[from : to+1], inLine(to+1) && row[to+1].Diverged
}

// GoodRates returns the range of rates that did about as well as a finalist's.
func (st State) GoodRates(f Finalist) (low, high float64) {
	low, high = f.Spec.Rate(), f.Spec.Rate()
	if good, _ := st.goodRates(f.Arm); len(good) > 0 {
		low, high = min(low, good[0].Spec.Rate()), max(high, good[len(good)-1].Spec.Rate())
	}
	return low, high
}

// OnTheEdge reports whether the next rate above a finalist's diverged.
func (st State) OnTheEdge(f Finalist) bool {
	return slices.ContainsFunc(st.Row(f.Arm), func(t Trial) bool { return t.Rung == f.Rung+1 && t.Diverged })
}

// champions has a trial for each arm, best first. It comes from inside the arm's
// range of good rates, so that it is still good on other rows or with other seeds.
func (st State) champions() (champions []Trial) {
	for arm := range st.Arms {
		inside, cliff := st.goodRates(arm)
		switch n := len(inside); {
		case n == 0:
			continue
		case n > 2:
			inside = inside[1 : n-1]
		case n == 2 && cliff:
			inside = inside[:1]
		}
		best := slices.MinFunc(inside, bySteadyLoss)
		level := slices.DeleteFunc(inside, func(t Trial) bool { return st.Excess(t.steady, best.steady) > alwaysTied })
		champions = append(champions, level[(len(level)-1)/2])
	}
	slices.SortStableFunc(champions, bySteadyLoss)
	return champions
}

// finalists picks from the grid. The very best validation losses are often a noisy
// setting's luck, so of their ties the one that trained furthest goes on too, and so
// does the one with the largest batch.
func (st State) finalists() (chosen []Trial) {
	champions := st.champions()
	if len(champions) == 0 {
		return nil
	}
	add := func(t Trial) {
		if !slices.ContainsFunc(chosen, func(c Trial) bool { return c.Arm == t.Arm && c.Rung == t.Rung }) {
			chosen = append(chosen, t)
		}
	}
	for _, t := range champions[:min(bestFinalists, len(champions))] {
		add(t)
	}
	best := champions[0]
	ties := st.contenders(champions)
	add(slices.MinFunc(ties, byTrainingLoss))
	add(slices.MaxFunc(ties, byBatch))
	if len(chosen) < bestFinalists { // a calmer rate, in case the best proves erratic
		for _, t := range st.Row(best.Arm) {
			if t.Rung == best.Rung-1 && !t.Diverged && st.contends(once(t), once(best)) {
				add(t)
			}
		}
	}
	return chosen
}

// contenders are the champions that contend with the first.
func (st State) contenders(champions []Trial) []Trial {
	return slices.DeleteFunc(slices.Clone(champions), func(t Trial) bool { return !st.contends(once(t), once(champions[0])) })
}

func byTrainingLoss(a, b Trial) int { return cmp.Compare(a.End.TrainLoss, b.End.TrainLoss) }

func byBatch(a, b Trial) int { return cmp.Compare(a.Spec.Batch, b.Spec.Batch) }

// LargestBatch returns the setting with the largest batch that does as well as the
// best of a ranking. A finalist must have shown that on its seeds.
func (st State) LargestBatch(ranking []Finalist) Finalist {
	largest := ranking[0]
	lowest := slices.MinFunc(ranking, byMerit)
	consider := func(f Finalist) {
		if f.Spec.Batch > largest.Spec.Batch {
			largest = f
		}
	}
	for _, f := range ranking {
		if st.contends(f, lowest) {
			consider(f)
		}
	}
	for _, t := range st.contenders(st.champions()) {
		rerun := slices.ContainsFunc(st.Reruns, func(r Trial) bool { return r.Arm == t.Arm })
		if !rerun && st.contends(once(t), lowest) {
			consider(Finalist{Trial: t, Runs: 1})
		}
	}
	return largest
}
