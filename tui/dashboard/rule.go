package dashboard

import (
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/tui/look"
)

// vector writes out two values, and gives the norm of more.
func vector(v []float64, digits int) string {
	if len(v) == 2 {
		return "(" + look.Short(v[0], digits) + ", " + look.Short(v[1], digits) + ")"
	}
	return "‖" + look.Short(floats.Norm(v, 2), digits) + "‖"
}

// digitsToTell is how many digits show a small change, within reason.
func digitsToTell(before, after []float64) (digits int) {
	for digits = 3; digits < 8; digits++ {
		if vector(before, digits-1) != vector(after, digits-1) {
			break
		}
	}
	return digits
}

func constants(in *analyze.Inspection) string {
	parts := []string{"η = " + look.Short(in.Spec.Rate(), 4)}
	for _, key := range in.Spec.Optimizer.Keys {
		parts = append(parts, key.Symbol+" = "+look.Short(in.Spec.Keys[key.Name], 4))
	}
	if in.Spec.L2() > 0 {
		parts = append(parts, "g has "+look.Short(in.Spec.L2(), 4)+" θ")
	}
	return strings.Join(parts, " · ")
}

// ruleLines is the rule's equations, each beside the same with the step's
// numbers in it; or, where that won't fit, beside its value before and after.
func ruleLines(theme look.Theme, in *analyze.Inspection, width int) (lines []string) {
	o := in.Spec.Optimizer
	values, after := map[string]string{"g": vector(in.Gradient, 3), "η": look.Short(in.Spec.Rate(), 3) + " ×"}, map[string]string{}
	for _, key := range o.Keys {
		values[key.Symbol] = look.Short(in.Spec.Keys[key.Name], 4) + " ×"
	}
	note := func(name string, from, to []float64) {
		digits := digitsToTell(from, to)
		values[name], after[name] = vector(from, digits), vector(to, digits)
	}
	note("θ", in.Before.Theta, in.After.Theta)
	for name, from := range in.Before.State {
		note(name, from, in.After.State[name])
	}
	before, column := maps.Clone(values), 0
	for _, equation := range o.Equation {
		if strings.Contains(equation, "←") {
			column = max(column, ansi.StringWidth(theme.Spell(equation))+2)
		}
	}
	for _, equation := range o.Equation {
		name, right, assigns := strings.Cut(equation, " ← ")
		numbers := ""
		switch terms := strings.Fields(right); {
		case assigns:
			known := !slices.ContainsFunc(terms, func(term string) bool { return values[term] == "" && term != "+" && term != "−" })
			for i, term := range terms {
				if value, ok := values[term]; ok {
					terms[i] = value
				}
			}
			numbers = strings.Join(terms, " ") + " → " + after[name]
			if values[name] = after[name]; !known || column+ansi.StringWidth(theme.Spell(numbers)) > width {
				numbers = before[name] + " → " + after[name]
			}
		case in.LookAhead != nil:
			equation, numbers = "look-ahead", equation+" = "+vector(in.LookAhead, digitsToTell(in.Before.Theta, in.After.Theta))
		}
		lines = append(lines, theme.Paint(look.Strong, look.Fit(theme.Spell(equation), column))+numbers)
	}
	return lines
}
