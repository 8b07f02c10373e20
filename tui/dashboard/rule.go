package dashboard

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/rule"
	"descent/tui/look"
)

const (
	leastDigits, mostDigits = 3, 8
	mostWrittenOut          = 2 // values of a vector; of more, its length is given
	ruleGap                 = 2 // between a line of the rule and its numbers
)

// vector writes out one or two values, and gives the norm of more.
func vector(v []float64, digits int) string {
	switch len(v) {
	case 1:
		return number(v[0], digits)
	case mostWrittenOut:
		return "(" + number(v[0], digits) + ", " + number(v[1], digits) + ")"
	}
	return "‖" + number(floats.Norm(v, 2), digits) + "‖"
}

// number writes NaN out, as here it is a result and not a gap.
func number(x float64, digits int) string {
	if math.IsNaN(x) {
		return "NaN"
	}
	return look.Short(x, digits)
}

// digitsToTell is how many digits show a small change, within reason.
func digitsToTell(before, after []float64) int {
	digits := leastDigits
	for digits < mostDigits && !slices.Equal(before, after) && vector(before, digits-1) == vector(after, digits-1) {
		digits++
	}
	return digits
}

// constants lists the rate and the keys, by the names that the rule's lines give them.
func constants(in *analyze.Inspection) string {
	rate := "η"
	if in.Spec.Optimizer.File != nil {
		rate = optim.Rate
	}
	parts := []string{rate + " = " + look.Short(in.Spec.Rate(), 4)}
	if in.Spec.Optimizer.LineSearch {
		parts[0] = "first trial α = " + look.Short(in.Spec.Rate(), 4)
	}
	for _, key := range in.Spec.Optimizer.Keys {
		if key.Name != optim.Rate {
			parts = append(parts, cmp.Or(key.Symbol, key.Name)+" = "+look.Short(in.Spec.Keys[key.Name], mostDigits))
		}
	}
	if in.Spec.L2() > 0 {
		parts = append(parts, "l2 = "+look.Short(in.Spec.L2(), 4))
	}
	if clip := in.Spec.Keys[optim.Clip]; clip > 0 {
		parts = append(parts, "clip = "+look.Short(clip, 4))
	}
	return strings.Join(parts, " · ")
}

// ruleHeight is how many lines ruleLines gives, where there is room for all.
func ruleHeight(o *optim.Optimizer) int {
	if o.File != nil {
		return len(o.File.Lines)
	}
	return len(o.Equation) + 1
}

// A ruleLine is a line of a rule, and ways to give its numbers, the fullest first.
type ruleLine struct {
	text    string
	numbers []string
}

// ruleLines is the rule, each line beside as many of its numbers as fit.
func ruleLines(theme look.Theme, in *analyze.Inspection, width int) []string {
	var all []ruleLine
	for _, worked := range in.Lines {
		all = append(all, ruleLine{text: worked.Name + " = " + worked.Text(), numbers: numbersOf(worked)})
	}
	if in.Spec.Optimizer.File == nil { // its equations are only text
		for i, equation := range in.Spec.Optimizer.Equation {
			state := in.Spec.Optimizer.Sets[i]
			all = append(all, ruleLine{text: theme.Spell(equation), numbers: change(in.Before.State[state], in.After.State[state])})
		}
		all = append(all, ruleLine{text: theme.Spell("θ"), numbers: change(in.Before.Theta, in.After.Theta)})
	}
	// The numbers start in one column, unless a long line would leave them no room there.
	column := 0
	for _, line := range all {
		if end := ansi.StringWidth(line.text) + ruleGap; end <= width*2/3 {
			column = max(column, end)
		}
	}
	lines := make([]string, len(all))
	for i, line := range all {
		lines[i] = line.fit(theme, column, width)
	}
	return lines
}

func (l ruleLine) fit(theme look.Theme, column, width int) string {
	end := ansi.StringWidth(l.text) + ruleGap
	var numbers string
	var room int // that the numbers leave
	for _, choice := range l.numbers {
		numbers = theme.Spell(choice)
		room = width - ansi.StringWidth(numbers)
		if room >= max(end, column) {
			break
		}
	}
	text := look.Fit(l.text, min(max(end, column), room)-ruleGap)
	return theme.Paint(look.Strong, text) + strings.Repeat(" ", ruleGap) + numbers
}

// change gives ways to write what became of some state, which may be none.
func change(before, after []float64) []string {
	if after == nil {
		return []string{""}
	}
	return numbersOf(rule.Worked{Before: rule.Value{Numbers: before}, After: rule.Value{Numbers: after}})
}

func numbersOf(w rule.Worked) (choices []string) {
	digits := leastDigits
	if w.Before.Numbers != nil {
		digits = digitsToTell(w.Before.Numbers, w.After.Numbers)
	}
	result := "→ " + vector(w.After.Numbers, digits)
	if sum, ok := withNumbers(w, digits); ok && "→ "+sum != result {
		choices = append(choices, sum+" "+result)
	}
	if w.Before.Numbers != nil {
		choices = append(choices, vector(w.Before.Numbers, digits)+" "+result)
	}
	return append(choices, result)
}

var timesSign = strings.NewReplacer("**", "^", " * ", " × ", "*", " × ")

// withNumbers is a formula with each name's value in its place. It fails for
// long vectors, as arithmetic on their lengths would not give the result.
func withNumbers(w rule.Worked, digits int) (sum string, ok bool) {
	for _, piece := range w.Formula {
		values := piece.Value.Numbers
		switch {
		case values == nil:
			sum += timesSign.Replace(piece.Text)
		case len(values) > mostWrittenOut:
			return "", false
		case !piece.Value.Vector && piece.Text != w.Name: // or 1 - beta2 might read as 1 - 1
			sum += operand(values, digitsToTell(values, []float64{1}))
		case piece.Text == w.Name:
			sum += operand(values, digits)
		default:
			sum += operand(values, leastDigits)
		}
	}
	return sum, sum != ""
}

// operand puts a negative number in brackets.
func operand(values []float64, digits int) string {
	if len(values) == 1 && values[0] < 0 {
		return "(" + vector(values, digits) + ")"
	}
	return vector(values, digits)
}

// abridged keeps the first lines and the last, which mostly moves θ.
func abridged(theme look.Theme, lines []string, most int) []string {
	const added = 2 // the notice and the last line
	if len(lines) <= max(most, added) {
		return lines
	}
	kept := max(0, most-added)
	notice := "… " + look.Counted(len(lines)-kept-1, "more line") + ": tab here, then z to zoom"
	return append(lines[:kept:kept], theme.Paint(look.Dim, notice), lines[len(lines)-1])
}
