package model

import (
	"math/rand/v2"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Surface is a loss over two parameters, with its gradient. It needs no data.
type Surface func(x, y float64) (loss, dx, dy float64)

// Rosenbrock is (1 − x)² + 100(y − x²)².
func Rosenbrock(x, y float64) (loss, dx, dy float64) {
	a, b := 1-x, y-x*x
	return a*a + 100*b*b, -2*a - 400*x*b, 200 * b
}

// Beale is (1.5 − x + xy)² + (2.25 − x + xy²)² + (2.625 − x + xy³)².
func Beale(x, y float64) (loss, dx, dy float64) {
	a, b, c := 1.5-x+x*y, 2.25-x+x*y*y, 2.625-x+x*y*y*y
	return a*a + b*b + c*c, 2 * (a*(y-1) + b*(y*y-1) + c*(y*y*y-1)), 2 * x * (a + 2*b*y + 3*c*y*y)
}

// Himmelblau is (x² + y − 11)² + (x + y² − 7)².
func Himmelblau(x, y float64) (loss, dx, dy float64) {
	a, b := x*x+y-11, x+y*y-7
	return a*a + b*b, 4*x*a + 2*b, 2*a + 4*y*b
}

// Ravine is ½(x² + 50y²).
func Ravine(x, y float64) (loss, dx, dy float64) {
	return (x*x + 50*y*y) / 2, x, 50 * y
}

// Saddle is ½x² + ¼(y² − 1)²: a saddle at the origin between two minima.
func Saddle(x, y float64) (loss, dx, dy float64) {
	a := y*y - 1
	return x*x/2 + a*a/4, x, y * a
}

type surface[T kernel.Float] struct{ f Surface }

// NewSurface returns f as a model. It ignores the rows that it is given.
func NewSurface[T kernel.Float](f Surface) Model[T] { return surface[T]{f} }

func (surface[T]) Size() int              { return kernel.Pad[T](2) }
func (surface[T]) Layout() tensor.Layout  { return tensor.Flat(2) }
func (surface[T]) Block() int             { return 1 }
func (s surface[T]) NewWorker() Worker[T] { return s }

func (surface[T]) Random(source *rand.PCG) []float64 {
	return []float64{uniform(source, 2), uniform(source, 2)}
}

func (s surface[T]) Gradient(to *kernel.Target[T], theta []T, _ *Batch[T]) float64 {
	loss, dx, dy := s.f(float64(theta[0]), float64(theta[1]))
	kernel.Prepare(to.Data, to.Write)
	to.Data[0] += T(to.Scale * dx)
	to.Data[1] += T(to.Scale * dy)
	return loss
}

func (s surface[T]) Score(theta []T, _ *Batch[T]) Score {
	return Score{Loss: s.Predict(theta, nil, 0)}
}

func (s surface[T]) Predict(theta []T, _ *dataset.Set[T], _ int32) float64 {
	loss, _, _ := s.f(float64(theta[0]), float64(theta[1]))
	return loss
}
