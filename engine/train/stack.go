package train

import (
	"context"
	"maps"

	"descent/engine/cores"
	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tensor"
)

// mostStackedParameters is where lockstep stops paying. A larger model fills the
// vectors by itself, and its stack would not stay in the cache.
const mostStackedParameters = 1024

// StackWidth is the most trials like spec that run in lockstep, or 1 if they can't.
func StackWidth(p *problem.Problem, spec problem.LaneSpec) int {
	_, clipped := spec.Keys[optim.Clip]
	ownTime := p.Spec.Budget.Clock == problem.Time
	if clipped || ownTime || !spec.Optimizer.Stacks() || p.Parameters > mostStackedParameters || kernel.Current() == kernel.Plain {
		return 1
	}
	if single, ok := p.Backend.(*problem.Typed[float32]); ok {
		return stackWidth(single)
	}
	return stackWidth(p.Backend.(*problem.Typed[float64]))
}

func stackWidth[T kernel.Float](b *problem.Typed[T]) int {
	if b.Data.Train.IsSparse() || !model.Stacks(b.Model) {
		return 1
	}
	return kernel.Lanes[T]()
}

// stackable counts the first specs that are to share a stack.
func stackable(p *problem.Problem, specs []problem.LaneSpec) int {
	shared := func(s problem.LaneSpec) optim.Values {
		keys := s.Keys.Without(optim.Rate)
		for _, own := range s.Optimizer.Keys {
			delete(keys, own.Name)
		}
		return keys
	}
	first, width := specs[0], StackWidth(p, specs[0])
	for n, s := range specs {
		alike := s.Optimizer == first.Optimizer && s.Batch == first.Batch && s.Schedule == first.Schedule && s.Stop == first.Stop
		if n == width || !alike || !maps.Equal(shared(s), shared(first)) {
			return n
		}
	}
	return len(specs)
}

func newStackedHeat(ctx context.Context, p *problem.Problem, specs []problem.LaneSpec) *heat {
	if single, ok := p.Backend.(*problem.Typed[float32]); ok {
		return stackOf(ctx, p, single, specs)
	}
	return stackOf(ctx, p, p.Backend.(*problem.Typed[float64]), specs)
}

// stackOf makes one lane of a stacked model. Its rate is 1, and the rule
// multiplies that by each trial's own.
func stackOf[T kernel.Float](ctx context.Context, p *problem.Problem, b *problem.Typed[T], specs []problem.LaneSpec) *heat {
	s := &stack[T]{model: model.NewStack(b.Model, p.Ceiling())}
	s.typed = &problem.Typed[T]{Data: b.Data, Model: s.model}

	stacked := *p
	stacked.Backend, stacked.Cores = s.typed, make(cores.Pool, 1)
	stacked.Origin = make([]float64, s.model.Size())
	lane := specs[0].WithRate(1)
	s.typedLearner = newTypedLearner(ctx, &stacked, s.typed, lane)
	s.shown = s
	for trial := range kernel.Lanes[T]() { // spare places repeat the last trial
		tensor.Scatter(s.model.TrialLayout(trial), stacked.Origin, p.Origin)
		s.state.Trials = append(s.state.Trials, specs[min(trial, len(specs)-1)].Keys)
	}
	s.runner = newRunner(ctx, &stacked, s.typedLearner, AtEnd)
	h := &heat{Runner: s.runner, lane: NewLane(&stacked, lane), trials: s, results: make([]TrialResult, len(specs))}
	h.load(h.lane.Now)
	return h
}

// A stack is a trialSet, and its rule's [optim.StackObjective].
type stack[T kernel.Float] struct {
	*typedLearner[T]
	runner *Runner
	model  *model.Stack[T]
	typed  *problem.Typed[T]
	losses []float64
}

func (s *stack[T]) burst(l *Lane, limit Limit, detail Detail) (taken int, diverged bool) {
	kernel.WithoutDenormals(func() { taken, diverged = s.runner.burst(l, limit, detail) })
	return taken, diverged
}

// Losses counts as no pass, since a lane alone gets its loss with its gradient.
func (s *stack[T]) Losses(point []T) []float64 {
	s.losses = s.losses[:0]
	for _, score := range s.model.Scores(point, &s.batch) {
		s.losses = append(s.losses, s.scale()*score.Loss)
	}
	return s.losses
}

func (s *stack[T]) scores(on problem.Subset) []model.Score {
	scores := s.model.Scores(s.theta, model.All(s.typed.Set(on), on.Rows))
	for i := range scores {
		scores[i] = scores[i].Mean(len(on.Rows))
	}
	return scores
}

func (s *stack[T]) params(trial int) []float64 {
	return tensor.Values(s.model.TrialLayout(trial), s.theta)
}

func (s *stack[T]) divergedInStep(trial int) bool { return s.model.Diverged[trial] }
