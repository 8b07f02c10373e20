package problem

import (
	"context"
	"math"

	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/tensor"
)

// An Evaluator is the model at some parameters, for looking at rather than
// training. It serves one goroutine. Parameters and gradients are in the order of --init.
type Evaluator interface {
	Set(params []float64)
	// Score is the mean over some rows.
	Score(on Subset) model.Score
	// Measure gives the figures of a point on a curve, without its place on the clocks.
	Measure() history.Point
	// Gradient is that of the mean loss of some training rows.
	Gradient(rows []int32) []float64
	// Predict returns the scaled value or the class for scaled inputs.
	Predict(features []float64) float64
}

// At returns an evaluator. Once ctx has ended, its results must be thrown away.
func (p *Problem) At(ctx context.Context, params []float64) Evaluator {
	e := p.Backend.newEvaluator(ctx, p)
	e.Set(params)
	return e
}

func (b *Typed[T]) newEvaluator(ctx context.Context, p *Problem) Evaluator { return b.NewMeter(ctx, p) }

// A Meter is an Evaluator in one precision.
type Meter[T kernel.Float] struct {
	Theta []T // may be pointed at any vector of the model's
	Team  *model.Team[T]

	problem *Problem
	typed   *Typed[T]
	layout  tensor.Layout
	batch   model.Batch[T]
	g       []T
	point   dataset.Set[T] // one row, to predict for
}

// NewMeter returns a meter for p, whose backend is b. Its Theta is nil until it is set.
func (b *Typed[T]) NewMeter(ctx context.Context, p *Problem) *Meter[T] {
	return &Meter[T]{Team: model.NewTeam(ctx, b.Model, p.Cores), problem: p, typed: b, layout: b.Model.Layout()}
}

// Set implements Evaluator.
func (m *Meter[T]) Set(params []float64) {
	if m.Theta == nil {
		m.Theta = kernel.Alloc[T](m.typed.Model.Size())
	}
	tensor.Scatter(m.layout, m.Theta, params)
}

// Score implements Evaluator.
func (m *Meter[T]) Score(on Subset) model.Score {
	m.batch = model.Batch[T]{Set: m.typed.Set(on), Rows: on.Rows, N: len(on.Rows)}
	return m.Team.Score(m.Theta, &m.batch).Mean(len(on.Rows))
}

// Measure implements Evaluator.
func (m *Meter[T]) Measure() history.Point {
	p := m.problem
	point := history.Point{TrainLoss: m.Score(p.Train).Loss, TestLoss: math.NaN(), TestError: math.NaN()}
	if p.TestRows > 0 {
		score := m.Score(p.Test)
		point.TestLoss, point.TestError = score.Loss, p.ErrorOf(score)
	}
	if p.Parameters <= len(point.At) {
		tensor.Gather(m.layout, point.At[:], m.Theta)
	}
	return point
}

// ErrorOf is a mean score's share of wrong classes, or its RMSE in the target's own units.
func (p *Setup) ErrorOf(score model.Score) float64 {
	switch {
	case !p.Classifies():
		return math.Sqrt(score.Error) * p.Target.Scale
	case !finite(score.Loss):
		return math.NaN()
	}
	return score.Error
}

// Gradient implements Evaluator.
func (m *Meter[T]) Gradient(rows []int32) []float64 {
	if m.g == nil {
		m.g = kernel.Alloc[T](len(m.Theta))
	}
	m.Team.Gradient(m.g, 1/float64(len(rows)), m.Theta, model.All(&m.typed.Data.Train, rows))
	return tensor.Values(m.layout, m.g)
}

// Predict implements Evaluator.
func (m *Meter[T]) Predict(features []float64) float64 {
	x := &m.point.Dense
	if x.Data == nil {
		*x = kernel.NewMatrix[T](1, len(features)+1)
	}
	for j, value := range features {
		x.Data[j] = T(value)
	}
	x.Data[len(features)] = 1
	return model.Predict(m.Team.Lead, m.Theta, &m.point, 0)
}
