package optim

import (
	"fmt"
	"math"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// LBFGS learns the curvature from its last few steps s and the changes y that
// they made to the gradient, and steps towards the minimum that this predicts.
var LBFGS = Optimizer{
	Name:  "lbfgs",
	About: "learns the curvature, and needs no rate",
	Paper: "Liu and Nocedal, 1989",
	Equation: []string{
		"d = −H g, with H from the last steps",
		"α from a line search along d",
		"θ ← θ + α d",
		"g at the new θ",
	},
	Sets:       map[int]string{1: "length", 3: "gradient"},
	Keys:       []Key{{Name: "memory", Default: 10, Range: Count}},
	Padded:     Padded{lbfgsRule[float32], lbfgsRule[float64]},
	LineSearch: true,
	InsteadOfTorch: `torch.optim.LBFGS(model.parameters(), history_size=10, line_search_fn="strong_wolfe") is the same method; ` +
		"its step takes a closure, and history_size is our memory",
}

func lbfgsRule[T kernel.Float](s *State[T], keys Values) Step[T] {
	l := newLBFGS(s, int(keys["memory"]))
	var objective Objective[T]
	l.evaluate = func(theta, g []T) float64 {
		loss, slope := objective.LossAndSlope(theta)
		l2 := objective.L2()
		kernel.Mix(g, 1, slope, l2, theta)
		if l2 != 0 {
			loss += l2 / 2 * kernel.Dot(theta, theta)
		}
		return loss
	}
	return func(f Objective[T], rate float64) {
		objective = f
		l.step(rate)
	}
}

// Minimize runs [LBFGS] on a function, which returns the loss at x and fills in its
// gradient. It moves x until it can't improve, or until goOn says no after a step.
func Minimize(x []float64, memory int, f func(x, gradient []float64) float64, goOn func(loss float64, gradient []float64) bool) {
	n := len(x)
	s := &State[float64]{Theta: kernel.Alloc[float64](kernel.Pad[float64](n)), Layout: tensor.Flat(n)}
	copy(s.Theta, x)
	l := newLBFGS(s, memory)
	l.evaluate = func(theta, g []float64) float64 { return f(theta[:n], g[:n]) }
	for more := true; more; {
		l.step(1)
		copy(x, s.Theta)
		more = goOn(*l.loss, l.g[:n]) && !l.resting()
	}
}

type lbfgs[T kernel.Float] struct {
	// evaluate returns the loss, and sets g to its gradient.
	evaluate func(theta, g []T) float64

	// The state. A step leaves the loss and g of its new θ for the next, which
	// therefore needs only one pass if its first trial is good.
	theta, g []T
	s, y     [][]T     // rings of pairs
	sy       []float64 // the pairs' products
	loss     *float64
	pairs    *float64 // that have been stored since the memory was last cleared
	length   *float64 // α of the last step: 0 before the first, and at rest
	rest     *float64 // 1 once it can't improve

	origin, gBefore, direction []T
	shares                     []float64
}

func newLBFGS[T kernel.Float](s *State[T], memory int) *lbfgs[T] {
	l := &lbfgs[T]{
		theta: s.Theta, g: s.Vector("gradient"), sy: s.Numbers("sy", memory),
		loss: &s.Numbers("loss", 1)[0], pairs: &s.Numbers("pairs", 1)[0],
		length: &s.Numbers("length", 1)[0], rest: &s.Numbers("rest", 1)[0],
		origin: s.Scratch(), gBefore: s.Scratch(), direction: s.Scratch(), shares: make([]float64, memory),
	}
	for i := range memory {
		l.s, l.y = append(l.s, s.Vector(fmt.Sprint("s", i+1))), append(l.y, s.Vector(fmt.Sprint("y", i+1)))
	}
	return l
}

func (l *lbfgs[T]) resting() bool { return *l.rest != 0 }

// step searches along the direction, starting at a share of the length that it expects.
func (l *lbfgs[T]) step(share float64) {
	// At rest a step still looks at the gradient. A free one would never use up a budget of time.
	if *l.length == 0 {
		*l.loss = l.evaluate(l.theta, l.g)
	}
	if l.resting() || share == 0 {
		return
	}
	copy(l.origin, l.theta)
	copy(l.gBefore, l.g)
	moved := l.search(share)
	if !moved && *l.pairs > 0 { // the memory may be what misleads it
		*l.pairs = 0
		moved = l.search(share)
	}
	if moved {
		l.remember()
	} else {
		*l.rest = 1
	}
}

// search moves θ, g and the loss to a lower point, and reports whether it found one.
func (l *lbfgs[T]) search(share float64) bool {
	l.aim()
	start := trial{loss: *l.loss, slope: kernel.Dot(l.g, l.direction)}
	first := share
	if *l.pairs == 0 { // nothing is known of the curvature, so try a step of length 1
		first /= math.Sqrt(-start.slope)
	}
	line := lineSearch{start: start, resolution: lossResolution[T](), try: l.try}
	end := line.run(first)
	*l.loss, *l.length = end.loss, end.length
	return end.length > 0
}

// lossResolution is the least share of a loss that a change in it can be told from rounding.
// In float32 the rows' rounding errors mostly cancel, so it is finer than one number's.
func lossResolution[T kernel.Float]() float64 {
	if kernel.Size[T]() == kernel.Size[float32]() {
		return 1e-10
	}
	return 1e-16
}

func (l *lbfgs[T]) try(length float64) trial {
	kernel.Mix(l.theta, 1, l.origin, length, l.direction)
	loss := l.evaluate(l.theta, l.g)
	return trial{length: length, loss: loss, slope: kernel.Dot(l.g, l.direction)}
}

// aim sets the direction to −Hg, by Nocedal's two loops over the pairs.
func (l *lbfgs[T]) aim() {
	d, memory := l.direction, len(l.s)
	newest := int(*l.pairs) - 1
	oldest := max(0, newest-memory+1)
	kernel.Mix(d, -1, l.g, 0, l.g)
	if newest < 0 {
		return
	}
	for k := newest; k >= oldest; k-- {
		i := k % memory
		l.shares[i] = kernel.Dot(l.s[i], d) / l.sy[i]
		kernel.Mix(d, 1, d, -l.shares[i], l.y[i])
	}
	y := l.y[newest%memory]
	kernel.Mix(d, l.sy[newest%memory]/kernel.Dot(y, y), d, 0, d)
	for k := oldest; k <= newest; k++ {
		i := k % memory
		kernel.Mix(d, 1, d, l.shares[i]-kernel.Dot(l.y[i], d)/l.sy[i], l.s[i])
	}
}

// remember stores the step that was just taken, if the loss curved upwards along it.
func (l *lbfgs[T]) remember() {
	s, y := l.origin, l.gBefore
	kernel.Mix(s, 1, l.theta, -1, s)
	kernel.Mix(y, 1, l.g, -1, y)
	if sy := kernel.Dot(s, y); sy > 0 {
		i := int(*l.pairs) % len(l.s)
		copy(l.s[i], s)
		copy(l.y[i], y)
		l.sy[i] = sy
		*l.pairs++
	}
}
