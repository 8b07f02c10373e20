package analyze

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"descent/engine/history"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

// A probe tries rates for one lane in short trials on training rows. No lane's
// trials may take more rows than another's.
type probe struct {
	*problem.Problem
	ctx    context.Context
	spec   problem.LaneSpec
	scores map[int]float64 // by rung
}

const (
	probeLooks  = 10   // times that a trial's loss is taken
	probeJudges = 2048 // rows that it is taken over
)

// ChooseRate returns a rate that suits s, with room to spare below divergence.
func ChooseRate(ctx context.Context, p *problem.Problem, s problem.LaneSpec) float64 {
	effort := min(1<<17, max(1<<12, 1<<30/p.Parameters)) // rows in a trial
	// Small batches get many steps from few passes, and a full one needs many.
	size, passes := effort/3, 30
	if s.Batch > effort/20 || s.Batch >= p.TrainRows {
		size, passes = effort/20, 200
	}
	rows, judges := p.Train.Rows, p.Sample(probeJudges)
	if len(rows) > size {
		// Half the judges are rows that the trial never sees. On those that it has
		// learnt by heart, any rate looks safe.
		half := min(size, probeJudges/2)
		drawn := p.Sample(size + half)
		rows, judges = drawn[:size], slices.Concat(drawn[:half], drawn[len(drawn)-half:])
		if s.Batch < size {
			rows = slices.Concat(rows, longestRows(p))
		}
	}
	t := probe{Problem: p.On(rows, problem.Subset{Rows: judges}), ctx: ctx, spec: s, scores: map[int]float64{}}
	t.Spec.Budget, t.spec.Schedule, t.spec.Stop = problem.ForEpochs(float64(min(passes, effort/min(size, len(rows))))), optim.Constant, 0
	rung := t.bestRung(s.Batch < p.TrainRows)

	// A summed gradient grows with the batch, which the sample may have cut short.
	if p.SumsRows() && !s.Optimizer.Adaptive && s.Batch > len(rows) {
		rung = RungOf(Rung(rung) * float64(len(rows)) / float64(min(s.Batch, len(p.Train.Rows))))
	}
	return Rung(rung)
}

// longestRows are those of largest norm. They are what throws a small batch off,
// and a sample would miss them.
func longestRows(p *problem.Problem) (longest []int32) {
	const count = 8
	norms := make([]float64, slices.Max(p.Train.Rows)+1)
	for _, row := range p.Train.Rows {
		if norms[row] = p.Backend.SquaredNorm(row); len(longest) < count || norms[row] > norms[longest[count-1]] {
			longest = append(longest, row)
			slices.SortStableFunc(longest, func(a, b int32) int { return cmp.Compare(norms[b], norms[a]) })
			longest = longest[:min(count, len(longest))]
		}
	}
	return longest
}

func (t *probe) bestRung(noisy bool) int {
	top := RungOf(cmp.Or(t.spec.Optimizer.HighestRate, 10))
	helps := func(rung int) bool { return t.score(rung) < t.Start.TestLoss }
	// Come down by decades until four have helped, then look round the best.
	best, helpful := 0, 0
	for rung := top; rung > -450 && helpful < 4 && t.ctx.Err() == nil; rung -= 3 {
		if score := t.score(rung); helpful == 0 && math.Abs(score-t.Start.TestLoss) <= 1e-9*score && !math.IsInf(score, 0) {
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
	t.spec = t.spec.WithRate(Rung(rung))
	lane, r, score := train.NewLane(t.Problem, t.spec), train.NewRunner(t.ctx, t.Problem, t.spec, train.PerEpoch), 0.0
	for look := 1.0; look <= probeLooks && !lane.Diverged; look++ {
		r.Advance(&lane, lane.LimitAt(problem.ForEpochs(t.Spec.Budget.Amount*look/probeLooks)), time.Time{})
		score += r.Model().Score(t.Test).Loss / probeLooks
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
