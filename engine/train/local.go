package train

import (
	"descent/engine/kernel"
	"descent/engine/optim"
)

// localOverhead is about how many weights a dense step moves in the time that it
// takes to gather one and put it back.
const localOverhead = 8

// A localLearner runs a rule that leaves a weight alone where its gradient is
// zero. It gathers the weights that a batch of sparse rows touches into short
// vectors, lets the rule step on those, and puts them back.
type localLearner[T kernel.Float] struct {
	*typedLearner[T]
	mostRows   int     // in a local step
	allColumns []int32 // of any layer but the first

	sums    kernel.Target[T] // the batch's gradient, and all zero between steps
	touched []int
	whole   [][]T // θ, and then the rule's vectors
	short   [][]T // their touched parts
	known   knownGradient[T]
}

// knownGradient is the objective of a local rule, which asks only for g at θ.
type knownGradient[T kernel.Float] struct {
	optim.Objective[T]
	g []T
}

func (f *knownGradient[T]) Gradient([]T) []T { return f.g }

func newLocalLearner[T kernel.Float](c *typedLearner[T], mostRows int) *localLearner[T] {
	widest := 1
	for _, t := range c.state.Layout[2:] {
		widest = max(widest, t.Columns)
	}
	return &localLearner[T]{
		typedLearner: c, mostRows: mostRows, allColumns: kernel.Sequence(widest),
		sums:  kernel.Target[T]{Data: c.state.Scratch(), Write: kernel.Write{Keep: true}},
		known: knownGradient[T]{g: c.state.Scratch()},
	}
}

func (c *localLearner[T]) step(number int, rows []int32, n int, rate float64) (loss float64, worked int) {
	if n > c.mostRows || number == 1 { // the first step gives all of the rule's state its start values
		return c.typedLearner.step(number, rows, n, rate)
	}
	c.batch.Rows, c.batch.N, c.state.Step = rows, n, number
	c.sums.Scale = c.scale()
	loss = c.team.Lead.Gradient(&c.sums, c.theta, &c.batch)
	c.takeGradient(rows[:n])
	if len(c.touched) > 0 {
		c.gather()
		c.rule(&c.known, rate)
		c.scatter()
	}
	return loss, n
}

// takeGradient moves what is not zero from sums to the short gradient.
func (c *localLearner[T]) takeGradient(rows []int32) {
	first, others := c.state.Layout[0], c.state.Layout[2:] // the first layer's biases are its last column
	c.known.g, c.touched = c.known.g[:0], c.touched[:0]
	for _, row := range rows {
		columns, _ := c.batch.Set.Sparse.Row(int(row))
		for output := range first.Rows {
			c.take(first.At(output, 0), first.ColumnStride, columns)
		}
	}
	for _, t := range others {
		for row := range t.Rows {
			c.take(t.At(row, 0), t.ColumnStride, c.allColumns[:t.Columns])
		}
	}
	taken := len(c.touched)
	c.known.g = c.known.g[:kernel.Pad[T](taken)]
	clear(c.known.g[taken:])
}

// take does that for some columns of one row of a tensor.
func (c *localLearner[T]) take(start, stride int, columns []int32) {
	sums, g, touched := c.sums.Data, c.known.g, c.touched
	for _, column := range columns {
		if at := start + int(column)*stride; sums[at] != 0 {
			g, touched = append(g, sums[at]), append(touched, at)
			sums[at] = 0
		}
	}
	c.known.g, c.touched = g, touched
}

func (c *localLearner[T]) gather() {
	c.whole = append(c.whole[:0], c.theta)
	for _, vector := range c.state.Vectors {
		c.whole = append(c.whole, vector.Values)
	}
	for len(c.short) < len(c.whole) {
		c.short = append(c.short, c.state.Scratch())
	}
	for i, whole := range c.whole {
		short := c.short[i][:len(c.known.g)]
		for j, at := range c.touched {
			short[j] = whole[at]
		}
		clear(short[len(c.touched):])
		c.short[i] = short
	}
	c.lend(c.short)
}

func (c *localLearner[T]) scatter() {
	for i, whole := range c.whole {
		short := c.short[i]
		for j, at := range c.touched {
			whole[at] = short[j]
		}
	}
	c.lend(c.whole)
}

// lend has the rule work on these vectors: θ, and then its own.
func (c *localLearner[T]) lend(vectors [][]T) {
	c.state.Theta = vectors[0]
	for i, vector := range vectors[1:] {
		c.state.Vectors[i].Values = vector
	}
}
