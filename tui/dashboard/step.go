package dashboard

import (
	"fmt"
	"math"

	"descent/engine/analyze"
	"descent/tui/look"
)

// stepHeight is that of the step pane, with its border.
func stepHeight(v *view) int {
	const mostShare = 2.0 / 3 // of the screen
	return min(border+linesBesideRule(v)+ruleHeight(v.lane().Spec.Optimizer), int(mostShare*float64(v.Height))-border)
}

// linesBesideRule counts the gradient and the loss, and with data the rows drawn and the rows improved.
func linesBesideRule(v *view) int {
	if v.problem.IsSurface() {
		return 2
	}
	return 4
}

// The stepPane writes out the step, with its numbers.
type stepPane struct{ *inspector }

func (p stepPane) draw(v *view, a area) look.Pane {
	in := p.inspect(v)
	if in.Inspection == nil {
		text := " No step yet: n takes one."
		if l := v.lane(); l.Now.Step > 0 {
			text = " Replaying the last step…"
		} else if !l.On {
			text = " This lane is off: enter switches it on."
		}
		return look.Pane{Title: v.laneName(v.selected, a.width), Lines: []string{text}}
	}
	const labelWidth = 14
	var lines []string
	add := func(label, text string) {
		lines = append(lines, " "+v.Theme.Paint(look.Dim, look.Fit(label, labelWidth-1))+text)
	}
	if !v.problem.IsSurface() {
		add("rows", drawnRows(in.Rows, v.problem.TrainRows, a.width-labelWidth))
	}
	add("gradient", gradientLine(in.Inspection, v.problem.TrainRows))
	for _, line := range abridged(v.Theme, ruleLines(v.Theme, in.Inspection, a.width-2), a.height-linesBesideRule(v)) {
		lines = append(lines, " "+line)
	}
	change := "fell"
	if !(in.LossAfter <= in.LossBefore) {
		change = v.Theme.Paint(look.Alert, "rose")
	} else if in.LossAfter == in.LossBefore {
		change = "stayed"
	}
	digits := max(4, digitsToTell([]float64{in.LossBefore}, []float64{in.LossAfter}))
	add("loss", fmt.Sprintf("%s → %s: it %s by %s", look.Short(in.LossBefore, digits), look.Short(in.LossAfter, digits), change, look.Short(math.Abs(in.LossAfter-in.LossBefore), 3)))
	if !v.problem.IsSurface() {
		among := "all " + look.Counted(in.Sample, "row")
		if in.Sample < v.problem.TrainRows {
			among = "a fixed sample of " + look.Counted(in.Sample, "row")
		}
		add("", fmt.Sprintf("of %s, %s got better and %s worse", among, look.Count(in.Better), look.Count(in.Worse)))
	}
	title := fmt.Sprintf("%s · step %s, in epoch %s", v.laneName(in.lane, a.width/2), look.Count(in.Step), look.Count(in.Epoch))
	return look.Pane{Title: title, Legend: v.Theme.Paint(look.Dim, constants(in.Inspection)), Lines: lines}
}

func drawnRows(rows []int32, of, width int) string {
	if len(rows) == of {
		return "all " + look.Count(of)
	}
	text := look.Count(len(rows)) + " of " + look.Count(of) + ":"
	for _, row := range rows[:min(len(rows), max(0, width))] {
		text += fmt.Sprint(" #", row+1)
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
