package optim

import (
	"fmt"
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
	Name:     "adam",
	About:    "RMSProp with momentum",
	Equation: []string{firstMoment, secondMoment, "θ ← θ − η m′ / (√v′ + ε)"},
	Keys: []Key{
		{Name: "beta1", Symbol: "β₁", Default: 0.9, Range: Share},
		{Name: "beta2", Symbol: "β₂", Default: 0.999, Range: Share},
		epsilon(1e-8),
	},
	Padded:      Padded{adam[float32], adam[float64]},
	HighestRate: 1,
	Adaptive:    true,
	Momentum:    "beta1",
	Torch:       func(keys Values) string { return torchCall("Adam", keys, torchBetas(keys)) },
}

func torchBetas(keys Values) string {
	return fmt.Sprintf(", betas=(%g, %g), eps=%g", keys["beta1"], keys["beta2"], keys["eps"])
}

// adam is also AdamW's rule: Adam's decay is zero.
func adam[T kernel.Float](s *State[T], keys Values) Step[T] {
	means, decay := newMoments(s, keys), keys["decay"]
	return func(f Objective[T], rate float64) {
		means.corrections[0] = nextCorrection(means.corrections[0], means.beta1)
		means.step(f, rate/means.corrections[0], 0, rate*decay)
	}
}

// nextCorrection takes 1 − p to 1 − βp. In this form no power of β turns denormal.
func nextCorrection(correction, beta float64) float64 { return beta*correction + (1 - beta) }

// moments is the state that the Adams share.
type moments[T kernel.Float] struct {
	theta, m, v       []T
	corrections       []float64 // 1 − β₁ᵗ and 1 − β₂ᵗ
	beta1, beta2, eps float64
}

func newMoments[T kernel.Float](s *State[T], keys Values) *moments[T] {
	return &moments[T]{
		theta: s.Theta, m: s.Vector("m"), v: s.Vector("v"), corrections: s.Numbers("corrections", 2),
		beta1: keys["beta1"], beta2: keys["beta2"], eps: keys["eps"],
	}
}

// step moves m and v, and takes (rateM·m + rateG·g)/(√v′ + ε) + decay·θ from θ.
func (s *moments[T]) step(f Objective[T], rateM, rateG, decay float64) {
	s.corrections[1] = nextCorrection(s.corrections[1], s.beta2)
	root := math.Sqrt(s.corrections[1]) // multiplies above and below, so the kernel can use v for v′
	kernel.Adapt(s.theta, s.m, s.v, f.Slope(s.theta), kernel.Adaptive{
		Beta1: s.beta1, Beta2: s.beta2, Gain2: 1 - s.beta2,
		RateM: rateM * root, RateG: rateG * root, Eps: s.eps * root, Decay: decay, L2: f.L2(),
	})
}
