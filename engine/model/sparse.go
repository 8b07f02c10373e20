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

// sparseRow returns row r of a block, and sends for one that is soon needed.
func sparseRow[T kernel.Float](block *Batch[T], r int) (columns []int32, values []T) {
	const lead = 2
	if r+lead < len(block.Rows) {
		block.Set.Sparse.Prefetch(int(block.Rows[r+lead]))
	}
	return block.Set.Sparse.Row(int(block.Rows[r]))
}

func (w *worker[T]) sparseOutputs(block *Batch[T]) {
	for r := range block.N {
		columns, values := sparseRow(block, r)
		for k := range w.weights[0].Rows {
			var z T
			weight := w.weights[0].Row(k)
			for j, column := range columns {
				z += weight[column] * values[j]
			}
			if block.Set.Shift != nil {
				z += w.shift.outputs[k]
			}
			w.head.outputs.Row(k)[r] = z
		}
	}
}

func (w *worker[T]) sparseOutputGradient(write kernel.Write, set *dataset.Set[T], rows []int32) {
	gradient := &w.gradients[0]
	kernel.Prepare(gradient.Data, write)
	for k := range gradient.Rows {
		g, deltas := gradient.Row(k), w.head.deltas.Row(k)
		for r, row := range rows {
			columns, values := set.Sparse.Row(int(row))
			for j, column := range columns {
				g[column] += deltas[r] * values[j]
			}
			if set.Shift != nil {
				w.shift.deltas[k] += deltas[r]
			}
		}
	}
}

func (w *worker[T]) sparseHidden(block *Batch[T]) {
	write := kernel.Write{Keep: block.Set.Shift != nil}
	for r := range block.N {
		h := w.inputs[1].Row(r)
		if write.Keep {
			copy(h, w.shift.outputs)
		}
		columns, values := sparseRow(block, r)
		kernel.Combine(asMatrix(h), write, plain(asMatrix(values)), &w.weights[0], columns)
	}
}

func (w *worker[T]) sparseHiddenGradient(write kernel.Write, set *dataset.Set[T], rows []int32) {
	kernel.Prepare(w.gradients[0].Data, write)
	for r, row := range rows {
		columns, values := set.Sparse.Row(int(row))
		kernel.Scatter(&w.gradients[0], columns, values, w.deltas[0].Row(r))
		if sum := w.shift.deltas; set.Shift != nil {
			kernel.Mix(sum, 1, sum, 1, w.deltas[0].Row(r))
		}
	}
}
