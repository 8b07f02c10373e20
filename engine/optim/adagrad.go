package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// Adagrad slows each parameter by all its past gradients (Duchi et al., 2011).
var Adagrad = define(Optimizer{
	Name:        "adagrad",
	About:       "scales by the sum of squared gradients",
	Paper:       "Duchi et al., 2011",
	Padded:      Padded{adagrad[float32], adagrad[float64]},
	UsualRate:   0.1,
	HighestRate: 1,
	Adaptive:    true,
	Torch: func(keys Values) string {
		return torchCall("Adagrad", keys, fmt.Sprintf(", eps=%g", keys["eps"]))
	},
})

func adagrad[T kernel.Float](s *State[T], keys Values) Step[T] {
	s.Vector("v")
	eps := keys["eps"]
	return func(f Objective[T], rate float64) {
		g, v := f.Gradient(s.Theta), s.Vectors[0].Values // as the rule is Local, v may be another each time
		kernel.Adapt(s.Theta, g, v, g, kernel.Adaptive{Beta2: 1, Gain2: 1, RateG: rate, Eps: eps})
	}
}
