package model

import (
	"descent/engine/dataset"
	"descent/engine/kernel"
)

// This file is the first layer for sparse rows: it touches only the weights of
// non-zero inputs.

// A shift is a set's Shift at work. As it is part of every row, its share of
// the first layer's outputs and gradient is worked out once for a batch.
type shift[T kernel.Float] struct {
	outputs []T // weights · Shift
	deltas  []T // the sum of the batch's deltas
}

var onlyRow = []int32{0}

func asMatrix[T kernel.Float](row []T) *kernel.Matrix[T] {
	return &kernel.Matrix[T]{Data: row, Rows: 1, Stride: len(row)}
}

func (w *worker[T]) shiftOutputs(by []T) {
	s, weights := &w.shift, &w.weights[0]
	if size := kernel.Pad[T](w.layers[0].outputs); s.outputs == nil {
		s.outputs, s.deltas = kernel.Alloc[T](size), kernel.Alloc[T](size)
	}
	clear(s.deltas)
	if len(w.Hidden) > 0 {
		kernel.Combine(asMatrix(s.outputs), kernel.Write{}, plain(asMatrix(by)), weights, w.sequence[:weights.Rows])
	} else {
		kernel.Dots(asMatrix(s.outputs), asMatrix(by), weights, w.sequence[:weights.Rows], nil)
	}
}

func (w *worker[T]) shiftGradient(by []T) {
	down, across := w.shift.deltas, by
	if len(w.Hidden) > 0 {
		down, across = across, down
	}
	kernel.Combine(&w.gradients[0], kernel.Write{Keep: true}, transposed(asMatrix(down)), asMatrix(across), onlyRow)
}

func (w *worker[T]) sparseOutputs(block *Batch[T]) {
	rows, ahead := block.Rows[:block.N], block.ahead()
	for k := range w.weights[0].Rows {
		z := w.head.outputs.Row(k)[:block.N]
		block.Set.Sparse.Dots(z, w.weights[0].Row(k), rows, ahead, w.shrink)
		for r := 0; r < block.N && block.Set.Shift != nil; r++ {
			z[r] += w.shift.outputs[k]
		}
	}
}

func (w *worker[T]) sparseOutputGradient(write kernel.Write, set *dataset.Set[T], rows []int32) {
	gradient := &w.gradients[0]
	kernel.Prepare(gradient.Data, write)
	for k := range gradient.Rows {
		deltas := w.head.deltas.Row(k)
		set.Sparse.AddRows(gradient.Row(k), deltas, rows)
		for r := 0; r < len(rows) && set.Shift != nil; r++ {
			w.shift.deltas[k] += deltas[r]
		}
	}
}

func (w *worker[T]) sparseHidden(block *Batch[T]) {
	h := firstRows(&w.inputs[1], block.N)
	clear(h.Data)
	for r := 0; r < block.N && block.Set.Shift != nil; r++ {
		copy(h.Row(r), w.shift.outputs)
	}
	w.sparse.Select(&block.Set.Sparse, block.Rows[:block.N], block.ahead())
	w.sparse.Forward(h, &w.weights[0])
	if w.shrink != 1 {
		kernel.Mix(h.Data, float64(w.shrink), h.Data, 0, h.Data)
	}
}

func (w *worker[T]) sparseHiddenGradient(write kernel.Write, block *Batch[T]) {
	kernel.Prepare(w.gradients[0].Data, write)
	w.sparse.Select(&block.Set.Sparse, block.Rows[:block.N], block.ahead())
	w.sparse.Backward(&w.gradients[0], &w.deltas[0])
	for r := 0; r < block.N && block.Set.Shift != nil; r++ {
		kernel.Mix(w.shift.deltas, 1, w.shift.deltas, 1, w.deltas[0].Row(r))
	}
}
