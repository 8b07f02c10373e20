package model

import (
	"math/rand/v2"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Function is a loss that depends on its parameters alone. It needs no data.
type Function struct {
	Parameters int
	// Loss returns the loss at θ, and adds its gradient to the zeros that it is given.
	// It must leave θ alone. Several goroutines may call it at once.
	Loss func(theta, gradient []float64) float64
}

type function[T kernel.Float] struct{ Function }

// NewFunction returns f as a model. It ignores the rows that it is given.
func NewFunction[T kernel.Float](f Function) Model[T] { return function[T]{f} }

func (f function[T]) Size() int             { return kernel.Pad[T](f.Parameters) }
func (f function[T]) Layout() tensor.Layout { return tensor.Flat(f.Parameters) }

func (f function[T]) Random(source *rand.PCG) []float64 {
	const bound = 2
	values := make([]float64, f.Parameters)
	for i := range values {
		values[i] = uniform(source, bound)
	}
	return values
}

func (f function[T]) NewWorker() Worker[T] {
	return &functionWorker[T]{Function: f.Function, theta: make([]float64, f.Parameters), gradient: make([]float64, f.Parameters)}
}

type functionWorker[T kernel.Float] struct {
	Function
	theta, gradient []float64
}

func (w *functionWorker[T]) evaluate(theta []T) float64 {
	for i := range w.theta {
		w.theta[i], w.gradient[i] = float64(theta[i]), 0
	}
	return w.Loss(w.theta, w.gradient)
}

func (*functionWorker[T]) Block() int { return 1 }

func (w *functionWorker[T]) Gradient(to *kernel.Target[T], theta []T, _ *Batch[T]) float64 {
	loss := w.evaluate(theta)
	kernel.Prepare(to.Data, to.Write)
	for i, slope := range w.gradient {
		to.Data[i] += T(to.Scale * slope)
	}
	return loss
}

func (w *functionWorker[T]) Score(theta []T, _ *Batch[T]) Score {
	return Score{Loss: w.evaluate(theta)}
}

func (w *functionWorker[T]) Predict(theta []T, _ *dataset.Set[T], _ int32) float64 {
	return w.evaluate(theta)
}
