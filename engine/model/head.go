package model

import (
	"math"

	"descent/engine/kernel"
)

// Head says how a network's outputs z become a loss.
type Head int

// The heads.
const (
	Squared  Head = iota // ½(z − y)²
	Sigmoid              // ½(σ(z) − y)²
	Logistic             // cross-entropy of two classes, from one output
	Softmax              // cross-entropy
)

// A head's matrices have a column for each row of a block. One output z is
// stored as the logits (0, z), whose softmax is (1 − σ(z), σ(z)).
type head[T kernel.Float] struct {
	kind            Head
	classifies      bool
	logits, shares  kernel.Matrix[T]
	outputs, deltas kernel.Matrix[T] // the rows of those two that belong to the network
	top, sum        []T
}

func newHead[T kernel.Float](shape Shape, block int) head[T] {
	classes := max(2, shape.outputs())
	h := head[T]{
		kind: shape.Head, classifies: shape.Classes > 0,
		logits: kernel.NewMatrix[T](classes, block), shares: kernel.NewMatrix[T](classes, block),
		top: kernel.Alloc[T](block), sum: kernel.Alloc[T](block),
	}
	last := func(m kernel.Matrix[T]) kernel.Matrix[T] {
		return kernel.Matrix[T]{Data: m.Data[(classes-shape.outputs())*m.Stride:], Rows: shape.outputs(), Stride: m.Stride}
	}
	h.outputs, h.deltas = last(h.logits), last(h.shares)
	return h
}

func (h *head[T]) softmax(n int, scale float64) {
	kernel.Softmax(&h.shares, &h.logits, h.top, h.sum, n, scale)
}

// values is ŷ for the first n rows, of a head that predicts a number.
func (h *head[T]) values(n int) []T {
	if h.kind == Squared {
		return h.outputs.Data[:n]
	}
	h.softmax(n, 1)
	return h.deltas.Data[:n]
}

// slopes sets deltas to scale·∂loss/∂z, and returns a rough sum of the losses.
func (h *head[T]) slopes(y []T, rows []int32, scale float64) float64 {
	var loss T
	if h.kind >= Logistic { // softmax − one-hot
		h.softmax(len(rows), scale)
		logits, shares, top, stride := h.logits.Data, h.shares.Data, h.top[:len(rows)], h.logits.Stride
		for r, row := range rows {
			at := int(y[row])*stride + r
			shares[at] -= T(scale)
			loss += top[r] - logits[at]
		}
		return float64(loss)
	}
	for r, value := range h.values(len(rows)) {
		slope := value - y[rows[r]]
		loss += slope * slope
		if h.kind == Sigmoid {
			slope *= value * (1 - value)
		}
		h.deltas.Data[r] = T(scale) * slope
	}
	return float64(loss) / 2
}

// leftOut is what slopes left out of the first n rows' losses: for classes, the sum of ln(sum).
func (h *head[T]) leftOut(n int) float64 {
	if h.kind < Logistic {
		return 0
	}
	logs := logSum{product: 1}
	for _, sum := range h.sum[:n] {
		logs = logs.plus(float64(sum))
	}
	return logs.total()
}

// A logSum adds up logarithms of numbers from 1. It multiplies them for as long
// as it can, which spares a logarithm for each. It begins with a product of 1.
type logSum struct{ logs, product float64 }

func (s logSum) plus(x float64) logSum {
	const largest = 1e250
	s.product *= x
	if s.product > largest {
		return s.folded()
	}
	return s
}

func (s logSum) folded() logSum { return logSum{logs: s.total(), product: 1} }

func (s logSum) total() float64 { return s.logs + math.Log(s.product) }

func (h *head[T]) score(total *Score, y []T, rows []int32) {
	if h.kind < Logistic {
		var squares, wrong float64
		for r, value := range h.values(len(rows)) {
			miss := float64(value) - float64(y[rows[r]])
			squares += miss * miss
			if h.classifies && (value > 0.5) != (y[rows[r]] == 1) {
				wrong++
			}
		}
		total.Loss += squares / 2
		if h.classifies {
			squares = wrong
		}
		total.Error += squares
		return
	}
	// The loss is top − z + ln(sum).
	h.softmax(len(rows), 1)
	gaps, wrong := 0.0, 0
	for r, row := range rows {
		class := int(y[row])
		gap := float64(h.top[r]) - float64(h.logits.Data[class*h.logits.Stride+r])
		gaps += gap
		if gap != 0 {
			wrong++
		}
		if h.sum[r] >= 2 && gap == 0 && h.class(r) != class { // a tie goes to the first
			wrong++
		}
	}
	total.Loss += gaps + h.leftOut(len(rows))
	total.Error += float64(wrong)
}

func (h *head[T]) class(r int) int {
	for class := range h.logits.Rows {
		if h.logits.Data[class*h.logits.Stride+r] == h.top[r] {
			return class
		}
	}
	return 0
}

func (h *head[T]) predict() float64 {
	if h.kind < Logistic {
		return float64(h.values(1)[0])
	}
	h.softmax(1, 1)
	return float64(h.class(0))
}
