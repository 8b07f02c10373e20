package optim

import "descent/engine/kernel"

// Momentum keeps a share γ of its velocity (Polyak, 1964).
var Momentum = Optimizer{
	Name: "momentum", About: "keeps a share of its velocity",
	Equation: []string{"v ← γ v + g", "θ ← θ − η v"},
	Slots:    []string{"v"}, Keys: []string{"gamma"}, Defaults: Settings{Gamma: 0.9},
	single: momentum[float32], double: momentum[float64],
}

func momentum[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	coast(s.Theta, s.Slots[0], gradient.At(s.Theta), k.Gamma, eta)
}

func coast[T kernel.Float](theta, v, g []T, gamma, eta float64) {
	kernel.Mix(v, gamma, v, 1, g)        // v ← γ v + g
	kernel.Mix(theta, 1, theta, -eta, v) // θ ← θ − η v
}
