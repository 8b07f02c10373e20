package train

import (
	"context"

	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/problem"
)

// An objective is a model's loss on a batch, as an [optim.Objective].
type objective[T kernel.Float] struct {
	team      *model.Team[T]
	block     int // the most rows whose gradient can be written straight to θ
	trainRows []int32
	sum       bool // rather than average the rows' gradients
	l2        float64
	theta, g  []T

	batch   model.Batch[T] // its Rows are what is left of the epoch
	target  kernel.Target[T]
	loss    float64       // a rough sum over the batch, from the last gradient
	takenAt []T           // where that was taken
	worked  int           // rows, in this step
	all     *objective[T] // over all the rows, once a rule has asked for that
}

func newObjective[T kernel.Float](ctx context.Context, p *problem.Problem, b *problem.Typed[T], spec problem.LaneSpec) objective[T] {
	team := model.NewTeam(ctx, b.Model, p.Cores)
	return objective[T]{
		team: team, block: team.Lead.Block(), trainRows: p.Train.Rows, sum: p.SumsRows(), l2: spec.L2(),
		theta: kernel.Alloc[T](b.Model.Size()), g: kernel.Alloc[T](b.Model.Size()),
		batch: model.Batch[T]{Set: &b.Data.Train},
	}
}

// scale is what the sum over the batch is multiplied by.
func (o *objective[T]) scale() float64 {
	if o.sum {
		return 1
	}
	return 1 / float64(o.batch.N)
}

func (o *objective[T]) Weight() float64 {
	if o.sum {
		return float64(o.batch.N)
	}
	return 1
}

func (o *objective[T]) L2() float64 { return o.l2 }

func (o *objective[T]) StartsEpoch() bool { return len(o.batch.Rows) == len(o.trainRows) }

func (o *objective[T]) AllRows() optim.Objective[T] { return o.overAllRows() }

func (o *objective[T]) overAllRows() *objective[T] {
	if o.all == nil {
		all := *o
		all.batch.Rows, all.batch.N, all.worked, all.all = o.trainRows, len(o.trainRows), 0, &all
		o.all = &all
	}
	return o.all
}

func (o *objective[T]) Loss(point []T) float64 {
	o.worked += o.batch.N
	return o.scale() * o.team.Score(point, &o.batch).Loss
}

func (o *objective[T]) LossAndSlope(point []T) (loss float64, slope []T) {
	o.batch.Exact = true
	slope = o.Slope(point)
	o.batch.Exact = false
	return o.scale() * o.loss, slope
}

func (o *objective[T]) Slope(point []T) []T {
	o.takenAt = point
	o.worked += o.batch.N
	o.loss = o.team.Gradient(o.g, o.scale(), point, &o.batch)
	return o.g
}

func (o *objective[T]) Gradient(point []T) []T { return o.withPenalty(o.Slope(point)) }

func (o *objective[T]) withPenalty(g []T) []T {
	if o.l2 != 0 {
		kernel.Mix(g, 1, g, o.l2, o.theta)
	}
	return g
}

func (o *objective[T]) Mix(x []T, a, b float64, point []T) {
	switch {
	case o.batch.N > o.block:
		kernel.Mix(x, a, x, b, o.Gradient(point))
	case &x[0] == &o.theta[0]: // the penalty is one more share of x
		o.addSlope(x, a-1+b*o.l2, b, point)
	default:
		o.addSlope(x, a-1, b, point)
		if o.l2 != 0 {
			kernel.Mix(x, 1, x, b*o.l2, o.theta)
		}
	}
}

// addSlope is x ← x + growth·x + factor·Slope(point), in one pass over x.
func (o *objective[T]) addSlope(x []T, growth, factor float64, point []T) {
	o.takenAt = point
	o.worked += o.batch.N
	o.target.Data, o.target.Write, o.target.Scale = x, kernel.Write{Keep: true, Growth: growth}, factor*o.scale()
	o.loss = o.team.Lead.Gradient(&o.target, point, &o.batch)
}
