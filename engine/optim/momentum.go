package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// Momentum keeps a share γ of its velocity (Polyak, 1964).
var Momentum = define(Optimizer{
	Name:     "momentum",
	About:    "keeps a share of its velocity",
	Paper:    "Polyak, 1964",
	Padded:   Padded{momentum[float32], momentum[float64]},
	Momentum: "gamma",
	Velocity: "v",
	StableRate: func(keys Values, curvature float64) float64 {
		return 2 * (1 + keys["gamma"]) / (curvature + keys[L2])
	},
	Torch: func(keys Values) string {
		return torchCall("SGD", keys, fmt.Sprintf(", momentum=%g", keys["gamma"]))
	},
})

func momentum[T kernel.Float](s *State[T], keys Values) Step[T] {
	theta, v, gamma := s.Theta, s.Vector("v"), keys["gamma"]
	return func(f Objective[T], rate float64) {
		f.Mix(v, gamma, 1, theta)             // v ← γ v + g
		kernel.Mix(theta, 1, theta, -rate, v) // θ ← θ − η v
	}
}
