package optim

import "descent/engine/kernel"

// Adagrad slows each parameter by all its past gradients (Duchi et al., 2011).
var Adagrad = Optimizer{
	Name: "adagrad", About: "scales by the sum of squared gradients",
	Equation: []string{"v ← v + g²", "θ ← θ − η g / (√v + ε)"},
	Slots:    []string{"v"}, Keys: []string{"eps"}, Defaults: Settings{Eps: 1e-10},
	single: adagrad[float32], double: adagrad[float64],
}

func adagrad[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	g := gradient.Whole()
	kernel.Adapt(s.Theta, g, s.Slots[0], g, kernel.Adaptive{Beta2: 1, Gain2: 1, RateG: eta, Eps: k.Eps})
}
