package problem

import (
	"context"
	"math/rand/v2"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
)

// A Backend is a problem's data and model, whatever their precision. It is a
// *Typed[float32] or a *Typed[float64].
type Backend interface {
	// Target is a training row's scaled target, or the index of its class.
	Target(row int32) float64
	// Features is a training row's inputs, written out even if they are sparse.
	Features(row int32) []float64
	// SquaredNorm is that of a training row's inputs.
	SquaredNorm(row int32) float64
	// Density is the share of the training inputs that are stored.
	Density() float64

	random(source *rand.PCG) []float64
	newEvaluator(ctx context.Context, p *Problem) Evaluator
	targets(of Subset) []float64
	firstOutputs(shape model.Shape, params []float64, of Subset) []float64
	folds(p *Problem) (dataset.Folds, error)
	validation(ctx context.Context, p *Problem, train, held []int32) (*Problem, error)
}

// Typed is a Backend in one precision.
type Typed[T kernel.Float] struct {
	Data  *dataset.Data[T]
	Model model.Model[T]
}

// Set returns the set that a subset's rows belong to.
func (b *Typed[T]) Set(of Subset) *dataset.Set[T] {
	if of.HeldOut {
		return &b.Data.Test
	}
	return &b.Data.Train
}

// Target implements Backend.
func (b *Typed[T]) Target(row int32) float64 { return float64(b.Data.Train.Y[row]) }

// Features implements Backend.
func (b *Typed[T]) Features(row int32) []float64 {
	features := make([]float64, len(b.Data.Features))
	set := &b.Data.Train
	if !set.IsSparse() {
		for j := range features {
			features[j] = float64(set.Dense.Row(int(row))[j])
		}
		return features
	}
	for j, shift := range set.Shift[:min(len(set.Shift), len(features))] {
		features[j] = float64(shift)
	}
	columns, values := set.Sparse.Row(int(row))
	for i, j := range columns {
		if int(j) < len(features) { // the last is the bias's constant
			features[j] += float64(values[i])
		}
	}
	return features
}

// SquaredNorm implements Backend.
func (b *Typed[T]) SquaredNorm(row int32) (sum float64) {
	var values []T
	if set := &b.Data.Train; set.IsSparse() {
		_, values = set.Sparse.Row(int(row))
	} else {
		values = set.Dense.Row(int(row))
	}
	for _, x := range values {
		sum += float64(x * x)
	}
	return sum
}

// Density implements Backend.
func (b *Typed[T]) Density() float64 {
	set := &b.Data.Train
	if !set.IsSparse() {
		return 1
	}
	return float64(len(set.Sparse.Value)) / float64(len(set.Y)) / float64(len(b.Data.Features)+1)
}

func (b *Typed[T]) random(source *rand.PCG) []float64 { return b.Model.Random(source) }
