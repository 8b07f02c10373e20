package tune

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"descent/engine/history"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

const (
	folds     = 20  // of the validation rows, whose spread says how sure a difference is
	mostLooks = 500 // at a trial on its way
)

// A Trial is one run of one setting. The test figures of its points are those of the validation rows.
type Trial struct {
	Arm, Rung int
	Spec      problem.LaneSpec
	Seed      uint64
	Budget    problem.Budget
	Done      bool
	Diverged  bool

	End    history.Point
	Judged history.Point  // its best point if it may stop early, and else its end
	Stop   problem.Budget // the part of Budget that is worth running
	Loss   float64        // at Judged; +Inf if it diverged

	steady float64   // the loss to be expected at Stop, which owes less to luck
	folds  []float64 // the losses there
	rerun  bool      // it confirms another trial's Stop, and so is judged at its end
}

func byLoss(a, b Trial) int { return cmp.Compare(a.Loss, b.Loss) }

// mayStopEarly reports whether a shorter race would be the same as far as it went,
// and there are validation rows to say where to stop.
func (t Trial) mayStopEarly(split *problem.Problem) bool {
	return !t.rerun && t.Spec.Schedule == optim.Constant && split.TestRows > 0
}

// looks is how often a trial is validated: at every epoch or step, where they are not too many.
func (t Trial) looks(split *problem.Problem) int {
	const usualLooks = 60
	switch {
	case !t.mayStopEarly(split):
		return 1
	case t.Budget.Clock == problem.Epochs:
		return int(min(t.Budget.Amount, mostLooks))
	case t.Budget.Clock == problem.Steps:
		return int(min(t.Budget.Amount, usualLooks))
	}
	return usualLooks
}

// runTogether runs trials that differ only in their rates, on every split.
func runTogether(ctx context.Context, splits []*problem.Problem, shuffles []train.Shuffles, trials []Trial) ([]Trial, error) {
	first := trials[0]
	watch := train.Watch{Looks: first.looks(splits[0]), Folds: folds / len(splits)}
	var specs []problem.LaneSpec
	for _, t := range trials {
		specs = append(specs, t.Spec)
	}
	results := make([][]train.TrialResult, len(trials))
	for s, split := range splits {
		if first.Seed == split.Spec.Seed {
			watch.Shuffles = &shuffles[s]
		}
		p, err := split.WithBudget(first.Budget).Reseeded(first.Seed)
		if err != nil {
			return nil, err
		}
		p.Cores.Acquire()
		for i, result := range train.RunTrials(ctx, p, specs, watch) {
			results[i] = append(results[i], result)
		}
		p.Cores.Release()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	judged := slices.Clone(trials)
	for i := range judged {
		judged[i].judge(results[i])
	}
	return judged, nil
}

// judge fills in a trial from its result on each split.
func (t *Trial) judge(results []train.TrialResult) {
	t.Done, t.Stop = true, t.Budget
	for _, result := range results {
		if end := result.End(); result.Diverged || !(math.Abs(lossOf(end)) < math.Inf(1)) {
			t.Diverged, t.End, t.Judged = true, end.Point, end.Point
			t.Loss, t.steady = math.Inf(1), math.Inf(1)
			return
		}
	}
	looks := meanLooks(results)
	losses := make([]float64, len(looks))
	for i, look := range looks {
		losses[i] = lossOf(look)
	}
	best, last := floats.MinIdx(losses), len(looks)-1
	t.End, t.Judged, t.Loss = looks[last].Point, looks[best].Point, losses[best]
	stop, steady := whereToStop(losses, best)
	t.steady, t.folds = steady, looks[stop].Folds
	if stop < last {
		t.Stop.Amount = amountAt(t.Budget.Clock, looks[stop].Point)
	}
}

// whereToStop returns a look, and the loss to be expected there on another seed.
//
// If the loss goes on to rise, that is the best look. If it only levels off, the best
// is mere luck, and with other start values the lane may not have arrived by then. It
// then stops at twice the time that it took to level off.
func whereToStop(losses []float64, best int) (stop int, steady float64) {
	const realRise = 0.02
	last := len(losses) - 1
	if last == 0 {
		return 0, losses[0]
	}
	soonAfter := stat.Mean(losses[min(best+1, last):min(best+3+best/4, last+1)], nil)
	late := stat.Mean(losses[max(best, last*3/4):], nil)
	if late > soonAfter*(1+realRise) {
		return best, (losses[best] + soonAfter) / 2
	}
	level := slices.IndexFunc(losses, func(loss float64) bool { return loss <= late*(1+alwaysTied) })
	return min(2*level+1, last), late
}

// lossOf is the validation loss, or the training loss where there are no validation rows.
func lossOf(look train.Look) float64 {
	if look.Folds == nil {
		return look.TrainLoss
	}
	return look.TestLoss
}

// amountAt is a point's place on a clock, with no more digits than a time deserves.
func amountAt(clock problem.Clock, point history.Point) float64 {
	amount := clock.Of(point)
	if clock == problem.Time {
		amount, _ = strconv.ParseFloat(strconv.FormatFloat(amount, 'g', 2, 64), 64)
	}
	return amount
}

// meanLooks averages the splits' looks, and puts their folds side by side. Where
// the splits were looked at unequally often, their last looks still go together.
func meanLooks(results []train.TrialResult) []train.Look {
	if len(results) == 1 {
		return results[0].Looks
	}
	fewest := slices.MinFunc(results, func(a, b train.TrialResult) int { return len(a.Looks) - len(b.Looks) })
	means, share := make([]train.Look, len(fewest.Looks)), 1/float64(len(results))
	for i := range means {
		mean := &means[i]
		mean.Point, mean.Folds = fewest.Looks[i].Point, make([]float64, 0, folds)
		mean.TrainLoss, mean.TestLoss, mean.TestError = 0, 0, 0
		for _, result := range results {
			look := result.End()
			if i < len(means)-1 {
				look = result.Looks[i]
			}
			mean.TrainLoss += share * look.TrainLoss
			mean.TestLoss += share * look.TestLoss
			mean.TestError += share * look.TestError
			mean.Folds = append(mean.Folds, look.Folds...)
		}
	}
	return means
}
