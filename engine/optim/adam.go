package optim

import (
	"fmt"
	"math"

	"descent/engine/kernel"
)

// Adam is RMSProp with momentum (Kingma and Ba, 2015). Both means start at
// zero, which m′ = m/(1 − β₁ᵗ) and v′ = v/(1 − β₂ᵗ) make up for.
var Adam = define(Optimizer{
	Name:        "adam",
	About:       "RMSProp with momentum",
	Paper:       "Kingma and Ba, 2015",
	Padded:      Padded{adam[float32], adam[float64]},
	HighestRate: 1,
	Adaptive:    true,
	Momentum:    "beta1",
	Torch:       func(keys Values) string { return torchCall("Adam", keys, torchBetas(keys)) },
})

func torchBetas(keys Values) string {
	beta := func(key string) string {
		if keys[key] == 0 { // PyTorch refuses an int
			return "0.0"
		}
		return fmt.Sprint(keys[key])
	}
	return fmt.Sprintf(", betas=(%s, %s), eps=%g", beta("beta1"), beta("beta2"), keys["eps"])
}

// adam is also AdamW's rule: Adam's decay is zero.
func adam[T kernel.Float](s *State[T], keys Values) Step[T] {
	means, decay := newMoments(s, keys), keys["decay"]
	return func(f Objective[T], rate float64) {
		correction := nextCorrection(*means.correction1, means.beta1)
		*means.correction1 = correction
		means.step(f, rate/correction, 0, rate*decay)
	}
}

// nextCorrection takes 1 − p to 1 − βp. In this form no power of β turns denormal.
func nextCorrection(correction, beta float64) float64 { return beta*correction + (1 - beta) }

// moments is the state that the Adams share.
type moments[T kernel.Float] struct {
	theta, m, v              []T
	correction1, correction2 *float64 // 1 − β₁ᵗ and 1 − β₂ᵗ
	beta1, beta2, eps        float64
}

func newMoments[T kernel.Float](s *State[T], keys Values) *moments[T] {
	return &moments[T]{
		theta: s.Theta, m: s.Vector("m"), v: s.Vector("v"),
		correction1: &s.Numbers("correction1", 1)[0], correction2: &s.Numbers("correction2", 1)[0],
		beta1: keys["beta1"], beta2: keys["beta2"], eps: keys["eps"],
	}
}

// step moves m and v, and takes (rateM·m + rateG·g)/(√v′ + ε) + decay·θ from θ.
func (s *moments[T]) step(f Objective[T], rateM, rateG, decay float64) {
	*s.correction2 = nextCorrection(*s.correction2, s.beta2)
	root := math.Sqrt(*s.correction2) // multiplies above and below, so the kernel can use v for v′
	kernel.Adapt(s.theta, s.m, s.v, f.Slope(s.theta), kernel.Adaptive{
		Beta1: s.beta1, Beta2: s.beta2, Gain2: 1 - s.beta2,
		RateM: rateM * root, RateG: rateG * root, Eps: s.eps * root, Decay: decay, L2: f.L2(),
	})
}
