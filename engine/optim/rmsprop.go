package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// RMSProp is Adagrad that forgets (Tieleman and Hinton, 2012).
var RMSProp = define(Optimizer{
	Name:        "rmsprop",
	About:       "scales by recent squared gradients",
	Paper:       "Tieleman and Hinton, 2012",
	Padded:      Padded{rmsprop[float32], rmsprop[float64]},
	HighestRate: 1,
	Adaptive:    true,
	Torch: func(keys Values) string {
		return torchCall("RMSprop", keys, fmt.Sprintf(", alpha=%g, eps=%g", keys["rho"], keys["eps"]))
	},
})

func rmsprop[T kernel.Float](s *State[T], keys Values) Step[T] {
	v, rho, eps := s.Vector("v"), keys["rho"], keys["eps"]
	return func(f Objective[T], rate float64) {
		g := f.Gradient(s.Theta)
		kernel.Adapt(s.Theta, g, v, g, kernel.Adaptive{Beta2: rho, Gain2: 1 - rho, RateG: rate, Eps: eps})
	}
}
