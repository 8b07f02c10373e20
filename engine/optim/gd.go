package optim

import "descent/engine/kernel"

// GD steps straight downhill.
var GD = define(Optimizer{
	Name:       "gd",
	About:      "plain gradient descent",
	Paper:      "Cauchy, 1847",
	Padded:     Padded{gd[float32], gd[float64]},
	UsualRate:  0.05,
	FullBatch:  true,
	StableRate: func(keys Values, curvature float64) float64 { return 2 / (curvature + keys[L2]) },
	Torch:      func(keys Values) string { return torchCall("SGD", keys, "") },
})

func gd[T kernel.Float](s *State[T], _ Values) Step[T] {
	return func(f Objective[T], rate float64) {
		f.Mix(s.Theta, 1, -rate, s.Theta) // θ ← θ − η g
	}
}
