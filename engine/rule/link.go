package rule

import (
	"slices"

	"descent/engine/formula"
	"descent/engine/kernel"
)

// A routine is a plan, tied to a machine's memory.
type routine[T kernel.Float] struct {
	passes    []pass[T]
	withRate  []*register[T] // worked out only when the rate changes
	results   []result[T]
	takesLoss bool // in a pass over the rows of its own

	rate              float64   // that withRate was last worked out for
	ownRates          []float64 // that it multiplies
	rates, time, loss []float64
}

type pass[T kernel.Float] struct {
	gradients []gradientCall[T]
	registers []*register[T]
	program   kernel.Program[T]
}

type gradientCall[T kernel.Float] struct {
	point, result *kernel.Operand[T]
	computed      bool      // the point is not θ
	kept          bool      // the result must outlast the objective's next call
	loss          []float64 // where the loss goes, if it comes with this gradient
}

type result[T kernel.Float] struct {
	state    []float64
	register *register[T]
}

// A linker makes a routine.
type linker[T kernel.Float] struct {
	*Machine[T]
	plan      *plan
	registers map[*number]*register[T]
	rooms     map[place]*kernel.Operand[T]
	borrowed  map[*vector]*kernel.Operand[T] // the gradients that stay with the objective
	totals    map[*vector][]T
}

func (m *Machine[T]) link(p *plan) *routine[T] {
	l := linker[T]{
		Machine: m, plan: p, registers: map[*number]*register[T]{nil: {}},
		rooms: map[place]*kernel.Operand[T]{}, borrowed: map[*vector]*kernel.Operand[T]{}, totals: map[*vector][]T{},
	}
	r := &routine[T]{
		passes: make([]pass[T], len(p.stages)), takesLoss: p.usesLoss, ownRates: []float64{1},
		rates: m.inputs[Rate], time: m.inputs[Time], loss: m.inputs[Loss],
	}
	if m.host.Stacked {
		r.ownRates = m.key(Rate)
	}
	var fixed []*register[T]
	for i, s := range p.stages {
		pass := &r.passes[i]
		for _, v := range s.gradients {
			_, kept := p.places[v]
			atTheta := v.x.source == stored && v.x.name == Theta
			call := gradientCall[T]{point: l.operand(v.x), result: l.operand(v), computed: !atTheta, kept: kept}
			if atTheta && r.takesLoss && !m.host.Stacked {
				call.loss, r.takesLoss = r.loss, false
			}
			pass.gradients = append(pass.gradients, call)
		}
		byPace := map[pace]*[]*register[T]{never: &fixed, withRate: &r.withRate, eachStep: &pass.registers}
		for _, n := range s.numbers {
			l.registers[n] = l.register(n)
			*byPace[n.pace] = append(*byPace[n.pace], l.registers[n])
		}
		for _, v := range s.code {
			pass.program.Append(l.instruction(v))
		}
	}
	for name, n := range p.results {
		r.results = append(r.results, result[T]{state: m.inputs[name], register: l.registers[n]})
	}
	update(fixed, 0)
	m.setRate(r, 0)
	for _, register := range r.passes[0].registers {
		for i := range register.powers { // whose base is known only now
			register.powers[i] = newPowers(register.a.at(i))
		}
	}
	return r
}

// key returns a key's value at each position.
func (m *Machine[T]) key(name string) []float64 {
	values := make([]float64, m.width)
	for i := range values {
		values[i] = m.host.Keys[min(i, len(m.host.Keys)-1)][name]
	}
	return values
}

func (l *linker[T]) register(n *number) *register[T] {
	r := &register[T]{op: n.op}
	switch {
	case n.op == formula.Number:
		r.values[0] = n.value
	case n.op == formula.Sum:
		r.total, r.last = l.totals[n.total], l.width-1
	case n.source == stored && n.pace == never:
		values := slices.Compact(l.key(n.name))
		if len(values) > 1 {
			values = l.key(n.name)
		}
		r.last = copy(r.values[:], values) - 1
	case n.source == stored:
		r.from = l.inputs[n.name]
		r.last = len(r.from) - 1
	default:
		r.a, r.b, r.c = l.registers[n.args[0]], l.registers[n.args[1]], l.registers[n.args[2]]
		r.last = max(r.a.last, r.b.last, r.c.last)
		if n.op == formula.Pow && n.args[0].pace == never && n.args[1].name == Time {
			r.powers = make([]powers, r.last+1)
		}
	}
	return r
}

func (l *linker[T]) instruction(v *vector) kernel.Instruction[T] {
	in := kernel.Instruction[T]{Op: v.op, X: l.operand(v.x), Y: l.operand(v.y), Z: l.operand(v.z), A: l.line(v.a), B: l.line(v.b)}
	switch v.op {
	case kernel.OpSum:
		l.totals[v] = kernel.Alloc[T](kernel.Lanes[T]())
		in.A = l.totals[v]
		return in
	case kernel.OpCall:
		in.Func = func(x, y float64) float64 { return v.call.Apply(x, y, 0) }
	}
	in.Dst = l.operand(v)
	return in
}

func (l *linker[T]) line(n *number) []T {
	if n == nil {
		return nil
	}
	r := l.registers[n]
	if r.line == nil {
		r.line = kernel.Alloc[T](kernel.Lanes[T]())
	}
	return r.line
}

func (l *linker[T]) operand(v *vector) *kernel.Operand[T] {
	if v == nil {
		return nil
	}
	at, placed := l.plan.places[v]
	switch {
	case v.source == stored:
		return l.stored(v.name)
	case !placed:
		if l.borrowed[v] == nil {
			l.borrowed[v] = kernel.NewOperand[T](nil)
		}
		return l.borrowed[v]
	case at.name != "":
		return l.stored(at.name)
	case l.rooms[at] != nil:
	case at.whole:
		l.rooms[at] = kernel.NewOperand(kernel.Alloc[T](len(l.host.Theta)))
	default:
		l.rooms[at] = kernel.NewScratch[T]()
	}
	return l.rooms[at]
}

func (m *Machine[T]) stored(name string) *kernel.Operand[T] {
	if name == live && m.vectors[live] == nil {
		ones := kernel.Alloc[T](len(m.host.Theta))
		for i := range ones {
			ones[i] = 1
		}
		m.clearPadding(ones)
		m.vectors[live] = kernel.NewOperand(ones)
	}
	return m.vectors[name]
}
