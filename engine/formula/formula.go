// Package formula is the small language in which surfaces and rule files are
// written: numbers, names, arithmetic, comparisons, a choice and a few functions.
package formula

import (
	"math"
	"slices"
)

// The limits on a formula, which keep it quick to read and to run.
const (
	MaxLength = 2000 // characters
	MaxDepth  = 200  // operations, one inside another
)

// An Op is what one node of a formula does.
type Op uint8

// The operations. A comparison gives 1 or 0.
const (
	Number Op = iota
	Name
	Add
	Sub
	Mul
	Div
	Pow
	Less
	LessOrEqual
	Equal
	NotEqual
	Min
	Max
	Choose // its second argument unless its first is 0, and otherwise its third
	Neg
	Sqrt
	Abs
	Sign
	Exp
	Log
	Sin
	Cos
	Tan
	Tanh
	Sum // these last three belong to rule files
	Norm
	Grad
)

var constants = map[string]float64{"pi": math.Pi, "e": math.E}

// An Expr is a formula, or a part of one.
type Expr struct {
	Op     Op
	Args   []*Expr
	Value  float64 // of a Number
	Name   string  // of a Name
	Column int     // in characters along its line, from 0
}

// Names lists the nodes that are names, in the order of the arguments.
func (e *Expr) Names() (names []*Expr) {
	if e.Op == Name {
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		names = append(names, arg.Names()...)
	}
	return names
}

// Uses reports whether an operation occurs anywhere in a formula.
func (e *Expr) Uses(op Op) bool {
	return e.Op == op || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Uses(op) })
}

// Constant works out a formula that has no names.
func (e *Expr) Constant() (value float64, ok bool) {
	if e.Op == Number || e.Op == Name {
		return e.Value, e.Op == Number
	}
	var args [3]float64
	for i, arg := range e.Args {
		args[i], ok = arg.Constant()
		if !ok {
			return 0, false
		}
	}
	return e.Op.Apply(args[0], args[1], args[2]), true
}

// Apply works out an operation on numbers, and ignores the arguments that it
// doesn't take. It is NaN for those that aren't arithmetic, such as Name or Sum.
func (op Op) Apply(a, b, c float64) float64 {
	switch op {
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Pow:
		return math.Pow(a, b)
	case Less:
		return truth(a < b)
	case LessOrEqual:
		return truth(a <= b)
	case Equal:
		return truth(a == b)
	case NotEqual:
		return truth(a != b)
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Choose:
		if a != 0 {
			return b
		}
		return c
	case Neg:
		return -a
	case Sqrt:
		return math.Sqrt(a)
	case Abs:
		return math.Abs(a)
	case Sign:
		return sign(a)
	case Exp:
		return math.Exp(a)
	case Log:
		return math.Log(a)
	case Sin:
		return math.Sin(a)
	case Cos:
		return math.Cos(a)
	case Tan:
		return math.Tan(a)
	case Tanh:
		return math.Tanh(a)
	}
	return math.NaN()
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// sign leaves 0 and NaN as they are.
func sign(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}
