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
	theta, v := s.Theta, s.Slots[0]
	gradient.Mix(v, k.Gamma, 1, theta)   // v ← γ v + g
	kernel.Mix(theta, 1, theta, -eta, v) // θ ← θ − η v
}
