package optim

import "descent/engine/kernel"

// RMSProp is Adagrad that forgets (Tieleman and Hinton, 2012).
var RMSProp = Optimizer{
	Name: "rmsprop", About: "scales by a running mean of them",
	Equation: []string{"v ← ρ v + (1 − ρ) g²", "θ ← θ − η g / (√v + ε)"},
	Slots:    []string{"v"}, Keys: []string{"rho", "eps"}, Defaults: Settings{Rho: 0.99, Eps: 1e-8},
	single: rmsprop[float32], double: rmsprop[float64],
}

func rmsprop[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	g := gradient.Whole()
	kernel.Adapt(s.Theta, g, s.Slots[0], g, kernel.Adaptive{Beta2: k.Rho, Gain2: 1 - k.Rho, RateG: eta, Eps: k.Eps})
}
