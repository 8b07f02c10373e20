package optim

import (
	"math"

	"descent/engine/kernel"
)

// NAdam is Adam with Nesterov's look-ahead (Dozat, 2016). Its momentum warms up
// as μₜ = β₁(1 − ½·0.96^(0.004t)), and with Πₜ = μ₁…μₜ,
//
//	m′ = μₜ₊₁ m/(1 − Πₜ₊₁) + (1 − μₜ) g/(1 − Πₜ)
var NAdam = Optimizer{
	Name: "nadam", About: "Adam that looks ahead",
	Equation: []string{firstMoment, secondMoment, "θ ← θ − η (μ m′ + (1 − μ) g′) / (√v′ + ε)"},
	Slots:    Adam.Slots, Keys: Adam.Keys, Defaults: Adam.Defaults,
	single: nadam[float32], double: nadam[float64],
}

var nadamFade = 0.004 * math.Log(0.96)

func nadam[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	mu := func(t int) float64 { return k.Beta1 * (1 - math.Exp(max(-50, nadamFade*float64(t)))/2) }
	now, next := mu(s.Step), mu(s.Step+1)
	s.Scalars[0] = warm(s.Scalars[0], now)
	moments(s, k, gradient, eta*next/warm(s.Scalars[0], next), eta*(1-now)/s.Scalars[0], 0)
}
