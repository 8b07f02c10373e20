package optim

import (
	"embed"
	"math"
	"slices"

	"descent/engine/kernel"
	"descent/engine/rule"
	"descent/engine/tensor"
)

//go:embed *.rule
var definitions embed.FS

// ranges holds the built-in optimizers' keys to the values that make sense.
var ranges = map[string]Range{
	"gamma": Share, "rho": Share, "beta1": Share, "beta2": Share, "eps": Divisor, "decay": NonNegative,
}

// define completes a built-in optimizer from the rule file of its name. A Padded
// that it has already is a fused form of that file, which is quicker.
func define(o Optimizer) Optimizer {
	name := o.Name + ".rule"
	source, err := definitions.ReadFile(name)
	if err != nil {
		panic(err)
	}
	file, err := rule.Parse(name, string(source))
	if err != nil {
		panic(err)
	}
	o.adopt(file)
	for i, key := range o.Keys {
		o.Keys[i].Range = ranges[key.Name]
	}
	return o
}

// Parse makes an optimizer from the text of a rule file.
func Parse(name, source string) (*Optimizer, error) {
	file, err := rule.Parse(name, source)
	if err != nil {
		return nil, err
	}
	o := &Optimizer{Name: name, About: file.About, InsteadOfTorch: "PyTorch has none, as the rule is your own."}
	o.adopt(file)
	if !file.Reads(rule.Rate) && !slices.ContainsFunc(o.Keys, func(k Key) bool { return k.Name == Rate }) {
		o.Keys = append(o.Keys, Key{Name: Rate, Default: 1}) // every rate would do as well, so none is searched for
	}
	o.guessRates()
	return o, nil
}

// adopt takes all the facts that a rule file gives.
func (o *Optimizer) adopt(file *rule.File) {
	o.File, o.Local = file, file.Local()
	for _, key := range file.Keys {
		o.Keys = append(o.Keys, Key{Name: key.Name, Default: key.Default})
	}
	o.Stacked = Padded{Single: fromFile[float32](file), Double: fromFile[float64](file)}
	if o.Padded.Double == nil {
		o.Padded = o.Stacked
	}
}

// guessRates tells the probe and the search where to look, from how far the rule
// moves on two straight slopes, one far steeper than the other.
func (o *Optimizer) guessRates() {
	const (
		steeper = 1024
		rate    = 1e-3
		stride  = 0.1 // as a share of the rate; Adam's is 1 and Adadelta's 0.003
	)
	gentle, steep := o.firstMove(1, rate), o.firstMove(steeper, rate)
	o.Adaptive = steep < gentle*math.Sqrt(steeper)
	switch {
	case o.Adaptive && gentle >= stride*rate:
		o.HighestRate = 1
	case o.Adaptive:
		o.UsualRate = 1
	}
}

func (o *Optimizer) firstMove(slope, rate float64) (distance float64) {
	lines := o.File.Explain(rule.Situation{
		Step: 1, Rate: rate, Keys: o.WithDefaults(nil), Theta: []float64{1},
		Gradient: func([]float64) []float64 { return []float64{slope} },
		Loss:     func([]float64) float64 { return slope * slope },
	})
	for _, line := range lines {
		if line.Name == rule.Theta {
			distance = math.Abs(line.After.Numbers[0] - 1)
		}
	}
	return distance
}

// fromFile runs a rule file, for one lane or for a stack.
func fromFile[T kernel.Float](file *rule.File) Rule[T] {
	return func(s *State[T], keys Values) Step[T] {
		host := rule.Host[T]{
			Theta: s.Theta, Layout: s.Layout, Step: &s.Step, Keys: []map[string]float64{keys},
			Vector: s.Vector, Numbers: s.Numbers,
		}
		if s.Trials != nil {
			host.Stacked, host.Keys, host.Layout = true, nil, tensor.Flat(len(s.Theta)/kernel.Lanes[T]())
			for _, trial := range s.Trials {
				host.Keys = append(host.Keys, trial)
			}
		}
		machine := rule.NewMachine(file, host)
		if !file.Local() {
			return func(f Objective[T], rate float64) { machine.Step(f, rate) }
		}
		return func(f Objective[T], rate float64) {
			machine.Lend(0, s.Theta)
			for i := range s.Vectors {
				machine.Lend(1+i, s.Vectors[i].Values)
			}
			machine.Step(f, rate)
		}
	}
}
