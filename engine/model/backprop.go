package model

import (
	"descent/engine/dataset"
	"descent/engine/kernel"
)

// A worker takes a block of rows forward and straight back, while they are
// still in the cache.
type worker[T kernel.Float] struct {
	*network[T]
	block    int
	sequence []int32
	inputs   []kernel.Matrix[T] // block × (inputs + 1), for each layer
	deltas   []kernel.Matrix[T] // block × outputs, ∂loss/∂output of each hidden layer
	head     head[T]
	shift    shift[T]
}

func (n *network[T]) NewWorker() Worker[T] {
	w := &worker[T]{network: n, block: n.blockRows(), inputs: make([]kernel.Matrix[T], 1)}
	longest := max(w.block, n.output.outputs)
	for _, l := range n.hidden {
		w.inputs = append(w.inputs, kernel.NewMatrix[T](w.block, l.outputs+1))
		w.deltas = append(w.deltas, kernel.NewMatrix[T](w.block, l.outputs))
		longest = max(longest, l.rows)
	}
	w.sequence = kernel.Sequence(longest)
	w.head = newHead[T](n.Shape, w.block)
	return w
}

// blockRows is as many rows as fit in the first-level cache beside the weights.
// Where the weights can't stay there anyway, more rows share each pass over them.
func (n *network[T]) blockRows() int {
	const cacheShare = 20 << 10
	if len(n.hidden) > 0 || n.Size()*kernel.Size[T]() > cacheShare {
		return 64
	}
	return min(128, max(16, cacheShare/(n.output.stride*kernel.Size[T]())&^15))
}

func (w *worker[T]) Block() int { return w.block }

func (w *worker[T]) Gradient(dst []T, write kernel.Write, scale float64, theta []T, batch Batch[T]) (loss float64) {
	w.beginShift(theta, batch.Set)
	for from := 0; from < batch.N; from += w.block {
		block := batch.Part(from, w.block)
		rows := block.Rows[:block.N]
		w.forward(theta, block)
		loss += w.head.slopes(batch.Set.Y, rows, scale)
		w.backward(dst, write, theta, batch.Set, rows)
		write = kernel.Write{Keep: true}
	}
	w.endShift(dst, batch.Set)
	return loss
}

func (w *worker[T]) Score(theta []T, batch Batch[T]) (score Score) {
	w.beginShift(theta, batch.Set)
	for from := 0; from < batch.N; from += w.block {
		block := batch.Part(from, w.block)
		w.forward(theta, block)
		w.head.score(&score, batch.Set.Y, block.Rows[:block.N])
	}
	return score
}

func (w *worker[T]) Predict(theta []T, set *dataset.Set[T], row int32) float64 {
	w.beginShift(theta, set)
	w.forward(theta, All(set, []int32{row}))
	return w.head.predict()
}

// firstRows views the first n rows of m.
func firstRows[T kernel.Float](m kernel.Matrix[T], n int) kernel.Matrix[T] {
	return kernel.Matrix[T]{Data: m.Data[:n*m.Stride], Rows: n, Stride: m.Stride}
}

// forward leaves the block's outputs in the head.
func (w *worker[T]) forward(theta []T, block Batch[T]) {
	rows, weights := block.Rows[:block.N], view(theta, &w.output)
	switch {
	case len(w.hidden) > 0:
		w.forwardHidden(theta, block.Set, rows)
		kernel.Dots(&w.head.outputs, &weights, &w.inputs[len(w.hidden)], w.sequence[:block.N], nil)
	case block.Set.IsSparse():
		w.sparseOutputs(&weights, block.Set, rows)
	default:
		// Memory is several rows' work away, so a tiny batch looks further.
		const leastLead = 8
		ahead := block.Rows[min(max(block.N, leastLead), len(block.Rows)):]
		kernel.Dots(&w.head.outputs, &weights, &block.Set.Dense, rows, ahead[:min(block.N, len(ahead))])
	}
}

func (w *worker[T]) forwardHidden(theta []T, set *dataset.Set[T], rows []int32) {
	if !set.IsSparse() {
		if w.inputs[0].Data == nil {
			w.inputs[0] = kernel.NewMatrix[T](w.block, w.Features+1)
		}
		for i, row := range rows {
			copy(w.inputs[0].Row(i), set.Dense.Row(int(row)))
		}
	}
	for i := range w.hidden {
		l := &w.hidden[i]
		weights, x, h := view(theta, l), &w.inputs[i], firstRows(w.inputs[i+1], len(rows))
		if i == 0 && set.IsSparse() {
			w.sparseHidden(&h, &weights, set, rows)
		} else { // h = x·W
			kernel.Combine(&h, kernel.Write{}, &kernel.Weights[T]{Data: x.Data, Stride: x.Stride, Step: 1}, &weights, w.sequence[:l.rows])
		}
		if w.Activation == Tanh {
			kernel.Tanh(h.Data)
		} else {
			kernel.ReLU(h.Data)
		}
		for r := range rows {
			h.Row(r)[l.outputs] = 1
		}
	}
}

// backward reads each layer's weights before it writes their gradient, which
// is what lets dst be theta.
func (w *worker[T]) backward(dst []T, write kernel.Write, theta []T, set *dataset.Set[T], rows []int32) {
	slopes, gradient := &w.head.deltas, view(dst, &w.output)
	byOutput := kernel.Weights[T]{Data: slopes.Data, Stride: slopes.Stride, Step: 1}
	switch last := len(w.hidden); {
	case last > 0:
		weights, delta := view(theta, &w.output), firstRows(w.deltas[last-1], len(rows))
		byRow := kernel.Weights[T]{Data: slopes.Data, Stride: 1, Step: slopes.Stride}
		kernel.Combine(&delta, kernel.Write{}, &byRow, &weights, w.sequence[:weights.Rows])
		kernel.Combine(&gradient, write, &byOutput, &w.inputs[last], w.sequence[:len(rows)])
		w.backwardHidden(dst, write, theta, set, rows)
	case set.IsSparse():
		w.sparseOutputGradient(&gradient, write, set, rows)
	default:
		kernel.Combine(&gradient, write, &byOutput, &set.Dense, rows)
	}
}

func (w *worker[T]) backwardHidden(dst []T, write kernel.Write, theta []T, set *dataset.Set[T], rows []int32) {
	for i := len(w.hidden) - 1; i >= 0; i-- {
		l := &w.hidden[i]
		gradient, x, delta := view(dst, l), &w.inputs[i], firstRows(w.deltas[i], len(rows))
		for r := range rows {
			if d, h := delta.Row(r), w.inputs[i+1].Row(r); w.Activation == Tanh {
				kernel.TanhSlope(d, h)
			} else {
				kernel.ReLUSlope(d, h)
			}
			clear(delta.Row(r)[l.outputs:]) // the constant 1 learns nothing
		}
		if i > 0 { // δ·Wᵀ
			weights := view(theta, l)
			kernel.Dots(&w.deltas[i-1], &delta, &weights, w.sequence[:l.inputs], nil)
		}
		if i == 0 && set.IsSparse() {
			w.sparseHiddenGradient(&gradient, write, &delta, set, rows)
		} else { // xᵀ·δ
			kernel.Combine(&gradient, write, &kernel.Weights[T]{Data: x.Data, Stride: 1, Step: x.Stride}, &delta, w.sequence[:len(rows)])
		}
	}
}
