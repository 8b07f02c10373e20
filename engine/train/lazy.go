package train

import (
	"slices"

	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tensor"
)

// forSparseRows returns a learner whose steps cost only the non-zeros of their
// rows, if the data and the lane's rule allow that, and otherwise c itself.
func forSparseRows[T kernel.Float](c *typedLearner[T], b *problem.Typed[T]) learner {
	set := &b.Data.Train
	_, clipped := c.spec.Keys[optim.Clip]
	if !set.IsSparse() || set.Shift != nil || clipped {
		return c
	}
	rowsPerSweep := len(b.Data.Features) / set.Sparse.MeanRow() // have as many non-zeros as there are features
	switch {
	case c.spec.Optimizer == &optim.GD:
		return &lazyLearner[T]{typedLearner: c, lazy: model.NewLazy(b.Model), mostRows: rowsPerSweep * lazySweeps}
	case c.spec.Optimizer.Local && c.l2 == 0:
		return newLocalLearner(c, rowsPerSweep/localOverhead)
	}
	return c
}

// lazySweeps is how many times a batch's non-zeros must outnumber the features
// for a pass over all the weights to cost next to nothing.
const lazySweeps = 8

// A lazyLearner is plain descent through a [model.Lazy]. It settles θ only at
// steps that the lane's own course decides, so pausing changes no bit.
type lazyLearner[T kernel.Float] struct {
	*typedLearner[T]
	lazy     *model.Lazy[T]
	mostRows int // in a lazy step
	shown    []T // the true parameters, for measuring
}

func (c *lazyLearner[T]) step(number int, rows []int32, n int, rate float64) (loss float64, worked int) {
	growth := -rate * c.l2
	if n > c.mostRows || !c.lazy.CanGrow(growth) {
		c.lazy.Settle(c.theta)
		return c.typedLearner.step(number, rows, n, rate)
	}
	c.batch.Rows, c.batch.N = rows, n
	loss = c.lazy.Descend(c.theta, growth, -rate*c.scale(), &c.batch)
	if endsEpoch := n == len(rows); endsEpoch {
		c.lazy.Settle(c.theta)
		kernel.Flush(c.theta)
	}
	return loss, n
}

func (c *lazyLearner[T]) mark(i int) {
	c.typedLearner.mark(i)
	c.lazy.Apply(c.marks[i])
}

func (c *lazyLearner[T]) at(mark int) problem.Evaluator {
	if mark != present || c.lazy.Shrink == 1 {
		return c.typedLearner.at(mark)
	}
	if c.shown == nil {
		c.shown = c.state.Scratch()
	}
	copy(c.shown, c.theta)
	c.lazy.Apply(c.shown)
	c.meter.Theta = c.shown
	return c.meter
}

// The state of a lane that is not settled, beside its true parameters.
const (
	shrinkName   = "shrink"
	unshrunkName = "unshrunk"
)

func (c *lazyLearner[T]) capture() Values {
	values := c.typedLearner.capture().(native[T])
	if c.lazy.Shrink != 1 {
		values.Vectors = []optim.Buffer[T]{{Name: unshrunkName, Values: slices.Clone(c.theta)}}
		values.Arrays = []optim.Buffer[float64]{{Name: shrinkName, Values: []float64{c.lazy.Shrink}}}
		c.lazy.Apply(values.Theta)
	}
	return values
}

func (c *lazyLearner[T]) restore(from Values) {
	saved := from.Floats()
	c.typedLearner.restore(Floats{Theta: saved.Theta})
	c.lazy.Shrink = 1
	if shrink, unshrunk := saved.State[shrinkName], saved.State[unshrunkName]; len(shrink) == 1 && len(unshrunk) == len(saved.Theta) {
		c.lazy.Shrink = shrink[0]
		tensor.Scatter(c.state.Layout, c.theta, unshrunk)
	}
}
