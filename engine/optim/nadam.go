package optim

import (
	"math"

	"descent/engine/kernel"
)

// NAdam is Adam with Nesterov's look-ahead (Dozat, 2016). Its momentum warms up
// as μₜ = β₁(1 − ½·0.96^(0.004t)), and with Πₜ = μ₁…μₜ,
//
//	m′ = μₜ₊₁ m/(1 − Πₜ₊₁) + (1 − μₜ) g/(1 − Πₜ)
var NAdam = define(Optimizer{
	Name:        "nadam",
	About:       "Adam that looks ahead",
	Paper:       "Dozat, 2016",
	Padded:      Padded{nadam[float32], nadam[float64]},
	HighestRate: 1,
	Adaptive:    true,
	Momentum:    "beta1",
	Torch:       func(keys Values) string { return torchCall("NAdam", keys, torchBetas(keys)) },
})

var nadamFade = 0.004 * math.Log(0.96)

// leastExponent keeps a term that is far below rounding from turning denormal.
const leastExponent = -50

func nadam[T kernel.Float](s *State[T], keys Values) Step[T] {
	means := newMoments(s, keys)
	mu := func(t int) float64 {
		return means.beta1 * (1 - math.Exp(max(leastExponent, nadamFade*float64(t)))/2)
	}
	return func(f Objective[T], rate float64) {
		now, next := mu(s.Step), mu(s.Step+1)
		correction := nextCorrection(*means.correction1, now)
		*means.correction1 = correction
		means.step(f, rate*next/nextCorrection(correction, next), rate*(1-now)/correction, 0)
	}
}
