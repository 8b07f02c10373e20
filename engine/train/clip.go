package train

import (
	"math"

	"descent/engine/kernel"
	"descent/engine/optim"
)

// clipped is an objective whose slopes are shortened to a length, before the penalty is added.
type clipped[T kernel.Float] struct {
	*objective[T]
	length float64
}

// withClip returns o clipped to a length, or o itself if that is 0.
func withClip[T kernel.Float](o *objective[T], length float64) optim.Objective[T] {
	if length == 0 {
		return o
	}
	return clipped[T]{objective: o, length: length}
}

func (c clipped[T]) shorten(slope []T) []T {
	length := math.Sqrt(kernel.Dot(slope, slope))
	if math.IsInf(length, 1) { // the squares overflowed, which a large gradient can well do in float32
		length = 0
		for _, x := range slope {
			length = math.Hypot(length, float64(x))
		}
	}
	if length > c.length {
		kernel.Mix(slope, c.length/length, slope, 0, slope)
	}
	return slope
}

func (c clipped[T]) Slope(point []T) []T { return c.shorten(c.objective.Slope(point)) }

func (c clipped[T]) LossAndSlope(point []T) (float64, []T) {
	loss, slope := c.objective.LossAndSlope(point)
	return loss, c.shorten(slope)
}

func (c clipped[T]) Gradient(point []T) []T { return c.withPenalty(c.Slope(point)) }

func (c clipped[T]) Mix(x []T, a, b float64, point []T) { kernel.Mix(x, a, x, b, c.Gradient(point)) }

// AllRows allows a sum over all the rows as much for each row as the batch's sum.
func (c clipped[T]) AllRows() optim.Objective[T] {
	all := c.overAllRows()
	return withClip(all, c.length*all.Weight()/c.Weight())
}
