package analyze

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"time"

	"descent/engine/problem"
	"descent/engine/train"
)

// Trouble says what sent a lane on its way to diverging.
type Trouble struct {
	Fate train.Fate
	// Stable is the largest stable rate for the step's rows, or NaN if none is known.
	Stable float64
	// Outlier is the row that is to blame, or nil if the rate is.
	Outlier *Outlier
}

// An Outlier is a training row that lies far from the others.
type Outlier struct {
	Row    int32
	Column int     // the feature that takes it there
	Value  float64 // of that feature, in the user's units
	Times  float64 // its length over a usual row's
}

// Diagnose inspects the step at which a diverged lane's trouble began. It returns
// nil if ctx ends first.
func Diagnose(ctx context.Context, p *problem.Problem, l train.Lane) (*Inspection, Trouble) {
	step, t := l.Now.Step, Trouble{Fate: l.Fate(), Stable: math.NaN()}
	if t.Fate == train.Exploded {
		step = onset(ctx, p, l)
	}
	if !p.IsSurface() {
		if far, at := farRowAfter(ctx, p, l, step-1); at > 0 {
			step, t.Outlier = at, &far
		}
	}
	then := l
	train.NewRunner(ctx, p, l.Spec, train.AtEnd).Rewind(&then, step)
	then.Edits = l.Edits // stepping back would take a rescuing edit along
	in := Inspect(ctx, p, then)
	if in == nil {
		return nil, Trouble{}
	}
	if HasCurvature(&p.Setup) {
		t.Stable = StableRate(&p.Setup, in.Spec, SteepestCurvature(ctx, p, in.Before.Theta, in.Rows))
	}
	return in, t
}

// onset is the step with which the loss set off for good.
func onset(ctx context.Context, p *problem.Problem, l train.Lane) int {
	// Full batches have no noise, so that is the step after the lowest loss, or after
	// the last rise in the rate. With noise, it is the last step to rise past the start.
	calm := p.Start.TrainLoss
	earliest := 0
	if l.Batch() == l.EpochRows() {
		for i, edit := range l.Edits[1:] {
			if edit.Factor > l.Edits[i].Factor && edit.Step < l.Now.Step {
				earliest = edit.Step
			}
		}
		calm = math.Inf(1)
		for _, point := range l.Curve.Since(earliest) {
			if point.TrainLoss < calm {
				calm = point.TrainLoss
			}
		}
	}
	good, bad := earliest, l.Now.Step
	for _, point := range slices.Backward(l.Curve.Since(earliest).Until(bad - 1)) {
		if point.TrainLoss <= calm {
			good = point.Step
			break
		}
		bad = point.Step
	}

	// Between two measurements, steps are replayed.
	runner := train.NewRunner(ctx, p, l.Spec, train.AtEnd)
	return good + 1 + sort.Search(bad-good-1, func(i int) bool {
		lane := l
		runner.Replay(&lane, good+1+i)
		return !(runner.Model().Score(p.Train).Loss <= calm)
	})
}

// farRowAfter finds the longest row that a lane drew soon after a step, and
// the step that drew it. That step is 0 unless far rows are to blame: the row is
// one, and the same lane does well without them.
func farRowAfter(ctx context.Context, p *problem.Problem, l train.Lane, step int) (found Outlier, at int) {
	const far = 16 // in squared lengths, so four times as long as the median row
	squared := p.Backend.SquaredNorm
	byLength := func(a, b int32) int { return cmp.Compare(squared(a), squared(b)) }
	sample := p.Sample(gaugeRows)
	slices.SortFunc(sample, byLength)
	usual := squared(sample[len(sample)/2])
	ordinary := slices.DeleteFunc(slices.Clone(p.Train.Rows), func(row int32) bool { return squared(row) > far*usual })
	if len(ordinary) == len(p.Train.Rows) || !doesWell(ctx, p.On(ordinary, problem.Subset{}), l) {
		return Outlier{}, 0
	}

	runner, longest := train.NewRunner(ctx, p, l.Spec, train.AtEnd), far*usual
	last := min(l.Now.Step, step+2*l.StepsPerEpoch()) // which holds a whole epoch
	runner.Replay(&l, step)
	for next := step + 1; next <= last && ctx.Err() == nil; next++ {
		row := slices.MaxFunc(runner.StepOnce(&l).Rows, byLength)
		if squared(row) > longest {
			found.Row, longest, at = row, squared(row), next
		}
	}
	features := p.Backend.Features(found.Row)
	for j, value := range features {
		if math.Abs(value) > math.Abs(features[found.Column]) {
			found.Column = j
		}
	}
	found.Value = p.Features[found.Column].Original(features[found.Column])
	found.Times = math.Sqrt(longest / usual)
	return found, at
}

// doesWell reports whether a lane keeps the loss of another problem in bounds, for twice the steps that it took to diverge.
func doesWell(ctx context.Context, p *problem.Problem, diverged train.Lane) bool {
	const leastSteps, noise = 100, 2
	l := train.NewLane(p, diverged.Spec)
	l.Edits = diverged.Edits
	runner := train.NewRunner(ctx, p, l.Spec, train.AtEnd)
	runner.Advance(&l, train.UntilStep(max(leastSteps, 2*diverged.Now.Step)), time.Time{})
	runner.Settle(&l)
	return l.Curve.Last().TrainLoss < noise*p.Start.TrainLoss
}
