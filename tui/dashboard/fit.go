package dashboard

import (
	"context"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

func hasFit(p *problem.Problem) bool {
	return len(p.Features) == 1 || len(p.Features) == 2
}

// A fitKey is all that the picture of a fit depends on.
type fitKey struct {
	state         *train.Checkpoint
	lane          int
	theme         look.Theme
	width, height int
}

type fitPicture struct {
	lane  int
	lines []string
}

// The fitPane draws what the selected lane's model predicts, over the data.
type fitPane struct {
	wanted  bool // in place of the usual pane beside the chart
	picture background[fitKey, fitPicture]
}

func (f *fitPane) draw(v *view, a area) look.Pane {
	p := v.problem
	key := fitKey{state: v.lane().Now, lane: v.selected, theme: v.Theme, width: a.width, height: a.height}
	picture := f.picture.get(v.jobs, key, func(context.Context) fitPicture { return fitPicture{key.lane, drawFit(p, key)} })
	up := p.Target.Name
	if len(p.Features) == 2 {
		up = p.Features[1].Name
	}
	return look.Pane{
		Title:  "fit of " + v.laneName(picture.lane, a.width-12),
		Legend: v.Theme.Paint(look.Dim, "↑ "+look.Cut(up, a.width/3)+"  → "+p.Features[0].Name), Lines: picture.lines,
	}
}

// drawFit draws the rows with the model's curve through them, or for two
// features over what it predicts for each place.
func drawFit(p *problem.Problem, key fitKey) []string {
	gauge := analyze.NewGauge(p)
	gauge.Set(key.state.Values.Params())
	points, targets := make([]plot.XY, gauge.Rows()), make([]float64, gauge.Rows())
	for i := range points {
		features, target := gauge.Row(i)
		points[i], targets[i] = plot.XY(append(features, target)[:2]), target
	}
	low, high := plot.Bounds(points...)
	plane := plot.NewPlane(key.theme, key.width, key.height, plot.Around(low[0], high[0]), plot.Around(low[1], high[1]), "", "")
	if len(p.Features) == 1 {
		for _, point := range points {
			plane.Dot(point, plot.Pen{Ink: look.Dim, Mark: '.'})
		}
		samples := 2 * key.width
		plane.Path(samples+1, func(i int) plot.XY {
			x := plane.X.Low + (plane.X.High-plane.X.Low)*float64(i)/float64(samples)
			return plot.XY{x, gauge.Predict(x)}
		}, lanePen(key.lane))
		return plane.Lines()
	}
	predictions := plane.Grid().Sample(func(at plot.XY) float64 { return gauge.Predict(at[0], at[1]) })
	if !p.Classifies() {
		plane.Shade(predictions)
		for _, point := range points {
			plane.Dot(point, plot.Pen{Ink: look.Strong, Mark: '.'})
		}
		return plane.Lines()
	}
	plane.Tint(predictions)
	for i, point := range points {
		class, signs := int(targets[i]), []rune("•×○▲◇") // in the colours that lanes get last
		plane.Put(point, plot.Pen{Ink: look.LaneInk(8 - class%9), Mark: signs[class%len(signs)]})
	}
	return plane.Lines()
}
