package optim

import "descent/engine/kernel"

// Nesterov is momentum that takes the gradient where its velocity is about to
// carry it (Nesterov, 1983; in the form of Sutskever et al., 2013).
var Nesterov = Optimizer{
	Name: "nesterov", About: "momentum that looks ahead",
	Equation: []string{"g at θ − η γ v", "v ← γ v + g", "θ ← θ − η v"},
	Slots:    Momentum.Slots, Keys: Momentum.Keys, Defaults: Momentum.Defaults,
	single: nesterov[float32], double: nesterov[float64],
}

func nesterov[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	theta, v, ahead := s.Theta, s.Slots[0], s.Scratch
	kernel.Mix(ahead, 1, theta, -eta*k.Gamma, v) // θ − η γ v
	gradient.Mix(v, k.Gamma, 1, ahead)           // v ← γ v + g
	kernel.Mix(theta, 1, theta, -eta, v)         // θ ← θ − η v
}
