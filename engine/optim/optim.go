// Package optim holds the update rules, one a file, each with its equation.
// θ is the parameters, g a batch's gradient and η the learning rate.
package optim

import "descent/engine/kernel"

// A Gradient is g: the slope of one batch's loss, plus l2·θ.
type Gradient[T kernel.Float] interface {
	// Whole returns g. The caller may overwrite it.
	Whole() []T
	// Apart returns the slope, and leaves the caller to add l2·θ.
	Apart() (slope []T, l2 float64)
	// Mix is x ← a·x + b·g, with the slope taken at the given point. It often
	// needn't store g.
	Mix(x []T, a, b float64, point []T)
}

// State is everything that a rule carries from step to step. All but Theta
// starts at zero.
type State[T kernel.Float] struct {
	Theta   []T
	Slots   [][]T // each shaped like Theta
	Scalars Scalars
	Step    int // counts from 1, the step being taken
	Scratch []T // shaped like Theta; means nothing between steps
}

// Scalars are the running numbers of a rule.
type Scalars [2]float64

// Settings are the rules' own keys.
type Settings struct {
	Gamma, Rho, Beta1, Beta2, Eps, Decay float64
}

// Adaptive reports whether the rule divides by the size of its gradients.
func (s Settings) Adaptive() bool { return s.Eps > 0 }

// Field returns the setting that a key names.
func (s *Settings) Field(key string) *float64 {
	return map[string]*float64{
		"gamma": &s.Gamma, "rho": &s.Rho, "beta1": &s.Beta1, "beta2": &s.Beta2, "eps": &s.Eps, "decay": &s.Decay,
	}[key]
}

// A Rule takes one step.
type Rule[T kernel.Float] func(s *State[T], k *Settings, gradient Gradient[T], eta float64)

// Optimizer describes a rule.
type Optimizer struct {
	Name     string
	About    string
	Equation []string
	Slots    []string // the names that Equation gives them
	Keys     []string
	Defaults Settings
	single   Rule[float32]
	double   Rule[float64]
}

// All lists the optimizers.
var All = []*Optimizer{&GD, &Momentum, &Nesterov, &Adagrad, &RMSProp, &Adadelta, &Adam, &AdamW, &NAdam}

// Named returns the optimizer of that name, or nil.
func Named(name string) *Optimizer {
	for _, o := range All {
		if o.Name == name {
			return o
		}
	}
	return nil
}

// RuleOf returns o's rule in precision T.
func RuleOf[T kernel.Float](o *Optimizer) Rule[T] {
	if rule, ok := any(o.single).(Rule[T]); ok {
		return rule
	}
	return any(o.double).(Rule[T])
}
