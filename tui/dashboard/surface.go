package dashboard

import (
	"fmt"
	"math"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/plot"
)

// terrain is the loss over a grid of two parameters, kept while the view holds still.
type terrain struct {
	gauge  *engine.Gauge
	grid   plot.Grid
	losses []float64
}

func (d *Dashboard) shade(plane plot.Plane) {
	t := &d.terrain
	if t.gauge == nil {
		t.gauge = d.problem.Gauge()
	}
	if t.grid != plane.Grid() {
		t.grid, t.losses = plane.Grid(), plane.Grid().Sample(func(at plot.XY) float64 {
			t.gauge.Set(at[:])
			return t.gauge.Loss()
		})
	}
	plane.Shade(t.losses)
}

func (d *Dashboard) minima() []plot.XY {
	if !d.problem.HasOptimum() {
		return d.problem.Minima
	}
	if o := d.findOptimum(); o != nil && !o.Separable {
		return []plot.XY{plot.XY(o.Params)}
	}
	return nil
}

func lanePen(lane int) plot.Pen { return plot.Pen{Ink: look.LaneInk(lane), Mark: look.LaneMark(lane)} }

func (d *Dashboard) surfacePane(width, height int) look.Pane {
	start, minima, lanes := d.problem.StartPoint().At, d.minima(), d.stacked()
	low, high := plot.Bounds(append([]plot.XY{start}, minima...)...)
	// Neither side is let shrink to nothing, and there is room to overshoot.
	margin := 0.08 * max(high[0]-low[0], high[1]-low[1])
	if margin == 0 {
		margin = 1
	}
	low, high = plot.XY{low[0] - margin, low[1] - margin}, plot.XY{high[0] + margin, high[1] + margin}
	for _, i := range lanes {
		// A lane on its way to infinity is followed only so far.
		for _, point := range d.now.Lanes[i].Curve {
			if point.TrainLoss <= 100*d.problem.StartPoint().TrainLoss && !d.now.Lanes[i].Diverged {
				low, high = plot.Bounds(low, high, point.At)
			}
		}
	}
	x, y := "w", "b"
	if d.problem.TrainRows == 0 {
		x, y = "x", "y"
	}
	plane := plot.NewPlane(d.theme, width, height, plot.Around(low[0], high[0]), plot.Around(low[1], high[1]), x, y)
	d.shade(plane)
	for _, i := range lanes {
		curve := d.now.Lanes[i].Curve
		plane.Path(len(curve), func(i int) plot.XY { return curve[i].At }, lanePen(i))
	}
	plane.Label(start, plot.Pen{Ink: look.Strong, Mark: '○'})
	legend := "○ start"
	for _, at := range minima {
		plane.Label(at, plot.Pen{Ink: look.Strong, Mark: '◆'})
		legend = "○ start  ◆ minimum"
	}
	for i := len(lanes) - 1; i >= 0; i-- {
		if at := d.now.Lanes[lanes[i]].Curve.Last().At; !math.IsNaN(at[0] + at[1]) {
			plane.Label(at, lanePen(lanes[i]))
		}
	}
	title := "surface"
	if rows := d.terrain.gauge.Rows(); rows < d.problem.TrainRows {
		title += fmt.Sprintf(" of %s rows", look.Count(rows))
	}
	if d.hasFit() {
		legend += "  f fit"
	}
	return look.Pane{Title: title, Legend: d.theme.Paint(look.Dim, legend), Lines: plane.Lines()}
}
