package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// Adagrad slows each parameter by all its past gradients (Duchi et al., 2011).
var Adagrad = Optimizer{
	Name:        "adagrad",
	About:       "scales by the sum of squared gradients",
	Equation:    []string{"v ← v + g²", "θ ← θ − η g / (√v + ε)"},
	Keys:        []Key{epsilon(1e-10)},
	Padded:      Padded{adagrad[float32], adagrad[float64]},
	UsualRate:   0.1,
	HighestRate: 1,
	Adaptive:    true,
	Torch: func(keys Values) string {
		return torchCall("Adagrad", keys, fmt.Sprintf(", eps=%g", keys["eps"]))
	},
}

func adagrad[T kernel.Float](s *State[T], keys Values) Step[T] {
	v, eps := s.Vector("v"), keys["eps"]
	return func(f Objective[T], rate float64) {
		g := f.Gradient(s.Theta)
		kernel.Adapt(s.Theta, g, v, g, kernel.Adaptive{Beta2: 1, Gain2: 1, RateG: rate, Eps: eps})
	}
}
