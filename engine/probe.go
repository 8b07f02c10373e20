package engine

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"descent/engine/history"
	"descent/engine/optim"
)

// Rung n of the ladder of rates is …, 0.5, 1, 2, 5, 10, … with rung 0 at 1.
func Rung(n int) float64 {
	decade := int(math.Floor(float64(n) / 3))
	rate, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", []int{1, 2, 5}[n-3*decade], decade), 64)
	return rate
}

// RungOf is the rung nearest to a rate.
func RungOf(rate float64) int { return int(math.Round(3 * math.Log10(rate))) }

// A probe tries rates for one lane in short trials on training rows. No lane's
// trials may take more rows than another's.
type probe struct {
	*Problem
	stop   halt
	spec   LaneSpec
	scores map[int]float64 // by rung
}

const (
	probeLooks  = 10   // times that a trial's loss is taken
	probeJudges = 2048 // rows that it is taken over
)

// chooseRate returns a rate that suits s, with room to spare below divergence.
func (p *Problem) chooseRate(stop halt, s LaneSpec) float64 {
	effort := min(1<<17, max(1<<12, 1<<30/p.Parameters)) // rows in a trial
	// Small batches get many steps from few passes, and a full one needs many.
	size, passes := effort/3, 30
	if s.Batch > effort/20 || s.Batch >= p.TrainRows {
		size, passes = effort/20, 200
	}
	rows, judges := p.train.rows, p.sample(probeJudges)
	if len(rows) > size {
		// Half the judges are rows that the trial never sees. On those that it has
		// learnt by heart, any rate looks safe.
		half := min(size, probeJudges/2)
		drawn := p.sample(size + half)
		rows, judges = drawn[:size], slices.Concat(drawn[:half], drawn[len(drawn)-half:])
		if s.Batch < size {
			rows = slices.Concat(rows, p.longestRows())
		}
	}
	t := probe{Problem: p.on(rows, subset{rows: judges}), stop: stop, spec: s, scores: map[int]float64{}}
	t.Spec.Budget, t.spec.Schedule, t.spec.Stop = epochs(float64(min(passes, effort/min(size, len(rows))))), optim.Constant, 0
	rung := t.bestRung(s.Batch < p.TrainRows)

	// A summed gradient grows with the batch, which the sample may have cut short.
	if p.Spec.Reduction == "sum" && !s.Adaptive() && s.Batch > len(rows) {
		rung = RungOf(Rung(rung) * float64(len(rows)) / float64(min(s.Batch, len(p.train.rows))))
	}
	return Rung(rung)
}

// longestRows are those of largest norm. They are what throws a small batch off,
// and a sample would miss them.
func (p *Problem) longestRows() (longest []int32) {
	const count = 8
	norms := make([]float64, slices.Max(p.train.rows)+1)
	for _, row := range p.train.rows {
		if norms[row] = p.backend.squaredNorm(row); len(longest) < count || norms[row] > norms[longest[count-1]] {
			longest = append(longest, row)
			slices.SortStableFunc(longest, func(a, b int32) int { return cmp.Compare(norms[b], norms[a]) })
			longest = longest[:min(count, len(longest))]
		}
	}
	return longest
}

func (t *probe) bestRung(noisy bool) int {
	top := RungOf(10)
	if t.spec.Adaptive() && t.spec.Optimizer != &optim.Adadelta {
		top = RungOf(1)
	}
	helps := func(rung int) bool { return t.score(rung) < t.start.TestLoss }
	// Come down by decades until four have helped, then look round the best.
	best, helpful := 0, 0
	for rung := top; rung > -450 && helpful < 4 && !t.stop.closed(); rung -= 3 {
		if score := t.score(rung); helpful == 0 && math.Abs(score-t.start.TestLoss) <= 1e-9*score && !math.IsInf(score, 0) {
			return min(rung, RungOf(1e-3)) // nothing moves: the start is a minimum, or a plateau
		}
		if helps(rung) {
			if helpful++; helpful == 1 || t.score(rung) < t.score(best) {
				best = rung
			}
		}
	}
	for _, rung := range []int{best + 2, best + 1, best - 1, best - 2} {
		if rung <= top && t.score(rung) < t.score(best) {
			best = rung
		}
	}
	// A short trial flatters a high rate: its noise and its blow-ups show later.
	if noisy || !helps(best+1) {
		best--
	}
	return best
}

// score is half the mean loss along a trial, which rewards a quick and calm
// descent, and half its last. It is +Inf if the trial diverged or was erratic.
func (t *probe) score(rung int) float64 {
	if score, ok := t.scores[rung]; ok {
		return score
	}
	t.spec.Rate = Rung(rung)
	lane, r, score := t.newLane(t.spec), t.newRunner(t.stop, t.spec, PerEpoch), 0.0
	for look := 1.0; look <= probeLooks && !lane.Diverged; look++ {
		r.advance(&lane, lane.limitAt(epochs(t.Spec.Budget.Amount*look/probeLooks)), time.Time{})
		score += r.core.score(t.stop, present, t.test).Loss / probeLooks
	}
	if score = (score + lane.Curve.Last().TestLoss) / 2; lane.Diverged || math.IsNaN(score) || t.erratic(lane.Epochs) {
		score = math.Inf(1)
	}
	t.scores[rung] = score
	return score
}

// erratic reports whether an epoch ended worse than the start; or, for plain
// full-batch descent on a linear model, which need never climb, than the one before.
func (t *probe) erratic(ends history.Series) bool {
	steady := t.spec.Optimizer == &optim.GD && t.spec.Batch >= t.TrainRows && t.Spec.Model == "linear"
	for i, end := range ends[1:] {
		if end.TrainLoss > ends[0].TrainLoss || steady && end.TrainLoss > ends[i].TrainLoss*(1+1e-4) {
			return true
		}
	}
	return false
}
