package dashboard

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/plot"
)

// inspected is the step that an inspection is of.
type inspected struct {
	lane  int
	state *engine.Checkpoint
}

type inspection struct {
	*engine.Inspection // nil before the first step
	lane               int
}

func (d *Dashboard) inspected() inspection {
	index, p := d.lane(), d.problem
	lane := d.now.Lanes[index]
	return d.inspection.get(d, inspected{index, lane.Now}, func(ctx context.Context) inspection {
		return inspection{p.Inspect(ctx, lane), index}
	})
}

// stepHeight is that of the step pane, with its border.
func (d *Dashboard) stepHeight() int {
	return 6 + len(d.now.Lanes[d.lane()].Spec.Optimizer.Equation)
}

func (d *Dashboard) stepPane(width, _ int) look.Pane {
	in := d.inspected()
	if in.Inspection == nil {
		text := " No step yet: n takes one."
		if l := &d.now.Lanes[d.lane()]; l.Now.Step > 0 {
			text = " Replaying the last step…"
		} else if !l.On {
			text = " This lane is off: enter switches it on."
		}
		return look.Pane{Title: d.tables(nil, 0).Name(d.lane(), width), Lines: []string{text}}
	}
	const labelWidth = 14
	var lines []string
	add := func(label, text string) {
		lines = append(lines, " "+d.theme.Paint(look.Dim, look.Fit(label, labelWidth-1))+text)
	}
	if d.problem.TrainRows > 0 {
		add("rows", drawnRows(in.Rows, d.problem.TrainRows, width-labelWidth))
	}
	add("gradient", gradientLine(in.Inspection, d.problem.TrainRows))
	for _, line := range ruleLines(d.theme, in.Inspection, width-1) {
		lines = append(lines, " "+line)
	}
	change := "fell"
	if !(in.LossAfter <= in.LossBefore) {
		change = d.theme.Paint(look.Alert, "rose")
	} else if in.LossAfter == in.LossBefore {
		change = "stayed"
	}
	digits := max(4, digitsToTell([]float64{in.LossBefore}, []float64{in.LossAfter}))
	add("loss", fmt.Sprintf("%s → %s: it %s by %s", look.Short(in.LossBefore, digits), look.Short(in.LossAfter, digits), change, look.Short(math.Abs(in.LossAfter-in.LossBefore), 3)))
	if d.problem.TrainRows > 0 {
		among := "all " + look.Counted(in.Sample, "row")
		if in.Sample < d.problem.TrainRows {
			among = "a fixed sample of " + look.Counted(in.Sample, "row")
		}
		add("", fmt.Sprintf("of %s, %s got better and %s worse", among, look.Count(in.Better), look.Count(in.Worse)))
	}
	title := fmt.Sprintf("%s · step %s, in epoch %s", d.tables(nil, 0).Name(in.lane, width/2), look.Count(in.Step), look.Count(in.Epoch))
	return look.Pane{Title: title, Legend: d.theme.Paint(look.Dim, constants(in.Inspection)), Lines: lines}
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

func gradientLine(in *engine.Inspection, rows int) string {
	g := "g = " + vector(in.Gradient, 3)
	switch {
	case len(in.Rows) >= rows:
		return g + ", the true gradient"
	case math.IsNaN(in.Angle()):
		return g + "; the true one is " + vector(in.TrueGradient, 3)
	}
	return fmt.Sprintf("%s, %.0f° off the true one, error %s%%", g, in.Angle(), look.Short(100*in.RelativeError(), 3))
}

func (d *Dashboard) recentPane(width, height int) look.Pane {
	in := d.inspected()
	if in.Inspection == nil || len(in.Recent) == 0 {
		return look.Pane{Title: "loss after each step"}
	}
	points := in.Recent
	curves := []plot.Curve{{
		Ink: look.LaneInk(in.lane), Mark: look.LaneMark(in.lane), Len: len(points),
		At: func(i int) (x, y float64) { return float64(points[i].Step), points[i].TrainLoss },
	}}
	first := float64(points[0].Step)
	chart := plot.Chart{
		Curves: curves, X: plot.Axis{Low: first, High: max(first+10, float64(in.Step))}, Y: plot.Covering(curves, !d.linear, 0),
		XFormat: func(x float64) string { return look.Count(int(x)) }, YFormat: plot.Number,
	}
	pane := look.Pane{Title: "loss over the last " + look.Counted(len(points)-1, "step"), Lines: chart.Draw(d.theme, width, height)}
	if in.RecentRows < d.problem.TrainRows {
		pane.Legend = d.theme.Paint(look.Dim, "on a fixed sample of "+look.Counted(in.RecentRows, "row"))
	}
	return pane
}

// pullPane draws the step's pulls as arrows. With more than two parameters, it
// shows the plane in which the two gradients lie.
func (d *Dashboard) pullPane(width, height int) look.Pane {
	in := d.inspected()
	if in.Inspection == nil {
		return look.Pane{Title: "pulls"}
	}
	batch, truth := plot.Pen{Ink: look.LaneInk(in.lane), Mark: 'g'}, plot.Pen{Ink: look.Strong, Mark: 't'}
	legend := []string{d.theme.Paint(batch.Ink, "g") + " batch", "t true"}
	if d.problem.Parameters != 2 {
		sin, cos := math.Sincos(in.Angle() * math.Pi / 180)
		size := floats.Norm(in.Gradient, 2)
		g, t := plot.XY{size * cos, size * sin}, plot.XY{floats.Norm(in.TrueGradient, 2), 0}
		plane := plot.Square(d.theme, width, height, plot.XY{}, g, t)
		plane.Arrow(plot.XY{}, t, truth)
		plane.Arrow(plot.XY{}, g, batch)
		plane.Label(plot.XY{}, plot.Pen{Ink: look.Strong, Mark: '○'})
		return look.Pane{Title: "gradients, in their plane", Legend: strings.Join(legend, "  "), Lines: plane.Lines()}
	}

	// The arrows are the moves that each would make: −ηg, and −ηγv for the velocity.
	before, after, eta := plot.XY(in.Before[0]), plot.XY(in.After[0]), in.Spec.Rate
	along := func(from plot.XY, by float64, v []float64) plot.XY {
		return plot.XY{from[0] - by*v[0], from[1] - by*v[1]}
	}
	if in.Spec.Adaptive() { // which has no one rate, so g is drawn as long as the step
		eta = floats.Distance(before[:], after[:], 2) / floats.Norm(in.Gradient, 2)
	}
	from, coasted := before, before
	if in.Spec.Gamma > 0 {
		coasted = along(before, eta*in.Spec.Gamma, in.Before[1])
		legend = append(legend, d.theme.Paint(look.Accent, "v")+" velocity")
	}
	if in.LookAhead != nil && in.Spec.Gamma > 0 {
		from, legend[2] = plot.XY(in.LookAhead), d.theme.Paint(look.Accent, "v")+" ahead"
	}
	g, t := along(from, eta, in.Gradient), along(from, eta, in.TrueGradient)
	plane := plot.Square(d.theme, width, height, before, after, coasted, g, t)
	d.shade(plane)
	plane.Label(before, plot.Pen{Ink: look.Strong, Mark: '○'})
	if coasted != before {
		plane.Arrow(before, coasted, plot.Pen{Ink: look.Accent, Mark: 'v'})
	}
	plane.Arrow(from, t, truth)
	plane.Arrow(from, g, batch)
	title := "pulls from ○"
	if !slices.Equal(g[:], after[:]) && (in.Spec.Gamma > 0 || in.Spec.Adaptive()) {
		plane.Label(after, plot.Pen{Ink: batch.Ink, Mark: '●'})
		title += ", landing at ●"
	}
	return look.Pane{Title: title, Legend: strings.Join(legend, "  "), Lines: plane.Lines()}
}
