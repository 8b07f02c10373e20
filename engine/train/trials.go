package train

import (
	"context"
	"math"
	"runtime"
	"slices"

	"descent/engine/history"
	"descent/engine/model"
	"descent/engine/problem"
)

// Watch says what is measured of a trial. The test rows are measured at every look.
type Watch struct {
	// Looks is how often, evenly spread over the budget and the last at its end.
	// They fall on the ends of epochs if the budget has that many. Zero means one.
	Looks int
	// TrainLoss says that every look measures the training rows, not just the last.
	TrainLoss bool
	// Folds is into how many parts the test rows are dealt, each with a loss of its own.
	Folds int
	// Shuffles, unless nil, spares stacks their shuffles. A lone trial pays for its own.
	Shuffles *Shuffles
}

// A Look is one measurement of a trial. What was not measured is NaN.
type Look struct {
	history.Point
	Folds []float64
}

// A TrialResult is a lane that was run with no history and no way back.
type TrialResult struct {
	Diverged bool
	// Looks has at least one. If the trial diverged, the last says when.
	// In a stack, their Seconds are the trial's share of the time.
	Looks  []Look
	Params []float64 // at the end, unless it diverged
}

// End is the last look.
func (t TrialResult) End() Look { return t.Looks[len(t.Looks)-1] }

// RunTrials runs lanes to the end of p's budget. Their specs have been through
// [problem.Setup.Fill] and have rates. It works on the caller's goroutine, which
// should hold one of p's cores. If ctx ends, the results must be thrown away.
//
// Neighbours that differ only in their rate or their optimizer's own keys run in
// lockstep, up to [StackWidth] at once, where that is quicker. Their values are
// those of the same lanes alone, to rounding.
func RunTrials(ctx context.Context, p *problem.Problem, specs []problem.LaneSpec, watch Watch) (results []TrialResult) {
	for len(specs) > 0 {
		h := newHeat(ctx, p, specs)
		if len(h.results) > 1 {
			h.order.shared = watch.Shuffles
		}
		results = append(results, h.run(watch)...)
		specs = specs[len(h.results):]
	}
	return results
}

// A heat is trials that take their steps together: a stack of them, or one alone.
type heat struct {
	*Runner
	lane    Lane // has the batch size, schedule and budget that they share
	trials  trialSet
	results []TrialResult
}

// A trialSet tells apart the trials that one learner holds.
type trialSet interface {
	burst(l *Lane, limit Limit, detail Detail) (taken int, diverged bool)
	// scores are the means over some rows, by trial. They last until the next call.
	scores(on problem.Subset) []model.Score
	params(trial int) []float64
	// divergedInStep reports whether a step that diverged did so for this trial.
	divergedInStep(trial int) bool
}

type loneTrial struct{ *Runner }

func (t loneTrial) scores(on problem.Subset) []model.Score { return []model.Score{t.Model().Score(on)} }
func (t loneTrial) params(int) []float64                   { return t.learner.capture().Params() }
func (loneTrial) divergedInStep(int) bool                  { return true }

// newHeat takes as many of the first specs as can run together.
func newHeat(ctx context.Context, p *problem.Problem, specs []problem.LaneSpec) *heat {
	if n := stackable(p, specs); n > 1 {
		return newStackedHeat(ctx, p, specs[:n])
	}
	h := &heat{Runner: NewRunner(ctx, p, specs[0], AtEnd), lane: NewLane(p, specs[0]), results: make([]TrialResult, 1)}
	h.trials = loneTrial{h.Runner}
	h.load(h.lane.Now)
	return h
}

func (h *heat) run(watch Watch) []TrialResult {
	looks, folds := max(1, watch.Looks), h.problem.Test.Folds(max(1, watch.Folds))
	for look := 1; look <= looks && h.anyLeft(); look++ {
		from := h.at.Step
		h.advance(h.lookLimit(look, looks))
		last := look == looks || !h.lane.finish().allows(h.at, h.lane.Spec.Batch, h.lane.EpochRows())
		if h.anyLeft() && (last || h.at.Step > from) {
			h.look(folds, last || watch.TrainLoss)
		}
		if last {
			break
		}
	}
	for i := range h.results {
		if !h.results[i].Diverged {
			h.results[i].Params = h.trials.params(i)
		}
	}
	return h.results
}

func (h *heat) anyLeft() bool {
	return slices.ContainsFunc(h.results, func(r TrialResult) bool { return !r.Diverged })
}

// lookLimit is where a look is taken, counting from 1.
func (h *heat) lookLimit(look, looks int) Limit {
	budget := h.lane.Budget()
	wholeEpochs := budget.Clock == problem.Epochs && budget.Amount >= float64(looks)
	if look < looks {
		budget.Amount = budget.Amount * float64(look) / float64(looks)
		if wholeEpochs {
			budget.Amount = math.Floor(budget.Amount)
		}
	}
	return h.lane.LimitAt(budget).And(h.lane.finish())
}

func (h *heat) advance(limit Limit) {
	for h.anyLeft() && h.ctx.Err() == nil {
		taken, diverged := h.trials.burst(&h.lane, limit, AtEnd)
		if taken == 0 {
			return
		}
		for i := range h.results {
			if result := &h.results[i]; diverged && !result.Diverged && h.trials.divergedInStep(i) {
				result.Diverged, result.Looks = true, append(result.Looks, h.emptyLook())
			}
		}
		runtime.Gosched() // assembly can't be preempted, so give keys their turn
	}
}

func (h *heat) emptyLook() Look {
	at := h.at
	at.Seconds /= float64(len(h.results))
	unmeasured := history.Point{TrainLoss: math.NaN(), TestLoss: math.NaN(), TestError: math.NaN()}
	return Look{Point: at.onClocks(unmeasured, h.lane.EpochRows())}
}

func (h *heat) look(folds []problem.Subset, trainLoss bool) {
	p, looks := h.problem, make([]Look, len(h.results))
	for i := range looks {
		looks[i] = h.emptyLook()
	}
	if trainLoss {
		for i, score := range h.trials.scores(p.Train)[:len(looks)] {
			looks[i].TrainLoss = score.Loss
		}
	}
	tests := make([]model.Score, len(looks))
	for i := range looks {
		looks[i].Folds = slices.Grow(looks[i].Folds, len(folds))
	}
	for _, fold := range folds {
		share := float64(len(fold.Rows)) / float64(p.TestRows)
		for i, score := range h.trials.scores(fold)[:len(looks)] {
			looks[i].Folds = append(looks[i].Folds, score.Loss)
			tests[i].Loss += share * score.Loss
			tests[i].Error += share * score.Error
		}
	}
	for i, look := range looks {
		if len(folds) > 0 {
			look.TestLoss, look.TestError = tests[i].Loss, p.ErrorOf(tests[i])
		}
		if result := &h.results[i]; !result.Diverged {
			result.Looks = append(result.Looks, look)
			result.Diverged = trainLoss && p.Diverges(look.TrainLoss)
		}
	}
}
