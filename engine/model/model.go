// Package model computes losses and their gradients.
package model

import (
	"math/rand/v2"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Model is read-only. Its parameters, θ, are one flat slice, padded and
// ordered to suit the kernels.
type Model[T kernel.Float] interface {
	// Size is the length of θ, padding included.
	Size() int
	Layout() tensor.Layout
	// Random draws start values, in the order of --init.
	Random(source *rand.PCG) []float64
	NewWorker() Worker[T]
}

// A Worker holds the scratch space of one goroutine.
type Worker[T kernel.Float] interface {
	// Gradient writes the sum of the batch's gradients to a target, whose data
	// may be theta if the batch has at most Block rows. It returns a
	// rough sum of their losses, good for noticing a blow-up.
	Gradient(to *kernel.Target[T], theta []T, batch *Batch[T]) float64
	// Block is how many rows are worked on at once.
	Block() int
	Score(theta []T, batch *Batch[T]) Score
}

// Predict returns the value or the class that a network's worker gives one row.
func Predict[T kernel.Float](network Worker[T], theta []T, set *dataset.Set[T], row int32) float64 {
	w := network.(*worker[T])
	w.begin(theta, set)
	w.forward(All(set, []int32{row}))
	return w.head.predict()
}

// Batch is the first N of Rows. The rest come next, and may be prefetched.
type Batch[T kernel.Float] struct {
	Set  *dataset.Set[T]
	Rows []int32
	N    int
	// Exact asks Gradient for the true sum of the losses, in place of a rough one.
	Exact bool
}

// All is the batch of all the given rows.
func All[T kernel.Float](set *dataset.Set[T], rows []int32) *Batch[T] {
	return &Batch[T]{Set: set, Rows: rows, N: len(rows)}
}

// Part is the batch of at most n rows that starts at from.
func (b *Batch[T]) Part(from, n int) *Batch[T] {
	return &Batch[T]{Set: b.Set, Rows: b.Rows[from:], N: min(n, b.N-from), Exact: b.Exact}
}

// ahead returns the rows to prefetch during this batch. Memory is several rows'
// work away, so a tiny batch looks further.
func (b *Batch[T]) ahead() []int32 {
	const leastLead = 8
	rows := b.Rows[min(max(b.N, leastLead), len(b.Rows)-1):]
	return rows[:min(b.N, len(rows))]
}

// cachedTargets is how many targets stay in the cache by themselves.
const cachedTargets = 1 << 16

// fetchTarget brings a later row's target into the cache, where there are many.
func (b *Batch[T]) fetchTarget(row int32) {
	if len(b.Set.Y) > cachedTargets {
		kernel.Prefetch(b.Set.Y[row:])
	}
}

// Score is a sum over rows.
type Score struct {
	Loss  float64
	Error float64 // wrong classes, or squared errors
}

// Mean divides a sum over so many rows.
func (s Score) Mean(rows int) Score {
	return Score{Loss: s.Loss / float64(rows), Error: s.Error / float64(rows)}
}

// uniform draws from −bound…bound. It uses the source's bits directly, as saved
// races depend on the same values in every Go release.
func uniform(source *rand.PCG, bound float64) float64 {
	return (float64(source.Uint64()>>11)/(1<<52) - 1) * bound
}
