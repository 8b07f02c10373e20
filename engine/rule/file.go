// Package rule reads rule files, which define an optimizer's step in a few
// formulas, and runs them.
//
// [Parse] checks a file. Its lines become a graph (graph.go), the graph becomes
// stages of instructions (plan.go), and a [Machine] runs those on one lane or on
// a stack of trials. [File.Explain] works through a step slowly, line by line.
package rule

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"descent/engine/formula"
)

// The limits on a rule file, beside those on each of its formulas.
const (
	MaxBytes     = 16 << 10
	MaxLines     = 100 // that are neither blank nor comments
	MaxState     = 16  // names that last between steps, beside theta
	MaxGradients = 8   // taken in one step
	maxKept      = 32  // further vectors that wait within a step for a sum or a gradient
)

// The names that every rule is given.
const (
	Theta    = "theta"
	Gradient = "g"
	Rate     = "lr"
	Time     = "t"
	Loss     = "loss"
)

var given = []string{Theta, Gradient, Rate, Time, Loss}

// A File is a rule file that has been checked. It never changes.
type File struct {
	Source string
	About  string // its opening comment
	Keys   []Key  // in the order of their lines
	Starts []Assignment
	Lines  []Assignment
	State  []Variable // what lasts between steps, beside theta

	first, later *plan // the first step also runs Starts
	local        bool
}

// A Key is a setting that a lane may change.
type Key struct {
	Name    string
	Default float64
	Line    formula.Line
	Column  int // of its name
}

// A Variable is a part of a rule's state.
type Variable struct {
	Name   string
	Vector bool // it has a value for each parameter, rather than one in all
}

// An Assignment is one line's NAME = FORMULA.
type Assignment struct {
	Name    string
	Formula *formula.Expr
	Line    formula.Line // without its comment
	from    int          // the column at which the formula starts
}

// Parse reads a rule file. name is for its errors, which mostly are a [formula.Mistake].
func Parse(name, source string) (*File, error) {
	if len(source) > MaxBytes {
		return nil, fmt.Errorf("%s: a rule file may have %d bytes, and this has more", name, MaxBytes)
	}
	f := &File{Source: source}
	for i, text := range strings.Split(source, "\n") {
		code, comment, _ := strings.Cut(text, "#")
		line := formula.Line{File: name, Number: i + 1, Text: strings.TrimRight(code, " \t\r")}
		statements := len(f.Keys) + len(f.Starts) + len(f.Lines)
		switch {
		case line.Text == "" && statements == 0 && f.About == "":
			f.About = formula.Printable(strings.TrimSpace(comment))
		case line.Text == "":
		case statements == MaxLines:
			return nil, line.Mistake(0, "a rule may have %d lines, beside comments, and this has more", MaxLines)
		default:
			if err := f.add(line); err != nil {
				return nil, err
			}
		}
	}
	if !assigns(f.Lines, Theta) {
		return nil, fmt.Errorf("%s: no line assigns theta, so the rule would never move; end it with one like theta = theta - lr*g", name)
	}
	if err := f.findState(); err != nil {
		return nil, err
	}
	if err := f.compile(); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

var statement = regexp.MustCompile(`^\s*(?:(key|start)\s+)?([A-Za-z_]\w*)?\s*([-+*/]?=)?`)

func (f *File) add(line formula.Line) error {
	at := statement.FindStringSubmatchIndex(line.Text)
	parts := statement.FindStringSubmatch(line.Text)
	word, name, equals := parts[1], parts[2], parts[3]
	from, nameColumn := at[1], at[4]
	if name == "" || equals == "" {
		return line.Mistake(from, "a line is NAME = FORMULA, key NAME = NUMBER or start NAME = FORMULA, with a name of plain letters and digits")
	}
	if equals != "=" {
		return line.Mistake(from-len(equals), "write this out, as %s = %[1]s %c (…)", name, equals[0])
	}
	if reason := f.refusal(word, name); reason != "" {
		return line.Mistake(nameColumn, "%s %s", name, reason)
	}
	tree, err := formula.Parse(line, from, formula.OfRule)
	if err != nil {
		return err
	}
	assignment := Assignment{Name: name, Formula: tree, Line: line, from: from}
	switch word {
	case "key":
		return f.addKey(assignment, nameColumn)
	case "start":
		f.Starts = append(f.Starts, assignment)
	default:
		f.Lines = append(f.Lines, assignment)
	}
	return nil
}

// refusal says why a line that opens with this word can't set the name, if it can't.
func (f *File) refusal(word, name string) string {
	switch {
	case formula.Reserved(name):
		return "belongs to the formula language; choose another name"
	case f.isKey(name):
		return "is a key already, and stays as the lane sets it; choose another name"
	case word != "" && assigns(f.Starts, name):
		return "has a start already"
	case word == "key" && assigns(f.Lines, name):
		return "is assigned above, so it can't be a key"
	case word == "key" && name == Rate, word == "" && (name == Theta || name == Gradient):
		return ""
	case slices.Contains(given, name):
		return "is given to the rule afresh at each step; choose another name"
	}
	return ""
}

func (f *File) addKey(a Assignment, column int) error {
	value, ok := a.Formula.Constant()
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		return a.Line.Mistake(a.Formula.Column, "a key's default is a finite number, as in key %s = 0.9", a.Name)
	}
	f.Keys = append(f.Keys, Key{Name: a.Name, Default: value, Line: a.Line, Column: column})
	return nil
}

func (f *File) isKey(name string) bool {
	return slices.ContainsFunc(f.Keys, func(k Key) bool { return k.Name == name })
}

// holdsVector reports whether a name is θ, or state that is shaped like it.
func (f *File) holdsVector(name string) bool {
	return name == Theta || slices.Contains(f.State, Variable{Name: name, Vector: true})
}

func assigns(lines []Assignment, name string) bool {
	return slices.ContainsFunc(lines, func(a Assignment) bool { return a.Name == name })
}

// Room is how many vectors as long as θ a step needs, beside θ and the state.
func (f *File) Room() int { return f.later.kept }

// LooksElsewhere reports whether any line takes a gradient at a point of its own.
func (f *File) LooksElsewhere() bool {
	return slices.ContainsFunc(slices.Concat(f.Starts, f.Lines), func(a Assignment) bool { return a.Formula.Uses(formula.Grad) })
}

// Reads reports whether any line has the name in its formula.
func (f *File) Reads(name string) bool {
	for _, line := range slices.Concat(f.Starts, f.Lines) {
		if slices.ContainsFunc(line.Formula.Names(), func(read *formula.Expr) bool { return read.Name == name }) {
			return true
		}
	}
	return false
}
