package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// Nesterov is momentum that takes the gradient where its velocity is about to
// carry it (Nesterov, 1983; in the form of Sutskever et al., 2013).
var Nesterov = define(Optimizer{
	Name:     "nesterov",
	About:    "momentum that looks ahead",
	Paper:    "Nesterov, 1983",
	Padded:   Padded{nesterov[float32], nesterov[float64]},
	Momentum: "gamma",
	Velocity: "v",
	StableRate: func(keys Values, curvature float64) float64 {
		gamma := keys["gamma"]
		return 2 * (1 + gamma) / ((1+2*gamma)*curvature + keys[L2]) // the penalty is taken at θ, not ahead
	},
	Torch: func(keys Values) string {
		if keys["gamma"] == 0 { // PyTorch refuses nesterov without momentum
			return GD.Torch(keys)
		}
		return torchCall("SGD", keys, fmt.Sprintf(", momentum=%g, nesterov=True", keys["gamma"]))
	},
})

func nesterov[T kernel.Float](s *State[T], keys Values) Step[T] {
	theta, v, ahead, gamma := s.Theta, s.Vector("v"), s.Scratch(), keys["gamma"]
	return func(f Objective[T], rate float64) {
		kernel.Mix(ahead, 1, theta, -rate*gamma, v) // θ − η γ v
		f.Mix(v, gamma, 1, ahead)                   // v ← γ v + g
		kernel.Mix(theta, 1, theta, -rate, v)       // θ ← θ − η v
	}
}
