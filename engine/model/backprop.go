package model

import (
	"descent/engine/dataset"
	"descent/engine/kernel"
)

// A worker takes a block of rows forward and straight back, while they are
// still in the cache. Its matrices have one entry a layer, the output layer's last.
type worker[T kernel.Float] struct {
	*network[T]
	block     int
	sequence  []int32
	weights   []kernel.Matrix[T] // views of θ
	gradients []kernel.Matrix[T] // views of the target
	inputs    []kernel.Matrix[T] // block × (inputs + 1)
	deltas    []kernel.Matrix[T] // block × outputs, ∂loss/∂output; the output layer's are in the head
	columns   kernel.Matrix[T]   // (inputs + 1) × block, if the model turns its rows
	head      head[T]
	single    *kernel.RowSoftmax[T] // if the model is a linear classifier
	sparse    kernel.SparseBlock[T]
	shift     shift[T]
	shrink    T // multiplies the first layer's weights, on sparse rows; see [Lazy]
}

func (n *network[T]) NewWorker() Worker[T] {
	w := &worker[T]{network: n, block: n.blockRows(), shrink: 1, inputs: make([]kernel.Matrix[T], 1)}
	longest := w.block
	for i, l := range n.layers {
		view := kernel.Matrix[T]{Rows: l.rows, Stride: l.stride}
		w.weights, w.gradients, longest = append(w.weights, view), append(w.gradients, view), max(longest, l.rows)
		if i < len(n.Hidden) {
			w.inputs = append(w.inputs, kernel.NewMatrix[T](w.block, l.outputs+1))
			w.deltas = append(w.deltas, kernel.NewMatrix[T](w.block, l.outputs))
		}
	}
	if n.turnsRows() {
		w.columns = kernel.NewMatrix[T](n.layers[0].stride, w.block)
		longest = max(longest, n.Features+1)
	}
	w.sequence, w.head = kernel.Sequence(longest), newHead[T](n.Shape, w.block)
	if len(n.Hidden) == 0 && n.Head >= Logistic {
		w.single = kernel.NewRowSoftmax[T](n.outputs())
	}
	return w
}

// blockRows is as many rows as fit in the first-level cache beside the weights.
// Where the weights can't stay there anyway, more rows share each pass over them.
func (n *network[T]) blockRows() int {
	const cacheShare = 20 << 10
	switch {
	case len(n.Hidden) == 0 && n.Size()*kernel.Size[T]() <= cacheShare:
		return min(128, max(16, cacheShare/(n.layers[0].stride*kernel.Size[T]())&^15))
	case len(n.Hidden) == 0 && kernel.Current() == kernel.AVX2: // such cores mostly have a small second-level cache
		return 32
	}
	return 64
}

func (w *worker[T]) Block() int { return w.block }

// point aims the layers' views at a flat slice.
func (w *worker[T]) point(views []kernel.Matrix[T], flat []T) {
	for i := range views {
		views[i].Data = flat[w.layers[i].offset:w.layers[i].end()]
	}
}

func (w *worker[T]) Gradient(to *kernel.Target[T], theta []T, batch *Batch[T]) (loss float64) {
	set := batch.Set
	if batch.N == 1 && w.single != nil && !set.IsSparse() && !batch.Exact {
		row, ahead := batch.Rows[0], batch.ahead()[0]
		batch.fetchTarget(ahead)
		return w.single.Gradient(to, theta, set.Dense.Row(int(row)), set.Dense.Row(int(ahead)), int(set.Y[row]))
	}
	w.begin(theta, set)
	w.point(w.gradients, to.Data)
	for from, write := 0, to.Write; from < batch.N; from, write = from+w.block, (kernel.Write{Keep: true}) {
		block := batch.Part(from, w.block)
		rows := block.Rows[:block.N]
		w.forward(block)
		loss += w.head.slopes(set.Y, rows, to.Scale)
		if batch.Exact {
			loss += w.head.leftOut(block.N)
		}
		w.backward(write, block.N)
		w.firstGradient(write, block)
	}
	if set.Shift != nil {
		w.shiftGradient(set.Shift)
	}
	return loss
}

func (w *worker[T]) begin(theta []T, set *dataset.Set[T]) {
	w.point(w.weights, theta)
	if set.Shift != nil {
		w.shiftOutputs(set.Shift)
	}
}

func (w *worker[T]) Score(theta []T, batch *Batch[T]) (score Score) {
	w.begin(theta, batch.Set)
	for from := 0; from < batch.N; from += w.block {
		block := batch.Part(from, w.block)
		w.forward(block)
		w.head.score(&score, batch.Set.Y, block.Rows[:block.N])
	}
	return score
}

// firstRows views the first n rows of m.
func firstRows[T kernel.Float](m *kernel.Matrix[T], n int) *kernel.Matrix[T] {
	return &kernel.Matrix[T]{Data: m.Data[:n*m.Stride], Rows: n, Stride: m.Stride}
}

func plain[T kernel.Float](m *kernel.Matrix[T]) *kernel.Weights[T] {
	return &kernel.Weights[T]{Data: m.Data, Stride: m.Stride, Step: 1}
}

func transposed[T kernel.Float](m *kernel.Matrix[T]) *kernel.Weights[T] {
	return &kernel.Weights[T]{Data: m.Data, Stride: 1, Step: m.Stride}
}

// forward leaves the block's outputs in the head.
func (w *worker[T]) forward(block *Batch[T]) {
	switch last := len(w.Hidden); {
	case last > 0:
		w.forwardHidden(block)
		kernel.Dots(&w.head.outputs, &w.weights[last], &w.inputs[last], w.sequence[:block.N], nil)
	case block.Set.IsSparse():
		w.sparseOutputs(block)
	case w.columns.Data != nil && block.N%kernel.Lanes[T]() == 0:
		w.columns.Stride = block.N
		kernel.Transpose(&w.columns, &block.Set.Dense, block.Rows[:block.N], block.ahead())
		kernel.Combine(&w.head.outputs, kernel.Write{}, plain(&w.weights[0]), &w.columns, w.sequence[:w.Features+1])
	default:
		kernel.Dots(&w.head.outputs, &w.weights[0], &block.Set.Dense, block.Rows[:block.N], block.ahead())
	}
}

// turnsRows reports whether a block is better turned, so that each row has one place in
// a vector. With many outputs of few inputs, sums across vectors would cost more than that.
func (n *network[T]) turnsRows() bool {
	const leastOutputs, inputsPerOutput = 16, 2
	return len(n.Hidden) == 0 && n.outputs() >= leastOutputs && n.Features <= inputsPerOutput*n.outputs() && kernel.Current() != kernel.Plain
}

func (w *worker[T]) forwardHidden(block *Batch[T]) {
	if !block.Set.IsSparse() {
		if w.inputs[0].Data == nil {
			w.inputs[0] = kernel.NewMatrix[T](w.block, w.Features+1)
		}
		for i, row := range block.Rows[:block.N] {
			copy(w.inputs[0].Row(i), block.Set.Dense.Row(int(row)))
		}
	}
	for i, width := range w.Hidden {
		h := firstRows(&w.inputs[i+1], block.N)
		if i == 0 && block.Set.IsSparse() {
			w.sparseHidden(block)
		} else { // h = x·W
			kernel.Combine(h, kernel.Write{}, plain(&w.inputs[i]), &w.weights[i], w.sequence[:w.weights[i].Rows])
		}
		w.activate(h.Data)
		for r := range block.N {
			h.Row(r)[width] = 1
		}
	}
}

// backward writes the gradients of all the layers but the first, and leaves
// that one's deltas. It reads each layer's weights before it writes their
// gradient, which is what lets the target be θ.
func (w *worker[T]) backward(write kernel.Write, rows int) {
	last := len(w.Hidden)
	if last == 0 {
		return
	}
	kernel.Combine(firstRows(&w.deltas[last-1], rows), kernel.Write{}, transposed(&w.head.deltas), &w.weights[last], w.sequence[:w.outputs()])
	kernel.Combine(&w.gradients[last], write, plain(&w.head.deltas), &w.inputs[last], w.sequence[:rows])
	for i := last - 1; i >= 0; i-- {
		delta := firstRows(&w.deltas[i], rows)
		for r := range rows {
			w.applySlope(delta.Row(r), w.inputs[i+1].Row(r))
			clear(delta.Row(r)[w.Hidden[i]:]) // the constant 1 learns nothing
		}
		if i > 0 {
			kernel.Dots(&w.deltas[i-1], delta, &w.weights[i], w.sequence[:w.Hidden[i-1]], nil)         // δ·Wᵀ
			kernel.Combine(&w.gradients[i], write, transposed(&w.inputs[i]), delta, w.sequence[:rows]) // xᵀ·δ
		}
	}
}

// firstGradient writes xᵀ·δ for the first layer.
func (w *worker[T]) firstGradient(write kernel.Write, block *Batch[T]) {
	rows := block.Rows[:block.N]
	switch hidden, sparse := len(w.Hidden) > 0, block.Set.IsSparse(); {
	case hidden && sparse:
		w.sparseHiddenGradient(write, block)
	case hidden:
		kernel.Combine(&w.gradients[0], write, transposed(&w.inputs[0]), &w.deltas[0], w.sequence[:block.N])
	case sparse:
		w.sparseOutputGradient(write, block.Set, rows)
	default:
		kernel.Combine(&w.gradients[0], write, plain(&w.head.deltas), &block.Set.Dense, rows)
	}
}
