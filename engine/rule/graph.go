package rule

import (
	"math"
	"slices"

	"descent/engine/formula"
	"descent/engine/kernel"
)

// A source says where a node's value comes from.
type source uint8

const (
	computed source = iota // by its operation
	stored                 // it has a name: it is given, a key, or state as the step began
	gradient               // the objective works it out, at the point x
)

// A pace says how often a number changes.
type pace uint8

const (
	never pace = iota
	withRate
	eachStep
)

// A number is one value for all parameters, or in a stack one for each trial.
type number struct {
	source source
	name   string
	op     formula.Op
	args   [3]*number
	value  float64 // of a formula.Number
	total  *vector // of a formula.Sum: the instruction that adds it up
	pace   pace
	stage  int
}

// A vector has a value for each parameter. If computed, it is one instruction.
//
// A sum must be finished before its number is used, and a point before its
// gradient is taken. Each of these starts a new stage, which is one more pass
// over the parameters. A node's stage is the first in which it can be had.
type vector struct {
	source  source
	name    string // tells apart the copies that become state
	op      kernel.Op
	call    formula.Op // of a kernel.OpCall
	x, y, z *vector
	a, b    *number
	stage   int
}

func (v *vector) is(op kernel.Op) bool { return v.source == computed && v.op == op }

// A term is the value of a formula: a factor, times a vector if it has one.
// Factors multiply as numbers, once a step, and ride along until an instruction
// can apply them for nothing. So lr * m / (1 - beta^t) costs no pass of its own.
type term struct {
	factor *number
	vector *vector
}

// live names a vector that is 1 at the parameters and 0 in the padding between them.
const live = "(live)"

// A graph is a rule's step with each name replaced by its value. Equal nodes are one node.
type graph struct {
	file     *File
	names    map[string]term
	assigned []string // in the order of their last lines
	numbers  map[number]*number
	vectors  map[vector]*vector

	zero, one *number
}

func newGraph(f *File, starts, lines []Assignment) *graph {
	g := &graph{file: f, names: map[string]term{}, numbers: map[number]*number{}, vectors: map[vector]*vector{}}
	g.zero, g.one = g.constant(0), g.constant(1)
	for _, key := range f.Keys {
		g.names[key.Name] = term{factor: g.storedNumber(key.Name, never)}
	}
	g.names[Rate] = term{factor: g.storedNumber(Rate, withRate)}
	g.names[Time] = term{factor: g.storedNumber(Time, eachStep)}
	g.names[Loss] = term{factor: g.storedNumber(Loss, eachStep)}
	g.names[Theta] = g.whole(g.storedVector(Theta))
	g.names[Gradient] = g.gradient(g.names[Theta])
	for _, variable := range f.State {
		g.names[variable.Name] = term{factor: g.storedNumber(variable.Name, eachStep)}
		if variable.Vector {
			g.names[variable.Name] = g.whole(g.storedVector(variable.Name))
		}
	}
	for _, line := range slices.Concat(starts, lines) {
		g.assign(line.Name, g.term(line.Formula))
	}
	return g
}

func (g *graph) assign(name string, value term) {
	if g.file.holdsVector(name) {
		value = g.whole(g.plain(value))
	}
	g.names[name] = value
	g.assigned = slices.DeleteFunc(g.assigned, func(earlier string) bool { return earlier == name })
	g.assigned = append(g.assigned, name)
}

func intern[Node comparable](all map[Node]*Node, node Node) *Node {
	if all[node] == nil {
		all[node] = &node
	}
	return all[node]
}

func (g *graph) constant(value float64) *number {
	return intern(g.numbers, number{op: formula.Number, value: value})
}

func (g *graph) storedNumber(name string, p pace) *number {
	return intern(g.numbers, number{source: stored, name: name, op: formula.Name, pace: p})
}

func (g *graph) storedVector(name string) *vector {
	return intern(g.vectors, vector{source: stored, name: name})
}

func (g *graph) number(op formula.Op, args ...*number) *number {
	n := number{op: op}
	for i, arg := range args {
		n.args[i], n.pace, n.stage = arg, max(n.pace, arg.pace), max(n.stage, arg.stage)
	}
	return intern(g.numbers, n)
}

func (g *graph) times(a, b *number) *number {
	switch g.one {
	case a:
		return b
	case b:
		return a
	}
	return g.number(formula.Mul, a, b)
}

func (g *graph) over(a, b *number) *number {
	if b == g.one {
		return a
	}
	return g.times(a, g.number(formula.Div, g.one, b))
}

// negative moves the sign of a product to the factor that changes less often.
func (g *graph) negative(n *number) *number {
	if n.op == formula.Mul && n.args[0].pace < n.pace {
		return g.times(g.negative(n.args[0]), n.args[1])
	}
	return g.number(formula.Neg, n)
}

func (g *graph) instruction(v vector) *vector {
	for _, operand := range v.operands() {
		v.stage = max(v.stage, operand.stage)
	}
	for _, coefficient := range v.coefficients() {
		v.stage = max(v.stage, coefficient.stage)
	}
	return intern(g.vectors, v)
}

func (v *vector) operands() []*vector {
	return slices.DeleteFunc([]*vector{v.x, v.y, v.z}, func(x *vector) bool { return x == nil })
}

func (v *vector) coefficients() []*number {
	return slices.DeleteFunc([]*number{v.a, v.b}, func(n *number) bool { return n == nil })
}

func (g *graph) whole(v *vector) term { return term{factor: g.one, vector: v} }

// plain turns a term into a vector with no factor.
func (g *graph) plain(t term) *vector {
	switch {
	case t.vector == nil:
		return g.instruction(vector{op: kernel.OpFill, a: t.factor})
	case t.factor == g.one:
		return t.vector
	}
	return g.instruction(vector{op: kernel.OpAffine, a: t.factor, x: t.vector, b: g.zero})
}

func (g *graph) gradient(point term) term {
	v := vector{source: gradient, x: g.plain(point)}
	if v.x.source != stored {
		v.stage = v.x.stage + 1
	}
	return g.whole(intern(g.vectors, v))
}

func (g *graph) term(e *formula.Expr) term {
	switch e.Op {
	case formula.Number:
		return term{factor: g.constant(e.Value)}
	case formula.Name:
		return g.names[e.Name]
	case formula.Grad:
		return g.gradient(g.term(e.Args[0]))
	}
	var args []term
	var factors []*number
	for _, arg := range e.Args {
		t := g.term(arg)
		args, factors = append(args, t), append(factors, t.factor)
	}
	switch {
	case e.Op == formula.Sum:
		return term{factor: g.sum(args[0])}
	case e.Op == formula.Norm:
		return term{factor: g.number(formula.Sqrt, g.sum(g.multiply(args[0], args[0])))}
	case !slices.ContainsFunc(args, func(t term) bool { return t.vector != nil }):
		return term{factor: g.number(e.Op, factors...)}
	case e.Op == formula.Pow:
		if exponent, ok := e.Args[1].Constant(); ok {
			return g.power(args[0], exponent)
		}
	}
	return g.elementwise(e.Op, args)
}

func (g *graph) sum(t term) *number {
	if t.vector == nil {
		return t.factor
	}
	total := g.instruction(vector{op: kernel.OpSum, x: t.vector, y: g.storedVector(live)})
	return g.times(t.factor, intern(g.numbers, number{op: formula.Sum, total: total, pace: eachStep, stage: total.stage + 1}))
}

var instructions = map[formula.Op]kernel.Op{
	formula.Abs: kernel.OpAbs, formula.Sign: kernel.OpSign, formula.Min: kernel.OpMin, formula.Max: kernel.OpMax,
	formula.Less: kernel.OpLess, formula.LessOrEqual: kernel.OpLessOrEqual,
	formula.Equal: kernel.OpEqual, formula.NotEqual: kernel.OpNotEqual, formula.Choose: kernel.OpSelect,
}

// elementwise takes arguments of which at least one is a vector.
func (g *graph) elementwise(op formula.Op, args []term) term {
	switch op {
	case formula.Neg:
		return g.negate(args[0])
	case formula.Add:
		return g.add(args[0], args[1])
	case formula.Sub:
		return g.add(args[0], g.negate(args[1]))
	case formula.Mul:
		return g.multiply(args[0], args[1])
	case formula.Div:
		return g.divide(args[0], args[1])
	case formula.Sqrt:
		return g.root(args[0])
	}
	var operands [3]*vector
	for i, arg := range args {
		operands[i] = g.plain(arg)
	}
	v := vector{op: kernel.OpCall, call: op, x: operands[0], y: operands[1], z: operands[2]}
	if quick, ok := instructions[op]; ok {
		v.op = quick
	}
	return g.whole(g.instruction(v))
}

func (g *graph) negate(t term) term { return term{factor: g.negative(t.factor), vector: t.vector} }

func (g *graph) root(t term) term {
	return g.whole(g.instruction(vector{op: kernel.OpRoot, a: t.factor, x: t.vector, b: g.zero}))
}

// fused holds the instructions that add a product or a quotient as they work it out.
var fused = map[kernel.Op]kernel.Op{kernel.OpProduct: kernel.OpMixProduct, kernel.OpQuotient: kernel.OpMixQuotient}

func fuses(v *vector) bool { return v.is(kernel.OpProduct) || v.is(kernel.OpQuotient) }

func (g *graph) add(left, right term) term {
	if left.vector == nil || right.vector != nil && fuses(left.vector) && !fuses(right.vector) {
		left, right = right, left
	}
	x, y := left.vector, right.vector
	v := vector{op: kernel.OpMix, a: left.factor, x: x, b: right.factor, y: y}
	switch {
	case y == nil && x.is(kernel.OpRoot) && x.b == g.zero && left.factor == g.one:
		v.op, v.a, v.x = kernel.OpRoot, x.a, x.x
	case y == nil:
		v.op = kernel.OpAffine
	case fuses(y):
		v.op, v.y, v.z = fused[y.op], y.x, y.y
	}
	return g.whole(g.instruction(v))
}

func (g *graph) multiply(left, right term) term {
	product := term{factor: g.times(left.factor, right.factor)}
	switch {
	case left.vector == nil:
		product.vector = right.vector
	case right.vector == nil:
		product.vector = left.vector
	default:
		product.vector = g.instruction(vector{op: kernel.OpProduct, x: left.vector, y: right.vector})
	}
	return product
}

func (g *graph) divide(above, below term) term {
	quotient := term{factor: g.over(above.factor, below.factor), vector: above.vector}
	if below.vector != nil {
		x := g.plain(term{factor: g.one, vector: above.vector})
		quotient.vector = g.instruction(vector{op: kernel.OpQuotient, x: x, y: below.vector})
	}
	return quotient
}

// power raises a vector by products and a root where it can, as those have kernels.
func (g *graph) power(base term, exponent float64) term {
	const highest = 8
	switch size := math.Abs(exponent); {
	case size > highest || math.Mod(size, 0.5) != 0 || size == 0:
		return g.elementwise(formula.Pow, []term{base, {factor: g.constant(exponent)}})
	case exponent < 0:
		return g.divide(term{factor: g.one}, g.power(base, size))
	case exponent == 0.5:
		return g.root(base)
	case exponent == 1:
		return base
	}
	return g.multiply(g.power(base, exponent-1), base)
}
