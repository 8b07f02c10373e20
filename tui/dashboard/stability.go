package dashboard

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
)

// troubleLines is how many lines the story of a diverged lane gets.
const troubleLines = 2

// stabilityLines counts the step pane's lines on whether the selected lane is stable.
func stabilityLines(v *view) int {
	switch {
	case v.lane().Diverged:
		return troubleLines
	case analyze.HasCurvature(&v.problem.Setup):
		return 1
	}
	return 0
}

type steepness struct {
	lane     int
	steepest float64
}

// stability says how the rate of a lane at some parameters stands to the largest
// stable one there. A large model's curvature takes a while, so it may lag the step.
func (i *inspector) stability(v *view, of inspected, spec problem.LaneSpec, params []float64) string {
	if spec.Optimizer.LineSearch {
		return "none is needed: the line search takes only steps that go down"
	}
	found := i.curvature.get(v.jobs, of, func(ctx context.Context) *steepness {
		return &steepness{of.lane, analyze.SteepestCurvature(ctx, v.problem, params, v.problem.Train.Rows)}
	})
	if found == nil || found.lane != of.lane {
		return "measuring the curvature…"
	}
	setup := &v.problem.Setup
	curvature := look.Short(analyze.Curvature{Steepest: found.steepest}.FeltBy(setup, spec).Steepest, 3)
	plain := spec
	plain.Optimizer = &optim.GD
	stable, plainStable := analyze.StableRate(setup, spec, found.steepest), analyze.StableRate(setup, plain, found.steepest)
	switch {
	case math.IsNaN(plainStable):
		return "no limit here, where the loss doesn't curve upward"
	case math.IsNaN(stable):
		return fmt.Sprintf("%s for gd (curvature %s); none known for this rule", look.Short(plainStable, 3), curvature)
	}
	text := fmt.Sprintf("below %s here (curvature %s)", look.Short(stable, digitsApart(stable, spec.Rate())), curvature)
	switch {
	case spec.Rate() > stable:
		return text + v.Theme.Paint(look.Alert, "; its rate is above")
	case spec.Batch < setup.EpochRows():
		return text + "; less on a steep batch"
	}
	return text
}

// digitsApart is how many digits tell a rate from its limit.
func digitsApart(a, b float64) int { return look.DigitsToTell(leastDigits, a, b) }

// brokenName is the first name that a rule file's lines make NaN from a sound gradient, if any.
func brokenName(in *analyze.Inspection) string {
	if !(floats.Norm(in.Gradient, 1) < math.Inf(1)) {
		return ""
	}
	for _, line := range in.Lines {
		if floats.HasNaN(line.After.Numbers) {
			return line.Name
		}
	}
	return ""
}

// troubleStory says what sent a lane on its way to diverging.
func troubleStory(p *problem.Problem, in inspection) string {
	const nameWidth = 20
	t := in.trouble
	digits := digitsApart(in.Spec.Rate(), t.Stable)
	rate, stable := look.Short(in.Spec.Rate(), digits), look.Short(t.Stable, digits)
	broken := brokenName(in.Inspection)
	switch {
	case broken != "":
		return "The rule makes " + broken + " NaN, which is not a number. Look in that line for 0/0, or for the root or log of a value below zero."
	case t.Fate == train.Undefined:
		return fmt.Sprintf("At the rate %s, this step lands where the function is undefined.", rate)
	case t.Fate == train.Unbounded:
		return "The loss falls without limit here, so no rate can reach a minimum."
	case t.Outlier != nil:
		column := look.Cut(p.Features[t.Outlier.Column].Name, nameWidth)
		return fmt.Sprintf("Row #%d has %s = %s, which puts it %s times as far out as most.",
			rowNumber(p, t.Outlier.Row), column, look.Short(t.Outlier.Value, 6), look.Short(t.Outlier.Times, 2)) +
			" The rate " + rate + " suits the other rows, but overshoots on this one."
	}
	if !(in.Spec.Rate() > t.Stable) {
		return fmt.Sprintf("The rate %s is too high: from this step on, the loss never comes back down.", rate)
	}
	where := "here"
	if len(in.Rows) < p.EpochRows() {
		where = "on this batch"
	}
	return fmt.Sprintf("The rate %s is above %s, the largest that is stable %s. Each such step overshoots by more than it corrects.", rate, stable, where)
}
