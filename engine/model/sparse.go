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
	outputs kernel.Matrix[T] // weights · Shift
	deltas  kernel.Matrix[T] // one row: the sum of the batch's deltas
}

var onlyRow = []int32{0}

func asMatrix[T kernel.Float](row []T) *kernel.Matrix[T] {
	return &kernel.Matrix[T]{Data: row, Rows: 1, Stride: len(row)}
}

func (w *worker[T]) beginShift(theta []T, set *dataset.Set[T]) {
	if set.Shift != nil {
		w.shiftOutputs(theta, set.Shift)
	}
}

func (w *worker[T]) shiftOutputs(theta, by []T) {
	first, s := &w.output, &w.shift
	if len(w.hidden) > 0 {
		first = &w.hidden[0]
	}
	if s.outputs.Data == nil {
		s.outputs, s.deltas = kernel.NewMatrix[T](1, first.outputs), kernel.NewMatrix[T](1, first.outputs)
	}
	clear(s.deltas.Data)
	if weights := view(theta, first); len(w.hidden) > 0 {
		kernel.Combine(&s.outputs, kernel.Write{}, &kernel.Weights[T]{Data: by, Step: 1}, &weights, w.sequence[:first.rows])
	} else {
		kernel.Dots(&s.outputs, asMatrix(by), &weights, w.sequence[:first.rows], nil)
	}
}

func (w *worker[T]) endShift(dst []T, set *dataset.Set[T]) {
	if set.Shift == nil {
		return
	}
	first, down, across := &w.output, w.shift.deltas.Data, set.Shift
	if len(w.hidden) > 0 {
		first, down, across = &w.hidden[0], across, down
	}
	gradient := view(dst, first)
	kernel.Combine(&gradient, kernel.Write{Keep: true}, &kernel.Weights[T]{Data: down, Stride: 1}, asMatrix(across), onlyRow)
}

func (w *worker[T]) sparseOutputs(weights *kernel.Matrix[T], set *dataset.Set[T], rows []int32) {
	for k := range weights.Rows {
		weight, outputs := weights.Row(k), w.head.outputs.Row(k)
		for r, row := range rows {
			var z T
			columns, values := set.Sparse.Row(int(row))
			for j, column := range columns {
				z += weight[column] * values[j]
			}
			if set.Shift != nil {
				z += w.shift.outputs.Data[k]
			}
			outputs[r] = z
		}
	}
}

func (w *worker[T]) sparseOutputGradient(gradient *kernel.Matrix[T], write kernel.Write, set *dataset.Set[T], rows []int32) {
	kernel.Prepare(gradient.Data, write)
	for k := range gradient.Rows {
		g, deltas := gradient.Row(k), w.head.deltas.Row(k)
		for r, row := range rows {
			columns, values := set.Sparse.Row(int(row))
			for j, column := range columns {
				g[column] += deltas[r] * values[j]
			}
			if set.Shift != nil {
				w.shift.deltas.Data[k] += deltas[r]
			}
		}
	}
}

func (w *worker[T]) sparseHidden(h, weights *kernel.Matrix[T], set *dataset.Set[T], rows []int32) {
	write := kernel.Write{Keep: set.Shift != nil}
	for r, row := range rows {
		if write.Keep {
			copy(h.Row(r), w.shift.outputs.Data)
		}
		columns, values := set.Sparse.Row(int(row))
		kernel.Combine(asMatrix(h.Row(r)), write, &kernel.Weights[T]{Data: values, Step: 1}, weights, columns)
	}
}

func (w *worker[T]) sparseHiddenGradient(gradient *kernel.Matrix[T], write kernel.Write, delta *kernel.Matrix[T], set *dataset.Set[T], rows []int32) {
	kernel.Prepare(gradient.Data, write)
	for r, row := range rows {
		columns, values := set.Sparse.Row(int(row))
		kernel.Scatter(gradient, columns, values, delta.Row(r))
		if sum := w.shift.deltas.Data; set.Shift != nil {
			kernel.Mix(sum, 1, sum, 1, delta.Row(r))
		}
	}
}
