package optim

import "descent/engine/kernel"

// SVRG takes the noise out of a batch's gradient. Once an epoch it keeps an anchor
// and the true gradient μ there. What the batch gets wrong at the anchor, it gets
// nearly as wrong at θ, so that much is taken away. An epoch costs three passes.
var SVRG = Optimizer{
	Name:  "svrg",
	About: "cancels a batch's noise against an anchor",
	Paper: "Johnson and Zhang, 2013",
	Equation: []string{
		"once an epoch, anchor ← θ",
		"once an epoch, μ ← g over all rows",
		"θ ← θ − η (g − g at the anchor + μ)",
	},
	Sets:           map[int]string{0: "anchor", 1: "mu"},
	Padded:         Padded{svrg[float32], svrg[float64]},
	UsualRate:      0.05,
	InsteadOfTorch: "PyTorch has no SVRG: it needs a second copy of the model for the anchor, and a loop of your own",
}

func svrg[T kernel.Float](s *State[T], _ Values) Step[T] {
	theta, anchor, mu, correction := s.Theta, s.Vector("anchor"), s.Vector("mu"), s.Scratch()
	return func(f Objective[T], rate float64) {
		if f.StartsEpoch() {
			all := f.AllRows()
			copy(anchor, theta)
			slope := all.Slope(anchor)
			kernel.Mix(mu, 1/all.Weight(), slope, 0, slope) // the mean, whatever the reduction
		}
		kernel.Mix(correction, f.Weight(), mu, -1, f.Slope(anchor))
		f.Mix(theta, 1, -rate, theta)
		kernel.Mix(theta, 1, theta, -rate, correction)
	}
}
