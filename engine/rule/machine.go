package rule

import (
	"slices"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// An Objective is the loss on one step's batch. A gradient lasts until its next call.
type Objective[T kernel.Float] interface {
	Gradient(point []T) []T
	Loss(point []T) float64
	LossAndSlope(point []T) (loss float64, slope []T)
	L2() float64
}

// A StackObjective is what a stack's objective must also be, if its rule reads loss.
type StackObjective[T kernel.Float] interface {
	// Losses is Loss for each trial.
	Losses(point []T) []float64
}

// A Host is the lane, or the stack of trials, that a rule runs on.
//
// A stack has one trial in each position of a 64-byte line, so that θ is a line
// for each parameter, and the layout counts lines. No trial's values reach
// another's. Positions beyond the last trial copy its keys.
type Host[T kernel.Float] struct {
	Theta  []T
	Layout tensor.Layout
	Step   *int // the one being taken, from 1

	Keys    []map[string]float64 // the lane's, or each trial's with its lr
	Stacked bool

	// Vector and Numbers allocate state, which is zero before the first step.
	// In a stack, a number has a value for each position.
	Vector  func(name string) []T
	Numbers func(name string, n int) []float64
}

// A Machine runs a rule file. All that lasts between its steps is in its host's state.
type Machine[T kernel.Float] struct {
	host    Host[T]
	file    *File
	width   int // values to a parameter
	padding []tensor.Span
	vectors map[string]*kernel.Operand[T]
	inputs  map[string][]float64 // the numbers that change: t, lr, loss and the state
	later   *routine[T]
	state   []*kernel.Operand[T] // θ, and then the vectors in the order in which the host made them
}

// NewMachine allocates the rule's state in the host.
func NewMachine[T kernel.Float](f *File, host Host[T]) *Machine[T] {
	m := &Machine[T]{host: host, file: f, width: 1}
	if host.Stacked {
		m.width = kernel.Lanes[T]()
	}
	for _, span := range host.Layout.Padding(len(host.Theta) / m.width) {
		m.padding = append(m.padding, tensor.Span{From: span.From * m.width, To: span.To * m.width})
	}
	m.state = append(m.state, kernel.NewOperand(host.Theta))
	m.vectors = map[string]*kernel.Operand[T]{Theta: m.state[0]}
	m.inputs = map[string][]float64{Time: {0}, Rate: make([]float64, m.width), Loss: make([]float64, m.width)}
	for _, variable := range f.State {
		if variable.Vector {
			m.vectors[variable.Name] = kernel.NewOperand(host.Vector(variable.Name))
			m.state = append(m.state, m.vectors[variable.Name])
		} else {
			m.inputs[variable.Name] = host.Numbers(variable.Name, m.width)
		}
	}
	m.later = m.link(f.later)
	return m
}

// Lend has the next steps of a Local rule work on another vector in place of θ,
// which is number 0, or of one of its state's. All must have one length, no more than θ's.
func (m *Machine[T]) Lend(number int, vector []T) { m.state[number].Point(vector) }

// Step moves θ once. In a stack, rate multiplies each trial's own lr.
func (m *Machine[T]) Step(f Objective[T], rate float64) {
	r, t, theta := m.later, *m.host.Step, m.state[0].Data()
	if t == 1 && m.file.first != nil {
		r = m.link(m.file.first)
	}
	r.time[0] = float64(t)
	if rate != r.rate {
		m.setRate(r, rate)
	}
	if r.takesLoss {
		m.takeLoss(f, r.loss)
	}
	for i := range r.passes {
		p := &r.passes[i]
		for _, g := range p.gradients {
			m.takeGradient(f, g)
		}
		update(p.registers, t)
		p.program.Run(len(theta))
	}
	for _, result := range r.results {
		for i := range result.state {
			result.state[i] = result.register.at(i)
		}
	}
	if len(theta) == len(m.host.Theta) && &theta[0] == &m.host.Theta[0] { // one that was lent has no padding
		m.clearPadding(theta)
	}
}

func (m *Machine[T]) setRate(r *routine[T], rate float64) {
	r.rate = rate
	for i, own := range r.ownRates {
		r.rates[i] = rate * own
	}
	update(r.withRate, 0)
}

func (m *Machine[T]) takeLoss(f Objective[T], loss []float64) {
	if m.host.Stacked {
		copy(loss, f.(StackObjective[T]).Losses(m.host.Theta))
	} else {
		loss[0] = f.Loss(m.host.Theta)
	}
}

func (m *Machine[T]) takeGradient(f Objective[T], g gradientCall[T]) {
	point := g.point.Data()
	if g.computed {
		m.clearPadding(point)
	}
	var result []T
	if g.loss == nil {
		result = f.Gradient(point)
	} else {
		g.loss[0], result = f.LossAndSlope(point)
		kernel.Mix(result, 1, result, f.L2(), point)
	}
	if g.kept {
		copy(g.result.Data(), result)
	} else {
		g.result.Point(result)
	}
}

// clearPadding undoes what a rule such as theta + 1 does between the parameters.
// All the padding goes through the same arithmetic, so the first tells of the rest.
func (m *Machine[T]) clearPadding(vector []T) {
	if len(m.padding) == 0 {
		return
	}
	first := vector[m.padding[0].From:][:m.width]
	if slices.ContainsFunc(first, func(x T) bool { return x != 0 }) {
		for _, span := range m.padding {
			clear(vector[span.From:span.To])
		}
	}
}
