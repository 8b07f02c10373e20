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
	v, ahead := s.Slots[0], s.Scratch
	kernel.Mix(ahead, 1, s.Theta, -eta*k.Gamma, v)
	coast(s.Theta, v, gradient.At(ahead), k.Gamma, eta)
}
