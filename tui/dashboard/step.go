package dashboard

import (
	"fmt"
	"math"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/look"
)

// stepHeight is that of the step pane, with its border.
func stepHeight(v *view) int {
	const mostShare = 2.0 / 3 // of the screen
	return min(border+linesBesideRule(v)+ruleHeight(v.lane().Spec.Optimizer), int(mostShare*float64(v.Height))-border)
}

// linesBesideRule counts the gradient, the loss and the stable rate, and with data the rows drawn and the rows improved.
func linesBesideRule(v *view) int {
	if v.problem.IsSurface() {
		return 2 + stabilityLines(v)
	}
	return 4 + stabilityLines(v)
}

// The stepPane writes out the step, with its numbers.
type stepPane struct{ *inspector }

func (p stepPane) draw(v *view, a area) look.Pane {
	in := p.inspect(v)
	const labelWidth = 14
	var lines []string
	add := func(label, text string) {
		lines = append(lines, " "+v.Theme.Paint(look.Dim, look.Fit(label, labelWidth-1))+text)
	}
	curved := analyze.HasCurvature(&v.problem.Setup)
	if in.Inspection == nil {
		switch l := v.lane(); {
		case l.Diverged:
			lines = []string{" Looking for where the trouble began…"}
		case l.Now.Step > 0:
			lines = []string{" Replaying the last step…"}
		case !l.On:
			lines = []string{" This lane is off: enter switches it on."}
		default:
			lines = []string{" No step yet: n takes one."}
			if curved {
				add("stable rate", p.stability(v, selectedStep(v), l.Current(), v.problem.Origin))
			}
		}
		return look.Pane{Title: v.laneName(v.selected, a.width), Lines: lines}
	}
	if in.trouble != nil {
		for _, line := range look.Wrap(v.Theme.Spell(troubleStory(v.problem, in)), a.width-2) {
			lines = append(lines, " "+v.Theme.Paint(look.Alert, line))
		}
	}
	if !v.problem.IsSurface() {
		add("rows", drawnRows(v.problem, in.Rows, a.width-labelWidth))
	}
	add("gradient", gradientLine(in.Inspection, v.problem.TrainRows))
	for _, line := range abridged(v.Theme, ruleLines(v.Theme, in.Inspection, a.width-2), a.height-linesBesideRule(v)) {
		lines = append(lines, " "+line)
	}
	add("loss", lossLine(v.Theme, in.LossBefore, in.LossAfter))
	if !v.problem.IsSurface() {
		among := "all " + look.Counted(in.Sample, "row")
		if in.Sample < v.problem.TrainRows {
			among = "a fixed sample of " + look.Counted(in.Sample, "row")
		}
		add("", fmt.Sprintf("of %s, %s got better and %s worse", among, look.Count(in.Better), look.Count(in.Worse)))
	}
	if curved && in.trouble == nil {
		add("stable rate", p.stability(v, in.inspected, in.Spec, in.Before.Theta))
	}
	title := fmt.Sprintf("%s · step %s, in epoch %s", v.laneName(in.lane, a.width/2), look.Count(in.Step), look.Count(in.Epoch))
	if in.trouble != nil {
		title = v.laneName(in.lane, a.width/4) + " · " + in.trouble.Fate.Verb + " at step " + look.Count(in.state.Step)
		if in.Step < in.state.Step {
			title += " · the trouble began at step " + look.Count(in.Step)
		}
	}
	return look.Pane{Title: title, Legend: v.Theme.Paint(look.Dim, constants(in.Inspection)), Lines: lines}
}

func lossLine(theme look.Theme, before, after float64) string {
	digits := max(leastDigits+1, digitsToTell([]float64{before}, []float64{after}))
	from, to := look.Short(before, digits)+" → ", look.Short(after, digits)
	switch {
	case math.IsNaN(after):
		return from + theme.Paint(look.Alert, "undefined")
	case after > before:
		return from + to + ": it " + theme.Paint(look.Alert, "rose") + " by " + look.Short(after-before, leastDigits)
	case after < before:
		return from + to + ": it fell by " + look.Short(before-after, leastDigits)
	}
	return from + to + ": it didn't change"
}

// rowNumber is a training row's number from 1: among its file's rows of data, if it has a file.
func rowNumber(p *problem.Problem, row int32) int {
	if p.FileRows != nil {
		row = p.FileRows[row]
	}
	return int(row) + 1
}

func drawnRows(p *problem.Problem, rows []int32, width int) string {
	of := p.TrainRows
	if len(rows) == of {
		return "all " + look.Count(of)
	}
	text := look.Count(len(rows)) + " of " + look.Count(of) + ":"
	for _, row := range rows[:min(len(rows), max(0, width))] {
		text += fmt.Sprint(" #", rowNumber(p, row))
	}
	return text
}

func gradientLine(in *analyze.Inspection, rows int) string {
	g := "g = " + vector(in.Gradient, 3)
	switch {
	case len(in.Rows) >= rows:
		return g + ", the true gradient"
	case math.IsNaN(in.Angle()):
		return g + "; the true one is " + vector(in.TrueGradient, 3)
	}
	return fmt.Sprintf("%s, %.0f° off the true one, error %s%%", g, in.Angle(), look.Short(100*in.RelativeError(), 3))
}
