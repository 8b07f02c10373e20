package optim

import (
	"descent/engine/kernel"
	"descent/engine/tensor"
)

// A Rule starts an optimizer for one lane. It asks s for the state that it
// needs, gives that its start values, and returns the function that takes a step.
//
// All that lasts from one step to the next must be in s. A lane is saved, copied
// and stepped back by overwriting the contents of s between steps.
type Rule[T kernel.Float] func(s *State[T], keys Values) Step[T]

// A Step moves θ once. The rate has the lane's schedule and edits in it.
type Step[T kernel.Float] func(f Objective[T], rate float64)

// Padded is a rule that works on the model's own memory, in either precision.
// There every vector is whole cache lines, as the kernels need, and has padding
// inside it. The rule must keep the padding of θ and of every point at zero.
type Padded struct {
	Single Rule[float32]
	Double Rule[float64]
}

// An Objective is the loss on one step's batch of rows. A gradient that it
// returns may be overwritten, and lasts until the next call.
type Objective[T kernel.Float] interface {
	// Gradient is g: the Slope at a point, plus L2 times the present θ.
	Gradient(point []T) []T
	// Slope is the gradient of Loss, shortened to the lane's clip if it has one.
	Slope(point []T) []T
	// Loss is the mean of the rows' losses, or their sum under --reduction sum.
	Loss(point []T) float64
	// LossAndSlope gives both from one pass over the rows.
	LossAndSlope(point []T) (loss float64, slope []T)
	// L2 is the lane's penalty.
	L2() float64
	// Mix is x ← a·x + b·Gradient(point). It often needn't store g.
	Mix(x []T, a, b float64, point []T)
	// AllRows is the objective over all the training rows, as one batch.
	AllRows() Objective[T]
	// Weight is what Loss is to the mean loss: 1, or under --reduction sum the number of rows.
	Weight() float64
	// StartsEpoch reports whether the batch is the first of its epoch.
	StartsEpoch() bool
}

// State is all that a lane carries from step to step.
type State[T kernel.Float] struct {
	Theta  []T
	Layout tensor.Layout // of Theta
	Step   int           // the one being taken, from 1
	// Trials is nil for a lane alone. In a stack it holds each trial's keys, with
	// its lr: one for each position of a line. Theta then has no padding, and no Layout.
	Trials []Values

	Vectors []Buffer[T]       // shaped like Theta
	Arrays  []Buffer[float64] // of any size
}

// A Buffer is a named piece of a rule's state.
type Buffer[T kernel.Float] struct {
	Name   string
	Values []T
}

// Vector adds zeros shaped like θ to the state.
func (s *State[T]) Vector(name string) []T {
	values := s.Scratch()
	s.Vectors = append(s.Vectors, Buffer[T]{name, values})
	return values
}

// Numbers adds n zeros to the state.
func (s *State[T]) Numbers(name string, n int) []float64 {
	values := make([]float64, n)
	s.Arrays = append(s.Arrays, Buffer[float64]{name, values})
	return values
}

// Scratch returns zeros shaped like θ that are no part of the state.
func (s *State[T]) Scratch() []T { return kernel.Alloc[T](len(s.Theta)) }

// Start starts an optimizer on a model's own memory. Keys that are left out get their defaults.
func Start[T kernel.Float](o *Optimizer, s *State[T], keys Values) Step[T] {
	keys = o.WithDefaults(keys)
	if rule := inPrecision[T](o.Padded); rule != nil {
		return rule(s, keys)
	}
	return startPlain(o.Rule, s, keys)
}

func inPrecision[T kernel.Float](p Padded) Rule[T] {
	if rule, ok := any(p.Single).(Rule[T]); ok {
		return rule
	}
	return any(p.Double).(Rule[T])
}
