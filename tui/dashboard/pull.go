package dashboard

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"descent/tui/look"
	"descent/tui/plot"
)

// The pullPane draws the step's pulls as arrows. With more than two parameters, it
// shows the plane in which the two gradients lie.
type pullPane struct{ *inspector }

func (p pullPane) draw(v *view, a area) look.Pane {
	in := p.inspect(v)
	if in.Inspection == nil {
		return look.Pane{Title: "pulls"}
	}
	batch, truth := plot.Pen{Ink: look.LaneInk(in.lane), Mark: 'g'}, plot.Pen{Ink: look.Strong, Mark: 't'}
	legend := []string{v.Theme.Paint(batch.Ink, "g") + " batch", "t true"}
	if v.problem.Parameters != 2 {
		sin, cos := math.Sincos(in.Angle() * math.Pi / 180)
		size := floats.Norm(in.Gradient, 2)
		g, t := plot.XY{size * cos, size * sin}, plot.XY{floats.Norm(in.TrueGradient, 2), 0}
		plane := plot.Square(v.Theme, a.width, a.height, plot.XY{}, g, t)
		plane.Arrow(plot.XY{}, t, truth)
		plane.Arrow(plot.XY{}, g, batch)
		plane.Label(plot.XY{}, plot.Pen{Ink: look.Strong, Mark: '○'})
		return look.Pane{Title: "gradients, in their plane", Legend: strings.Join(legend, "  "), Lines: plane.Lines()}
	}

	// The arrows are the moves that each would make: −ηg, and −ηγv for the velocity.
	before, after, eta := plot.XY(in.Before.Theta), plot.XY(in.After.Theta), in.Spec.Rate()
	along := func(from plot.XY, by float64, v []float64) plot.XY {
		return plot.XY{from[0] - by*v[0], from[1] - by*v[1]}
	}
	if in.Spec.Optimizer.Adaptive { // which has no one rate, so g is drawn as long as the step
		eta = floats.Distance(before[:], after[:], 2) / floats.Norm(in.Gradient, 2)
	}
	from, coasted := before, before
	if in.Spec.Optimizer.Velocity != "" {
		coasted = along(before, eta*in.Spec.Keys[in.Spec.Optimizer.Momentum], in.Before.State[in.Spec.Optimizer.Velocity])
		legend = append(legend, v.Theme.Paint(look.Accent, "v")+" velocity")
	}
	if in.LookAhead != nil && in.Spec.Optimizer.Velocity != "" {
		from, legend[2] = plot.XY(in.LookAhead), v.Theme.Paint(look.Accent, "v")+" ahead"
	}
	g, t := along(from, eta, in.Gradient), along(from, eta, in.TrueGradient)
	plane := plot.Square(v.Theme, a.width, a.height, before, after, coasted, g, t)
	p.terrain.shade(v, plane)
	plane.Label(before, plot.Pen{Ink: look.Strong, Mark: '○'})
	if coasted != before {
		plane.Arrow(before, coasted, plot.Pen{Ink: look.Accent, Mark: 'v'})
	}
	plane.Arrow(from, t, truth)
	plane.Arrow(from, g, batch)
	title := "pulls from ○"
	if !slices.Equal(g[:], after[:]) && (in.Spec.Optimizer.Velocity != "" || in.Spec.Optimizer.Adaptive) {
		plane.Label(after, plot.Pen{Ink: batch.Ink, Mark: '●'})
		title += ", landing at ●"
	}
	return look.Pane{Title: title, Legend: strings.Join(legend, "  "), Lines: plane.Lines()}
}
