package dashboard

import (
	"fmt"
	"math"

	"descent/engine/analyze"
	"descent/tui/look"
	"descent/tui/plot"
)

// terrain is the loss over a grid of two parameters, kept while the view holds still.
type terrain struct {
	gauge  *analyze.Gauge
	grid   plot.Grid
	losses []float64
}

func (t *terrain) shade(v *view, plane plot.Plane) {
	if t.gauge == nil {
		t.gauge = analyze.NewGauge(v.problem)
	}
	if t.grid != plane.Grid() {
		t.grid, t.losses = plane.Grid(), plane.Grid().Sample(func(at plot.XY) float64 {
			t.gauge.Set(at[:])
			return t.gauge.Loss()
		})
	}
	plane.Shade(t.losses)
}

func knownMinima(v *view) []plot.XY {
	if !analyze.HasOptimum(&v.problem.Setup) {
		return v.problem.Minima
	}
	if o := v.findOptimum(); o != nil && !o.Separable {
		return []plot.XY{plot.XY(o.Params)}
	}
	return nil
}

func lanePen(lane int) plot.Pen { return plot.Pen{Ink: look.LaneInk(lane), Mark: look.LaneMark(lane)} }

// The surfacePane draws the lanes' paths over the loss of two parameters.
type surfacePane struct {
	terrain terrain
}

func (p *surfacePane) draw(v *view, a area) look.Pane {
	start, minima, lanes := v.problem.Start.At, knownMinima(v), v.stacked()
	low, high := plot.Bounds(append([]plot.XY{start}, minima...)...)
	// Neither side is let shrink to nothing, and there is room to overshoot.
	margin := 0.08 * max(high[0]-low[0], high[1]-low[1])
	if margin == 0 {
		margin = 1
	}
	low, high = plot.XY{low[0] - margin, low[1] - margin}, plot.XY{high[0] + margin, high[1] + margin}
	for _, i := range lanes {
		// A lane on its way to infinity is followed only so far.
		for _, point := range v.now.Lanes[i].Curve {
			if point.TrainLoss <= 100*v.problem.Start.TrainLoss && !v.now.Lanes[i].Diverged {
				low, high = plot.Bounds(low, high, point.At)
			}
		}
	}
	x, y := "w", "b"
	if v.problem.IsSurface() {
		x, y = "x", "y"
	}
	plane := plot.NewPlane(v.Theme, a.width, a.height, plot.Around(low[0], high[0]), plot.Around(low[1], high[1]), x, y)
	p.terrain.shade(v, plane)
	for _, i := range lanes {
		curve := v.now.Lanes[i].Curve
		plane.Path(len(curve), func(i int) plot.XY { return curve[i].At }, lanePen(i))
	}
	plane.Label(start, plot.Pen{Ink: look.Strong, Mark: '○'})
	legend := "○ start"
	for _, at := range minima {
		plane.Label(at, plot.Pen{Ink: look.Strong, Mark: '◆'})
		legend = "○ start  ◆ minimum"
	}
	for i := len(lanes) - 1; i >= 0; i-- {
		if at := v.now.Lanes[lanes[i]].Curve.Last().At; !math.IsNaN(at[0] + at[1]) {
			plane.Label(at, lanePen(lanes[i]))
		}
	}
	title := "surface"
	if rows := p.terrain.gauge.Rows(); rows < v.problem.TrainRows {
		title += fmt.Sprintf(" of %s rows", look.Count(rows))
	}
	if hasFit(v.problem) {
		legend += "  f fit"
	}
	return look.Pane{Title: title, Legend: v.Theme.Paint(look.Dim, legend), Lines: plane.Lines()}
}
