package model

import (
	"math"

	"descent/engine/kernel"
)

// A Lazy takes steps of plain descent on sparse rows for the cost of their
// non-zeros, however many features there are. It serves one goroutine.
//
// A penalty shrinks every weight in every step. So the first layer's weights are
// kept as one number, Shrink, times those in θ, and only that number shrinks.
type Lazy[T kernel.Float] struct {
	Shrink float64

	worker    *worker[T]
	first     int // the length of the first layer, which starts θ
	gradient  []T // of the other layers, at their place in θ
	deltas    []T // the worker's, of the first layer
	postponed []T // those of a batch's earlier blocks
}

// leastShrink keeps the weights in θ within a few digits of the true ones.
const leastShrink = 1e-6

// NewLazy returns one for a network.
func NewLazy[T kernel.Float](network Model[T]) *Lazy[T] {
	w := network.NewWorker().(*worker[T])
	l := &Lazy[T]{Shrink: 1, worker: w, first: w.layers[0].end(), gradient: kernel.Alloc[T](network.Size()), deltas: w.head.deltas.Data}
	if len(w.Hidden) > 0 {
		l.deltas = w.deltas[0].Data
	}
	return l
}

// Apply turns a copy of θ into the true parameters.
func (l *Lazy[T]) Apply(theta []T) {
	if l.Shrink != 1 {
		weights := theta[:l.first]
		kernel.Mix(weights, l.Shrink, weights, 0, weights)
	}
}

// Settle makes θ the true parameters.
func (l *Lazy[T]) Settle(theta []T) {
	l.Apply(theta)
	l.Shrink = 1
}

// CanGrow reports whether Descend can take a growth without Settle.
func (l *Lazy[T]) CanGrow(growth float64) bool {
	next := l.Shrink * (1 + growth)
	return next >= leastShrink && !math.IsInf(next, 1)
}

// Descend is θ ← θ + growth·θ + scale·(the sum of the batch's gradients). It
// returns a rough sum of their losses. The set must have no Shift.
func (l *Lazy[T]) Descend(theta []T, growth, scale float64, batch *Batch[T]) (loss float64) {
	w := l.worker
	w.shrink = T(l.Shrink)
	l.Shrink += growth * l.Shrink

	if set := batch.Set; batch.N == 1 && w.Head == Logistic && len(w.Hidden) == 0 {
		ahead := batch.ahead()
		batch.fetchTarget(ahead[0])
		margin := set.Sparse.Logistic(theta, batch.Rows, ahead, float64(set.Y[batch.Rows[0]]), float64(w.shrink), scale/l.Shrink)
		return max(0, -margin)
	}

	// Every row must meet the old weights, so the first layer's changes wait for the last block.
	w.point(w.weights, theta)
	w.point(w.gradients, l.gradient)
	l.postponed = l.postponed[:0]
	from := 0
	for ; ; from += w.block {
		block := batch.Part(from, w.block)
		w.forward(block)
		loss += w.head.slopes(batch.Set.Y, block.Rows[:block.N], scale/l.Shrink)
		w.backward(kernel.Write{Keep: from > 0}, block.N)
		if from+w.block >= batch.N {
			break
		}
		l.postponed = append(l.postponed, l.deltas...)
	}

	w.gradients[0].Data = theta[:l.first]
	w.firstGradient(kernel.Write{Keep: true}, batch.Part(from, w.block))
	for i := range from / w.block {
		copy(l.deltas, l.postponed[i*len(l.deltas):])
		w.firstGradient(kernel.Write{Keep: true}, batch.Part(i*w.block, w.block))
	}
	if rest := theta[l.first:]; len(rest) > 0 {
		kernel.Prepare(rest, kernel.Write{Keep: true, Growth: growth})
		kernel.Mix(rest, 1, rest, l.Shrink, l.gradient[l.first:])
	}
	return loss
}
