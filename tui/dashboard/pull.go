package dashboard

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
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
	onSurface := v.problem.Parameters == 2
	d := gradientsDiagram(in, v.problem.EpochRows())
	switch {
	case onSurface:
		d = movesDiagram(in, v.problem.EpochRows())
	case v.problem.Parameters == 1:
		d = lineDiagram(in)
	}
	var points []plot.XY
	for _, arrow := range d.arrows {
		points = append(points, arrow.From, arrow.To)
	}
	for _, spot := range d.spots {
		points = append(points, spot.At)
	}
	plane := plot.Square(v.Theme, a.width, a.height, points...)
	if onSurface {
		p.terrain.shade(v, plane)
	}
	plane.Diagram(d.arrows, d.spots)
	return look.Pane{Title: d.title, Legend: v.Theme.Paint(look.Dim, d.note), Lines: plane.Lines()}
}

type diagram struct {
	title, note string
	arrows      []plot.Arrow
	spots       []plot.Spot
}

// addGradients adds the batch's arrow, and the true one's if that is another.
func (d *diagram) addGradients(in inspection, rows int, from, batch, truth plot.XY) {
	own := plot.Arrow{Pen: plot.Pen{Ink: look.LaneInk(in.lane)}, From: from, To: batch, Labels: []string{"gradient", "g"}}
	if len(in.Rows) == rows {
		d.arrows = append(d.arrows, own)
		return
	}
	own.Labels = []string{"batch's gradient", "batch", "g"}
	whole := plot.Arrow{Pen: plot.Pen{Ink: look.Plain}, From: from, To: truth, Labels: []string{"true gradient", "true"}}
	d.arrows = append(d.arrows, own, whole)
}

func gradientsDiagram(in inspection, rows int) diagram {
	d := diagram{title: "gradients, in their plane", spots: []plot.Spot{{Pen: plot.Pen{Ink: look.Strong, Mark: '○'}}}}
	batch, truth := plot.XY{floats.Norm(in.Gradient, 2)}, plot.XY{floats.Norm(in.TrueGradient, 2)}
	if angle := in.Angle(); !math.IsNaN(angle) {
		sin, cos := math.Sincos(angle * math.Pi / 180)
		batch = plot.XY{batch[0] * cos, batch[0] * sin}
	}
	d.addGradients(in, rows, plot.XY{}, batch, truth)
	return d
}

// lineDiagram draws, for a single parameter, which way the gradient points and which way the step went.
func lineDiagram(in inspection) diagram {
	d := diagram{title: "directions along x", note: "the gradient points uphill"}
	d.spots = []plot.Spot{{Pen: plot.Pen{Ink: look.Strong, Mark: '○'}}}
	const apart = 0.2 // so that two arrows that point the same way both show
	add := func(value, height float64, ink look.Ink, label string) {
		if math.Abs(value) > 0 {
			from, to := plot.XY{0, height}, plot.XY{math.Copysign(1, value), height}
			d.arrows = append(d.arrows, plot.Arrow{Pen: plot.Pen{Ink: ink}, From: from, To: to, Labels: []string{label}})
		}
	}
	add(in.Gradient[0], apart, look.Plain, "gradient")
	add(in.After.Theta[0]-in.Before.Theta[0], -apart, look.LaneInk(in.lane), "step")
	return d
}

// movesDiagram draws the move that each pull would make: −ηg for a gradient, and
// −ηγv for the velocity.
func movesDiagram(in inspection, rows int) diagram {
	o, eta := in.Spec.Optimizer, in.Spec.Rate()
	before, after := plot.XY(in.Before.Theta), plot.XY(in.After.Theta)
	against := func(from plot.XY, by float64, v []float64) plot.XY {
		return plot.XY{from[0] - by*v[0], from[1] - by*v[1]}
	}
	d := diagram{title: "pulls from ○, landing at ●", note: "a gradient g pulls along -g"}
	d.spots = append(d.spots, plot.Spot{Pen: plot.Pen{Ink: look.Strong, Mark: '○'}, At: before})

	coasted := before
	if o.Velocity != "" {
		coasted = against(before, eta*in.Spec.Keys[o.Momentum], in.Before.State[o.Velocity])
	}
	const rounding = 1e-3
	step, pull := floats.Distance(before[:], after[:], 2), eta*floats.Norm(in.Gradient, 2)
	switch {
	case pull == 0:
	case o.Velocity == "" && math.Abs(step/pull-1) > rounding:
		eta *= step / pull // such a rule has no one rate
		d.note = "-g, scaled to the step"
	case coasted != before:
		if times := magnification(floats.Distance(before[:], coasted[:], 2), pull); times > 1 {
			eta *= times
			d.note = "-g, drawn ×" + look.Short(times, 1)
		}
	}

	from := before
	if in.LookAhead != nil && plot.XY(in.LookAhead) != before {
		from = plot.XY(in.LookAhead)
		d.spots = append(d.spots, plot.Spot{Pen: plot.Pen{Ink: look.Accent, Mark: '◇'}, At: from, Labels: []string{"look-ahead", "ahead"}})
	}
	d.addGradients(in, rows, from, against(from, eta, in.Gradient), against(from, eta, in.TrueGradient))
	if rows == 2 && len(in.Rows) == 1 && coasted == before { // the true gradient is then midway between the two rows'
		own, midway := d.arrows[0].To, d.arrows[1].To
		other := plot.Arrow{Pen: plot.Pen{Ink: look.Alert}, From: from, To: plot.XY{2*midway[0] - own[0], 2*midway[1] - own[1]}}
		other.Labels = []string{"the other point's pull", "other point", "other"}
		d.arrows[0].Labels = []string{"this point's pull", "this point", "g"}
		d.arrows = append(d.arrows, other)
	}
	if from != before { // the contrast is then with the gradient that plain momentum would take
		d.arrows = d.arrows[:1]
		d.arrows[0].Labels = []string{"gradient there", "g there", "g"}
		unused := plot.Arrow{Pen: plot.Pen{Ink: look.Dim, Dashed: true}, From: before, To: against(before, eta, in.GradientHere)}
		unused.Labels = []string{"gradient here, unused", "unused"}
		d.arrows = append(d.arrows, unused)
	}
	if coasted != before {
		d.arrows = append(d.arrows, plot.Arrow{Pen: plot.Pen{Ink: look.Accent}, From: before, To: coasted, Labels: []string{"velocity", "v"}})
	}
	d.spots = append(d.spots, plot.Spot{Pen: plot.Pen{Ink: look.LaneInk(in.lane), Mark: '●'}, At: after})
	return d
}

// magnification is the round factor that makes a pull about half as long as the
// coasting, beside which it may be too short to see.
func magnification(coasting, pull float64) float64 {
	times := coasting / 2 / pull
	if !(times >= 2 && times < math.Inf(1)) {
		return 1
	}
	return analyze.Rung(analyze.RungOf(times))
}
