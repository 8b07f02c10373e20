package formula

import (
	"math"
	"regexp"
	"strings"
)

// A Surface is a formula in x and y, or in x alone. Many goroutines may use it at once.
type Surface struct {
	Text      string // the formula, without any "f="
	Variables int    // 1 if it has no y, and otherwise 2
	root      function
}

// label matches the "f=" or "f(x, y) =" that may come before a surface.
var label = regexp.MustCompile(`^\s*f\s*(\([xy,\s]*\))?\s*=`)

// Labelled reports whether text starts with "f=" or the like, which says that it is a formula.
func Labelled(text string) bool { return label.MatchString(text) }

// ParseSurface compiles a formula, which may start with "f=". Its error is a [Mistake].
func ParseSurface(text string) (*Surface, error) {
	line, from := Line{Number: 1, Text: text}, len(label.FindString(text))
	tree, err := Parse(line, from, OfSurface)
	if err != nil {
		return nil, err
	}
	s := &Surface{Text: strings.Join(strings.Fields(text[from:]), " ")}
	for _, name := range tree.Names() {
		switch name.Name {
		case "x":
			s.Variables = max(s.Variables, 1)
		case "y":
			s.Variables = 2
		default:
			hint := Hint(name.Name, []string{"x", "y"})
			return nil, line.Mistake(name.Column, "a surface is a formula in x and y, and has no %s%s", name.Name, hint)
		}
	}
	if s.Variables == 0 {
		return nil, line.Mistake(from, "this has neither x nor y in it, so there is nothing to minimise")
	}
	s.root = compile(tree)
	return s, nil
}

// At returns the loss and its exact derivatives. All three are NaN where the
// formula is undefined. At a corner, such as that of abs or max, the derivative
// is the mean of those on its two sides.
func (s *Surface) At(x, y float64) (loss, dx, dy float64) {
	d := s.root(x, y)
	if math.IsNaN(d.value) {
		return d.value, d.value, d.value
	}
	return d.value, d.dx, d.dy
}

// A dual is a value with its derivatives by x and by y.
type dual struct{ value, dx, dy float64 }

type function func(x, y float64) dual

// chain is the chain rule, for a function of a that has this value and slope.
func (a dual) chain(value, slope float64) dual {
	return dual{value, times(slope, a.dx), times(slope, a.dy)}
}

// chain2 is the chain rule for a function of a and b.
func chain2(value float64, a dual, byA float64, b dual, byB float64) dual {
	return dual{value, times(byA, a.dx) + times(byB, b.dx), times(byA, a.dy) + times(byB, b.dy)}
}

// times takes zero times anything as zero, so that the endless slope of sqrt(x)
// at 0 doesn't spoil the derivative by y.
func times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

func compile(e *Expr) function {
	if value, ok := e.Constant(); ok {
		return func(_, _ float64) dual { return dual{value: value} }
	}
	switch {
	case e.Name == "x":
		return func(x, _ float64) dual { return dual{value: x, dx: 1} }
	case e.Name == "y":
		return func(_, y float64) dual { return dual{value: y, dy: 1} }
	case e.Op == Choose:
		return choice(compile(e.Args[0]), compile(e.Args[1]), compile(e.Args[2]))
	case len(e.Args) == 1:
		return unary(e.Op, compile(e.Args[0]))
	case e.Op == Pow:
		if exponent, ok := e.Args[1].Constant(); ok {
			return power(compile(e.Args[0]), exponent)
		}
	}
	return binary(e.Op, compile(e.Args[0]), compile(e.Args[1]))
}

// choice works out only the case that it takes, as the other may be undefined there.
func choice(condition, then, otherwise function) function {
	return func(x, y float64) dual {
		if condition(x, y).value != 0 {
			return then(x, y)
		}
		return otherwise(x, y)
	}
}

// slopes gives each function's derivative, from its argument and its value.
var slopes = map[Op]func(a, value float64) float64{
	Neg:  func(_, _ float64) float64 { return -1 },
	Sqrt: func(_, value float64) float64 { return 0.5 / value },
	Abs:  func(a, _ float64) float64 { return sign(a) },
	Sign: func(_, _ float64) float64 { return 0 },
	Exp:  func(_, value float64) float64 { return value },
	Log:  func(a, _ float64) float64 { return 1 / a },
	Sin:  func(a, _ float64) float64 { return math.Cos(a) },
	Cos:  func(a, _ float64) float64 { return -math.Sin(a) },
	Tan:  func(_, value float64) float64 { return 1 + value*value },
	Tanh: func(a, _ float64) float64 { return 1 / (math.Cosh(a) * math.Cosh(a)) },
}

func unary(op Op, f function) function {
	slope := slopes[op]
	return func(x, y float64) dual {
		a := f(x, y)
		value := op.Apply(a.value, 0, 0)
		return a.chain(value, slope(a.value, value))
	}
}

// power has a fixed exponent, so it needs no logarithm and suits a base of 0 or less.
func power(f function, exponent float64) function {
	switch exponent {
	case 2:
		return func(x, y float64) dual {
			a := f(x, y)
			return a.chain(a.value*a.value, 2*a.value)
		}
	case 3:
		return func(x, y float64) dual {
			a := f(x, y)
			square := a.value * a.value
			return a.chain(square*a.value, 3*square)
		}
	}
	return func(x, y float64) dual {
		a := f(x, y)
		return a.chain(math.Pow(a.value, exponent), times(exponent, math.Pow(a.value, exponent-1)))
	}
}

func binary(op Op, f, g function) function {
	switch op {
	case Add:
		return func(x, y float64) dual {
			a, b := f(x, y), g(x, y)
			return dual{a.value + b.value, a.dx + b.dx, a.dy + b.dy}
		}
	case Sub:
		return func(x, y float64) dual {
			a, b := f(x, y), g(x, y)
			return dual{a.value - b.value, a.dx - b.dx, a.dy - b.dy}
		}
	case Mul:
		return func(x, y float64) dual {
			a, b := f(x, y), g(x, y)
			return chain2(a.value*b.value, a, b.value, b, a.value)
		}
	}
	return func(x, y float64) dual {
		a, b := f(x, y), g(x, y)
		value := op.Apply(a.value, b.value, 0)
		byA, byB := partials(op, a.value, b.value, value)
		return chain2(value, a, byA, b, byB)
	}
}

// partials gives an operation's derivatives by its two arguments. A comparison's are zero.
func partials(op Op, a, b, value float64) (byA, byB float64) {
	switch op {
	case Div:
		return 1 / b, -value / b
	case Pow:
		return times(b, math.Pow(a, b-1)), times(value, math.Log(a))
	case Min, Max:
		if a == b {
			return 0.5, 0.5
		}
		return truth(value == a), truth(value == b)
	}
	return 0, 0
}
