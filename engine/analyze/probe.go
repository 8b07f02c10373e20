package analyze

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"descent/engine/problem"
	"descent/engine/train"
)

// A probe rehearses one lane at rates from the ladder.
type probe struct {
	rehearsal
	ctx   context.Context
	paths map[int][]float64 // by rung; nil where the trial diverged
}

const (
	lowestRung = -450 // below which a rate's square is lost
	idleRung   = -45  // below which a rate that still makes no difference never will
	usualRate  = 0.01
	extraRungs = 8 // about how far a slow lane is tried above its HighestRate

	// negligible is a difference in score that is no reason to look further, as a
	// share of the way from guessing to the best score.
	negligible = 0.005
)

// ChooseRate returns a rate that suits a filled lane, with room to spare below
// divergence. If ctx ends it returns at once, and the rate must be thrown away.
func ChooseRate(ctx context.Context, p *problem.Problem, s problem.LaneSpec) float64 {
	t := probe{rehearsal: rehearse(ctx, p, s), ctx: ctx, paths: map[int][]float64{}}
	t.search()
	t.confirmAlone()
	rung := t.safestGood(s.Batch < p.TrainRows || p.IsSurface())
	// Too high a rate never makes an adaptive rule blow up, so only the loss warns of it,
	// and a cut-down race may not. A close call goes to the lower rate.
	const closeCall = 0.05 // of the way from the best score to guessing
	if t.cutDown && s.Optimizer.Adaptive && t.score(rung-1)-t.score(rung) < closeCall*(t.unlearnt()-t.score(rung)) {
		rung--
	}
	if p.IsTypedFormula() {
		rung = t.settling(rung)
	}
	return Rung(RungOf(Rung(rung) * t.rateScale))
}

// settling steps down from a rate that is too high to settle in any of the minima, and owes
// its score to the basin that it bounced into. A limit far below is a corner's, and no guide.
func (t *probe) settling(rung int) int {
	const mostSteps = 2
	var limits []float64
	for _, minimum := range t.Minima {
		limits = append(limits, StableRate(&t.Setup, t.spec, t.curvature(minimum[:t.Parameters])))
	}
	for lower := rung; lower >= rung-mostSteps; lower-- {
		if t.paths[lower] != nil && slices.ContainsFunc(limits, func(limit float64) bool { return !(Rung(lower) > limit) }) {
			return lower
		}
	}
	return rung
}

func (t *probe) curvature(at []float64) float64 { return CurvatureAt(t.ctx, t.Problem, at).Steepest }

// topRung is where the search begins. A formula's bowl may be so shallow that the usual rates hardly move in it.
func (t *probe) topRung() int {
	const usualHighest = 10
	highest := cmp.Or(t.spec.Optimizer.HighestRate, usualHighest)
	if t.IsTypedFormula() && len(t.Minima) > 0 && !t.spec.Optimizer.Adaptive {
		steepest := max(t.curvature(t.Origin), t.curvature(t.Minima[0][:t.Parameters]))
		if steepest > 0 {
			highest = max(highest, 2/steepest)
		}
	}
	return RungOf(highest)
}

// search comes down the ladder until rates are too low, and then looks round the best.
func (t *probe) search() {
	top := t.topRung()
	width := train.StackWidth(t.Problem, t.spec)
	stride, count := 1, width
	if width == 1 { // each trial costs in full, so go by decades
		stride = RungsPerDecade
	}
	for next := top; t.ctx.Err() == nil && next > lowestRung && t.wantsLower(); next -= stride * count {
		t.try(next, count, -stride)
	}
	if t.ctx.Err() != nil {
		return
	}
	lowest, highest := t.tried()[0]-RungsPerDecade, top
	for tried := 0; t.ctx.Err() == nil && tried < len(t.paths); {
		tried = len(t.paths)
		best := t.best()
		if best > lowest {
			t.try(best-1, 1, -1)
		}
		if highest < top+extraRungs && t.wantsHigher(best, highest) {
			t.try(highest+stride, count, stride)
			highest += stride * count
		}
		if best < highest {
			t.try(best+1, 1, 1)
		}
	}
}

// wantsHigher reports whether the highest rates are the best and still making headway at
// the end, or none beats guessing. On a surface with no floor, that would always be so.
func (t *probe) wantsHigher(best, highest int) bool {
	path := t.paths[best]
	if path == nil || t.IsSurface() {
		return false
	}
	end := path[len(path)-1]
	return best >= highest-1 && path[len(path)/2]-end > t.tolerance() || end > t.Baseline && t.paths[highest] != nil
}

// try rehearses count rungs, a stride apart, but none twice.
func (t *probe) try(from, count, stride int) {
	var rungs []int
	var specs []problem.LaneSpec
	for i := range count {
		rung := from + i*stride
		if _, tried := t.paths[rung]; !tried {
			rungs, specs = append(rungs, rung), append(specs, t.spec.WithRate(Rung(rung)))
		}
	}
	for i, result := range train.RunTrials(t.ctx, t.Problem, specs, t.watch) {
		if t.ctx.Err() == nil {
			t.paths[rungs[i]] = t.path(result)
		}
	}
}

// wantsLower reports whether a rate below those tried might do better. High rates
// can end level with guessing, or on noise, so it goes on until one is plainly too low.
func (t *probe) wantsLower() bool {
	rungs := t.tried()
	if len(rungs) == 0 || t.paths[rungs[0]] == nil {
		return true
	}
	lowest, start := t.paths[rungs[0]], t.Start.TrainLoss
	const rounding = 1e-6
	if !slices.ContainsFunc(lowest, func(loss float64) bool { return math.Abs(loss-start) > rounding*math.Abs(start) }) {
		return false // nothing moves
	}
	// A rate may be only a cap on the step, and make no difference for a long way down.
	if len(rungs) > 1 && rungs[0] < idleRung && slices.Equal(lowest, t.paths[rungs[1]]) {
		return false
	}
	calm := lowest[0] < start && slices.IsSortedFunc(lowest, func(a, b float64) int { return cmp.Compare(b, a) })
	stillFalling := calm && lowest[len(lowest)-1] < lowest[len(lowest)/2]
	contends := t.score(rungs[0]) < t.score(t.best())+t.tolerance() && t.best() < rungs[0]+RungsPerDecade
	return !stillFalling || contends
}

func (t *probe) tried() []int { return slices.Sorted(maps.Keys(t.paths)) }

// byScore puts the best rung first. Of those that do just as well, that is the nearest to a usual rate.
func (t *probe) byScore(a, b int) int {
	unusual := func(rung int) int { return max(rung-RungOf(usualRate), RungOf(usualRate)-rung) }
	return cmp.Or(cmp.Compare(t.score(a), t.score(b)), unusual(a)-unusual(b))
}

func (t *probe) best() int { return slices.MinFunc(t.tried(), t.byScore) }

// score is mostly where a trial ended, with some of where it was on the way, as a rate
// should also suit a shorter race. Each late rise counts against it, since a rough
// path owes its end to luck. It is +Inf if the trial diverged.
func (t *probe) score(rung int) float64 {
	const ofLateHalf, ofWhole, ofRises = 0.15, 0.05, 1.5
	path := t.paths[rung]
	if path == nil {
		return math.Inf(1)
	}
	end, half := path[len(path)-1], len(path)/2
	above, rises := make([]float64, len(path)), make([]float64, len(path))
	for i, loss := range path {
		above[i] = min(loss-end, math.Abs(t.unlearnt()-end)) // a wild start is soon forgotten
		if i > 0 {
			rises[i] = max(0, above[i]-above[i-1])
		}
	}
	return end + ofLateHalf*stat.Mean(above[half:], nil) + ofWhole*stat.Mean(above, nil) + ofRises*stat.Mean(rises[half:], nil)
}

// unlearnt is the loss that progress is measured from.
func (t *probe) unlearnt() float64 {
	if t.IsSurface() {
		return t.Start.TrainLoss
	}
	return t.Baseline
}

func (t *probe) tolerance() float64 { return negligible * math.Abs(t.unlearnt()-t.score(t.best())) }

// confirmAlone runs the best rate again by itself for as long as the best has a rough path.
// There a stack's different rounding can grow, until its trial says little of the lane.
func (t *probe) confirmAlone() {
	const mostRuns = 4
	if train.StackWidth(t.Problem, t.spec) == 1 {
		return
	}
	for confirmed := map[int]bool{}; t.ctx.Err() == nil && len(confirmed) < mostRuns; {
		best := t.best()
		if confirmed[best] || !t.isRough(t.paths[best]) {
			return
		}
		confirmed[best] = true
		delete(t.paths, best)
		t.try(best, 1, 1)
	}
}

func (t *probe) isRough(path []float64) bool {
	for i := 1; i < len(path); i++ {
		if path[i]-path[i-1] > t.tolerance() {
			return true
		}
	}
	return false
}

// safestGood is the rung with the best score of those that have room above them.
func (t *probe) safestGood(noisy bool) int {
	for _, rung := range slices.SortedStableFunc(slices.Values(t.tried()), t.byScore) {
		if t.ctx.Err() == nil && t.paths[rung] != nil && t.hasRoom(rung, noisy) {
			return rung
		}
	}
	return RungOf(usualRate) // no rate will do, and the race will show why
}

// hasRoom reports whether a somewhat higher rate survives too, as the race may be
// longer than its rehearsal. A full batch blows up at one sharp rate. Noise does so
// by chance over a range of rates, and needs a whole rung.
func (t *probe) hasRoom(rung int, noisy bool) bool {
	const margin = 1.25
	t.try(rung+1, 1, 1)
	if t.survived(t.paths[rung+1]) {
		return true
	}
	if noisy {
		return false
	}
	higher := []problem.LaneSpec{t.spec.WithRate(margin * Rung(rung))}
	result := train.RunTrials(t.ctx, t.Problem, higher, t.watch)[0]
	return t.ctx.Err() == nil && t.survived(t.path(result))
}

func (t *probe) survived(path []float64) bool {
	const blownUp = 100 // times the loss at the start
	start := t.Start.TrainLoss
	return path != nil && slices.Max(path)-start <= blownUp*max(math.Abs(start), t.Baseline)
}
