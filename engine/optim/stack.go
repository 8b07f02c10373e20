package optim

import "descent/engine/kernel"

// A StackObjective is an Objective over a stack of trials, in which parameter i
// of trial k is at i·Lanes + k. A stacked rule calls only Gradient and Losses.
type StackObjective[T kernel.Float] interface {
	Objective[T]
	// Losses is Loss for each trial.
	Losses(point []T) []float64
}

// Stacks reports whether the optimizer can run trials in lockstep.
func (o *Optimizer) Stacks() bool { return o.Stacked.Double != nil }

// StartStacked starts an optimizer that Stacks on the trials of s. Its step takes
// a [StackObjective], and a rate that multiplies each trial's own. Each of the
// rule's numbers is an array of s with a value for each trial.
func StartStacked[T kernel.Float](o *Optimizer, s *State[T]) Step[T] {
	trials := make([]Values, len(s.Trials))
	for i, keys := range s.Trials {
		trials[i] = o.WithDefaults(keys)
	}
	s.Trials = trials
	return inPrecision[T](o.Stacked)(s, nil)
}
