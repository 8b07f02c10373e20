package kernel

import "math"

// A RowSoftmax is [Dots], [Softmax] and [Combine] on a single row, where most of
// their time would go in waiting for each other. It serves one goroutine.
type RowSoftmax[T Float] struct {
	outputs, classes int
	z, p, top        []T
	live, spare      []T // z is live·Wx + spare, which pads it with logits that never win
	oneHots          []T // a 1 in the middle of zeros
}

// NewRowSoftmax returns one for so many outputs. One output is a logistic model's.
func NewRowSoftmax[T Float](outputs int) *RowSoftmax[T] {
	size := Pad[T](outputs)
	s := &RowSoftmax[T]{
		outputs: outputs, classes: max(2, outputs), z: Alloc[T](size), p: Alloc[T](size), top: Alloc[T](size),
		live: Alloc[T](size), spare: Alloc[T](size), oneHots: Alloc[T](2 * size),
	}
	s.oneHots[size] = 1
	for i := range size {
		if i < outputs {
			s.live[i] = 1
		} else if i >= s.classes {
			s.spare[i] = -math.MaxFloat32
		}
	}
	return s
}

// Gradient writes scale·(softmax(Wx) − one-hot) xᵀ to c, which may be w, and
// fetches the row ahead into the cache. It returns the largest logit less the
// class's.
func (s *RowSoftmax[T]) Gradient(c *Target[T], w, x, ahead []T, class int) float64 {
	if s.outputs == 1 { // the output is class 1's logit, and the 0 after it class 0's
		class = 1 - class
	}
	if level == Plain {
		s.plainGradient(c, w, x, class)
	} else {
		softmaxRow(variant[T](), first(c.Data), first(w), first(x), first(ahead), first(s.z), first(s.p), first(s.top),
			first(s.live), first(s.spare), first(s.oneHots[len(s.z)-class:]),
			bytesOf(x), s.outputs, s.classes*Size[T](), c.keep(), c.Growth, c.Scale)
	}
	return float64(s.top[0] - s.z[class])
}

func (s *RowSoftmax[T]) plainGradient(c *Target[T], w, x []T, class int) {
	row, only := Matrix[T]{x, 1, len(x)}, []int32{0}
	z, p := Matrix[T]{s.z, s.classes, 1}, Matrix[T]{s.p, s.classes, 1}
	Dots(&z, &Matrix[T]{w, s.outputs, len(x)}, &row, only, nil)
	Softmax(&p, &z, s.top, s.top[1:], 1, c.Scale)
	s.p[class] -= T(c.Scale)
	Combine(&Matrix[T]{c.Data, s.outputs, len(x)}, c.Write, &Weights[T]{s.p, 1, 1}, &row, only)
}
