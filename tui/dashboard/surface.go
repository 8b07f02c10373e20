package dashboard

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

// terrain is a problem's loss over a grid of its parameters, kept while the view holds still.
type terrain struct {
	plot.Terrain
	gauge *analyze.Gauge
	of    *problem.Problem
}

// measure makes the terrain that of the view's problem. Problems that differ only in their start share one.
func (t *terrain) measure(v *view) {
	if t.of == nil || t.of.Backend != v.problem.Backend {
		*t = terrain{gauge: analyze.NewGauge(v.problem), of: v.problem}
	}
}

func (t *terrain) shade(v *view, plane plot.Plane) {
	t.measure(v)
	plane.Shade(t.Over(plane.Grid(), func(at plot.XY) float64 {
		t.gauge.Set(at[:])
		return t.gauge.Loss()
	}))
}

func knownMinima(v *view) []plot.XY {
	if !analyze.HasOptimum(&v.problem.Setup) {
		return v.problem.Minima
	}
	return report.Minima(&v.problem.Setup, v.findOptimum())
}

// The surfacePane draws the lanes' paths over the loss of two parameters, or along that of one.
type surfacePane struct {
	terrain terrain
	held    *[2]plot.XY // the corners of a view that doesn't follow the paths, or nil
}

func (p *surfacePane) surface(v *view) plot.Surface {
	p.terrain.measure(v)
	s := v.plot().Surface(v.problem.Start, p.terrain.gauge, knownMinima(v))
	if p.held != nil {
		s.Low, s.High = plot.Bounds(slices.Concat(p.held[:], s.Minima, []plot.XY{s.Start})...)
	}
	return s
}

func (p *surfacePane) draw(v *view, a area) look.Pane {
	surface := p.surface(v)
	drawn := surface.Draw(v.Theme, a.width, a.height, &p.terrain.Terrain)

	title := "surface"
	if rows := p.terrain.gauge.Rows(); rows < v.problem.TrainRows {
		title += " of " + look.Counted(rows, "row")
	}
	if drawn.Stretched {
		title += " · stretched"
	}
	if v.gaze.window.Width > 0 {
		x := v.gaze.window.Axis(v.now)
		title += " · " + report.ClockUnit(v.now.Clock) + " " + report.OnClock(v.now.Clock, x.Low) + "–" + report.OnClock(v.now.Clock, x.High)
	}
	signs := "○ start"
	if len(surface.Minima) > 0 {
		signs += "  ◆ minimum"
	}
	// What the bottom border has no room for goes in the top one.
	legend := strings.TrimSpace(drawn.Key + "  " + v.Theme.Paint(look.Dim, signs))
	if !fitsBorder(legend, a) {
		legend = drawn.Key
		if longer := title + "  " + v.Theme.Paint(look.Dim, strings.Replace(signs, "minimum", "min", 1)); fitsBorder(longer, a) {
			title = longer
		}
	}
	if longer := title + v.Theme.Paint(look.Dim, "  f fit"); report.HasFit(v.now.Setup) && p.held == nil && fitsBorder(longer, a) {
		title = longer
	}
	return look.Pane{Title: title, Legend: legend, Lines: drawn.Lines}
}

// fitsBorder reports whether a pane's title or legend has room, with a space on each side.
func fitsBorder(text string, a area) bool { return ansi.StringWidth(text)+2 <= a.width }
