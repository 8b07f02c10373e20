package optim

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// startPlain runs a rule that knows nothing of padding or precision, by copying
// θ out before each step and back after it.
func startPlain[T kernel.Float](rule Rule[float64], s *State[T], keys Values) Step[T] {
	plain := &State[float64]{Theta: tensor.Values(s.Layout, s.Theta), Layout: s.Layout.Compact()}
	step := rule(plain, keys)
	s.Arrays = slices.Concat(plain.Vectors, plain.Arrays)
	view := &plainObjective[T]{layout: s.Layout, theta: plain.Theta, point: s.Scratch(), g: plain.Scratch()}
	return func(f Objective[T], rate float64) {
		view.Objective, plain.Step = f, s.Step
		tensor.Gather(s.Layout, plain.Theta, s.Theta)
		step(view, rate)
		tensor.Scatter(s.Layout, s.Theta, plain.Theta)
	}
}

// A plainObjective takes points and gives gradients in the order of --init.
type plainObjective[T kernel.Float] struct {
	Objective[T]
	layout   tensor.Layout
	theta, g []float64
	point    []T
}

func (f *plainObjective[T]) padded(point []float64) []T {
	tensor.Scatter(f.layout, f.point, point)
	return f.point
}

func (f *plainObjective[T]) Loss(point []float64) float64 { return f.Objective.Loss(f.padded(point)) }

func (f *plainObjective[T]) Slope(point []float64) []float64 {
	tensor.Gather(f.layout, f.g, f.Objective.Slope(f.padded(point)))
	return f.g
}

func (f *plainObjective[T]) LossAndSlope(point []float64) (float64, []float64) {
	loss, slope := f.Objective.LossAndSlope(f.padded(point))
	tensor.Gather(f.layout, f.g, slope)
	return loss, f.g
}

func (f *plainObjective[T]) Gradient(point []float64) []float64 {
	g := f.Slope(point)
	floats.AddScaled(g, f.L2(), f.theta)
	return g
}

func (f *plainObjective[T]) Mix(x []float64, a, b float64, point []float64) {
	g := f.Gradient(point)
	floats.Scale(a, x)
	floats.AddScaled(x, b, g)
}

func (f *plainObjective[T]) AllRows() Objective[float64] {
	all := *f
	all.Objective = f.Objective.AllRows()
	return &all
}
