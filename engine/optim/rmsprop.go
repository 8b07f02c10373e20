package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// RMSProp is Adagrad that forgets (Tieleman and Hinton, 2012).
var RMSProp = Optimizer{
	Name:        "rmsprop",
	About:       "scales by a running mean of them",
	Equation:    []string{"v ← ρ v + (1 − ρ) g²", "θ ← θ − η g / (√v + ε)"},
	Keys:        []Key{{Name: "rho", Symbol: "ρ", Default: 0.99, Range: Share}, epsilon(1e-8)},
	Padded:      Padded{rmsprop[float32], rmsprop[float64]},
	HighestRate: 1,
	Adaptive:    true,
	Torch: func(keys Values) string {
		return torchCall("RMSprop", keys, fmt.Sprintf(", alpha=%g, eps=%g", keys["rho"], keys["eps"]))
	},
}

func rmsprop[T kernel.Float](s *State[T], keys Values) Step[T] {
	v, rho, eps := s.Vector("v"), keys["rho"], keys["eps"]
	return func(f Objective[T], rate float64) {
		g := f.Gradient(s.Theta)
		kernel.Adapt(s.Theta, g, v, g, kernel.Adaptive{Beta2: rho, Gain2: 1 - rho, RateG: rate, Eps: eps})
	}
}
