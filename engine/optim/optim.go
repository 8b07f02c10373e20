// Package optim holds the optimizers, one a file, each with all its facts.
// θ is the parameters, g a batch's gradient and η the learning rate.
package optim

import (
	"slices"

	"descent/engine/rule"
)

// An Optimizer is everything that other packages know of an update rule. One of
// your own needs only a Name and a Rule.
type Optimizer struct {
	Name  string
	About string
	Paper string // that it comes from: the authors and the year
	Keys  []Key  // beside those of every lane

	// File is the rule file that defines it, if one does.
	File *rule.File
	// Equation describes, for people, a rule that has no File.
	Equation []string
	// Sets names, by the index of a line of Equation, the state that the line sets.
	Sets map[int]string

	// Rule sees θ as plain numbers, in the order of --init.
	Rule Rule[float64]
	// Padded, if it is there, is used in place of Rule.
	Padded Padded
	// Stacked, if it is there, runs trials in lockstep. See [StartStacked].
	Stacked Padded
	// Local says that a parameter whose gradient is zero stays as it is, with its
	// state, and that no parameter bears on another. Its Step then works on whatever
	// the state's Theta and Vectors are at the time, if no longer than at the start.
	Local bool

	// UsualRate is where a search for its rate begins; 0.01 if zero.
	UsualRate float64
	// HighestRate is the most that a probe tries; 10 if zero.
	HighestRate float64
	// StepWork is about how many multiplications a step spends on each parameter,
	// if they are many. It keeps a probe's trials short.
	StepWork float64
	// Adaptive says that it divides by the size of its gradients, so that its
	// rate doesn't depend on their scale.
	Adaptive bool
	// FullBatch says that a lane that names no batch size takes all the rows.
	FullBatch bool
	// LineSearch says that it finds the length of each step itself, on the loss
	// over all the rows. It takes no smaller batch, and has no rate to probe or tune.
	LineSearch bool

	// Momentum names the key that says how much of the past it keeps, if any.
	Momentum string
	// Velocity names the vector v, if it steps by −ηv.
	Velocity string
	// StableRate is the rate above which its steps grow in a bowl of the given
	// curvature, which has no l2 in it. It is nil if there is no such simple limit.
	StableRate func(keys Values, curvature float64) float64

	// Torch returns the torch.optim call that takes the same steps, given a
	// lane's keys with lr and l2. It is nil if PyTorch has none.
	Torch func(Values) string
	// InsteadOfTorch says, where Torch is nil, what a user of PyTorch can do.
	InsteadOfTorch string
	// TorchOmitsL2 says that the call has no place for l2, which must then be added to the loss.
	TorchOmitsL2 bool
}

// Classic lists the nine that race on a surface unless others are named.
var Classic = []*Optimizer{&GD, &Momentum, &Nesterov, &Adagrad, &RMSProp, &Adadelta, &Adam, &AdamW, &NAdam}

// All lists the built-in optimizers.
var All = slices.Concat(Classic, []*Optimizer{&Lion, &ScheduleFree, &Prodigy, &Polyak, &Muon, &SVRG, &LBFGS})

// Named returns the built-in optimizer of that name, or nil.
func Named(name string) *Optimizer {
	if i := slices.IndexFunc(All, func(o *Optimizer) bool { return o.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}
