package optim

import (
	"math"

	"descent/engine/kernel"
)

const (
	firstMoment  = "m ← β₁ m + (1 − β₁) g"
	secondMoment = "v ← β₂ v + (1 − β₂) g²"
)

// Adam is RMSProp with momentum (Kingma and Ba, 2015). Both means start at
// zero, which m′ = m/(1 − β₁ᵗ) and v′ = v/(1 − β₂ᵗ) make up for.
var Adam = Optimizer{
	Name: "adam", About: "RMSProp with momentum",
	Equation: []string{firstMoment, secondMoment, "θ ← θ − η m′ / (√v′ + ε)"},
	Slots:    []string{"m", "v"}, Keys: []string{"beta1", "beta2", "eps"},
	Defaults: Settings{Beta1: 0.9, Beta2: 0.999, Eps: 1e-8},
	single:   adam[float32], double: adam[float64],
}

// AdamW also shrinks θ, apart from the gradient (Loshchilov and Hutter, 2019).
var AdamW = Optimizer{
	Name: "adamw", About: "Adam with decoupled weight decay",
	Equation: []string{firstMoment, secondMoment, "θ ← θ − η m′ / (√v′ + ε) − η λ θ"},
	Slots:    Adam.Slots, Keys: []string{"beta1", "beta2", "eps", "decay"},
	Defaults: Settings{Beta1: 0.9, Beta2: 0.999, Eps: 1e-8, Decay: 0.01},
	single:   adam[float32], double: adam[float64],
}

func adam[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], eta float64) {
	s.Scalars[0] = warm(s.Scalars[0], k.Beta1)
	moments(s, k, gradient, eta/s.Scalars[0], 0, eta*k.Decay)
}

// warm takes 1 − p to 1 − βp. In this form no power of β turns denormal.
func warm(correction, beta float64) float64 { return beta*correction + (1 - beta) }

// moments moves m and v, and steps by (rateM·m + rateG·g)/(√v′ + ε) + decay·θ.
func moments[T kernel.Float](s *State[T], k *Settings, gradient Gradient[T], rateM, rateG, decay float64) {
	s.Scalars[1] = warm(s.Scalars[1], k.Beta2)
	root := math.Sqrt(s.Scalars[1]) // multiplies above and below, so the kernel can use v for v′
	g, l2 := gradient.Apart()
	kernel.Adapt(s.Theta, s.Slots[0], s.Slots[1], g, kernel.Adaptive{
		Beta1: k.Beta1, Beta2: k.Beta2, Gain2: 1 - k.Beta2,
		RateM: rateM * root, RateG: rateG * root, Eps: k.Eps * root, Decay: decay, L2: l2,
	})
}
