package rule

import (
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"descent/engine/formula"
)

// A Value is a number, or a vector with a number for each parameter.
type Value struct {
	Numbers []float64
	Vector  bool
}

// Number makes a Value.
func Number(x float64) Value { return Value{Numbers: []float64{x}} }

func (v Value) at(i int) float64 {
	if v.Vector {
		return v.Numbers[i]
	}
	return v.Numbers[0]
}

// A Situation is all that a step starts from, in plain numbers with no padding.
type Situation struct {
	Step  int // from 1
	Rate  float64
	Keys  map[string]float64
	Theta []float64
	State map[string][]float64 // what is left out is zero

	Gradient func(point []float64) []float64 // the caller keeps the result
	Loss     func(point []float64) float64
}

// A Worked line is one line of a rule, with one step's numbers.
type Worked struct {
	Name    string
	Formula []Piece
	Before  Value // of Name; it has no Numbers if Name is new in this step
	After   Value
}

// A Piece is a stretch of a formula's text. One that is a name, or a call of
// grad, sum or norm, has that one's value.
type Piece struct {
	Text  string
	Value Value
}

// Text is the formula as the file has it.
func (w Worked) Text() string {
	var text strings.Builder
	for _, piece := range w.Formula {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// Explain works through one step in float64, a line at a time. It is slow, and
// as plain as can be: it is what the inspector shows, and what a [Machine] is held to.
func (f *File) Explain(s Situation) []Worked {
	e := explainer{Situation: s, names: map[string]Value{}}
	for _, key := range f.Keys {
		e.names[key.Name] = Number(s.Keys[key.Name])
	}
	e.names[Rate], e.names[Time] = Number(s.Rate), Number(float64(s.Step))
	e.names[Theta] = Value{Numbers: s.Theta, Vector: true}
	for _, variable := range f.State {
		e.names[variable.Name] = Number(0)
		if values := s.State[variable.Name]; values != nil {
			e.names[variable.Name] = Value{Numbers: values, Vector: variable.Vector}
		}
		e.assign(f, variable.Name, e.names[variable.Name])
	}
	if s.Step == 1 {
		for _, start := range f.Starts {
			e.assign(f, start.Name, e.value(start.Formula))
		}
	}
	var lines []Worked
	for _, line := range f.Lines {
		e.shown = map[*formula.Expr]Value{}
		value := e.value(line.Formula)
		worked := Worked{Name: line.Name, Formula: e.pieces(line), Before: e.names[line.Name]}
		e.assign(f, line.Name, value)
		worked.After = e.names[line.Name]
		lines = append(lines, worked)
	}
	return lines
}

type explainer struct {
	Situation
	names map[string]Value
	shown map[*formula.Expr]Value // the values of the present line's pieces
}

func (e *explainer) assign(f *File, name string, value Value) {
	if f.holdsVector(name) {
		value = e.spread(value)
	}
	e.names[name] = value
}

func (e *explainer) spread(v Value) Value {
	if v.Vector {
		return v
	}
	return Value{Numbers: slices.Repeat(v.Numbers, len(e.Theta)), Vector: true}
}

func (e *explainer) value(x *formula.Expr) Value {
	var value Value
	switch x.Op {
	case formula.Number:
		return Number(x.Value)
	case formula.Name:
		value = e.named(x.Name)
	case formula.Grad:
		value = Value{Numbers: e.Gradient(e.spread(e.value(x.Args[0])).Numbers), Vector: true}
	case formula.Sum:
		value = Number(floats.Sum(e.value(x.Args[0]).Numbers))
	case formula.Norm:
		numbers := e.value(x.Args[0]).Numbers
		value = Number(math.Sqrt(floats.Dot(numbers, numbers)))
	default:
		return e.elementwise(x)
	}
	if e.shown != nil {
		e.shown[x] = value
	}
	return value
}

// named takes g and loss from the objective when they are first read.
func (e *explainer) named(name string) Value {
	switch _, known := e.names[name]; {
	case !known && name == Gradient:
		e.names[name] = Value{Numbers: e.Gradient(e.Theta), Vector: true}
	case !known && name == Loss:
		e.names[name] = Number(e.Loss(e.Theta))
	}
	return e.names[name]
}

func (e *explainer) elementwise(x *formula.Expr) Value {
	args, result := [3]Value{Number(0), Number(0), Number(0)}, Number(0)
	for i, arg := range x.Args {
		args[i] = e.value(arg)
		if args[i].Vector {
			result = e.spread(result)
		}
	}
	for i := range result.Numbers {
		result.Numbers[i] = x.Op.Apply(args[0].at(i), args[1].at(i), args[2].at(i))
	}
	return result
}

// pieces cuts a line's formula around the names and calls whose values are known.
func (e *explainer) pieces(line Assignment) (pieces []Piece) {
	text, done := line.Line.Text, line.from // a formula is ASCII, so its columns are its bytes
	done += len(text[done:]) - len(strings.TrimLeft(text[done:], " \t"))
	byColumn := func(a, b *formula.Expr) int { return a.Column - b.Column }
	for _, x := range slices.SortedFunc(maps.Keys(e.shown), byColumn) {
		if x.Column < done { // inside a call
			continue
		}
		end := x.Column + len(x.Name)
		if x.Op != formula.Name {
			end = x.Column + callLength(text[x.Column:])
		}
		pieces = append(pieces, Piece{Text: text[done:x.Column]}, Piece{Text: text[x.Column:end], Value: e.shown[x]})
		done = end
	}
	return append(pieces, Piece{Text: text[done:]})
}

// callLength reaches to the bracket that closes the call which opens the text.
func callLength(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
