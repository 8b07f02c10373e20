package optim

import "descent/engine/kernel"

// GD steps straight downhill.
var GD = Optimizer{
	Name: "gd", About: "plain gradient descent",
	Equation: []string{"θ ← θ − η g"},
	single:   gd[float32], double: gd[float64],
}

func gd[T kernel.Float](s *State[T], _ *Settings, gradient Gradient[T], eta float64) {
	gradient.Mix(s.Theta, 1, -eta, s.Theta) // θ ← θ − η g
}
