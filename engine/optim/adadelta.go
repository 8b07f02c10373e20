package optim

import "descent/engine/kernel"

// Adadelta sizes each step by the steps before it (Zeiler, 2012).
var Adadelta = Optimizer{
	Name: "adadelta", About: "sizes steps by earlier steps",
	Equation: []string{"v ← ρ v + (1 − ρ) g²", "Δ = g √((u + ε) / (v + ε))", "u ← ρ u + (1 − ρ) Δ²", "θ ← θ − η Δ"},
	Slots:    []string{"u", "v"}, Keys: []string{"rho", "eps"}, Defaults: Settings{Rho: 0.9, Eps: 1e-6},
	single: adadelta[float32], double: adadelta[float64],
}

func adadelta[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	kernel.Adadelta(s.Theta, s.Slots[0], s.Slots[1], gradient.Whole(), k.Rho, k.Eps, eta)
}
