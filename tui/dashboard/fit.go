package dashboard

import (
	"context"
	"math"
	"slices"
	"strings"

	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

// A fitKey is all that the picture of a fit depends on.
type fitKey struct {
	states        [problem.MaxLanes]*train.Checkpoint // of the lanes that are on
	selected      int
	theme         look.Theme
	width, height int
}

// The fitPane draws what the lanes' models predict, over the data.
type fitPane struct {
	wanted  bool // in place of the usual pane beside the chart
	picture background[fitKey, look.Pane]
}

func (f *fitPane) draw(v *view, a area) look.Pane {
	key := fitKey{selected: v.selected, theme: v.Theme, width: a.width, height: a.height}
	for _, lane := range v.now.Racing() {
		key.states[lane] = v.now.Lanes[lane].Now
	}
	pane := f.picture.get(v.jobs, key, func(context.Context) look.Pane { return newFit(v, a).draw() })
	pane.Title = "fit" + pane.Title
	return pane
}

// A fit is the rows and the models that one picture is made from.
type fit struct {
	*view
	area
	gauge   *analyze.Gauge
	lanes   []int     // that have a model to draw, the selected one last
	points  []plot.XY // one feature and the target, or two features
	targets []float64
}

// Up to these numbers, rows are drawn with their errors, and as large dots.
const (
	fewRows  = 4
	someRows = 300
)

// cellsPerRow is the room that rows need to be drawn over the curves without hiding them.
const cellsPerRow = 12

func newFit(v *view, a area) fit {
	f := fit{view: v, area: a, gauge: analyze.NewGauge(v.problem)}
	f.lanes = slices.DeleteFunc(v.stacked(), func(lane int) bool { return v.now.Lanes[lane].Diverged })
	for i := range f.gauge.Rows() {
		features, target := f.gauge.Row(i)
		f.points, f.targets = append(f.points, plot.XY(append(features, target)[:2])), append(f.targets, target)
	}
	return f
}

func (f fit) use(lane int) { f.gauge.Set(f.now.Lanes[lane].Now.Values.Params()) }

func (f fit) draw() look.Pane {
	if len(f.problem.Features) == 1 {
		return f.curves()
	}
	return f.regions()
}

// axes says what is up and what is across.
func (f fit) axes(up string) string {
	room := max(1, f.width/2-4)
	return f.Theme.Paint(look.Dim, "↑ "+look.Cut(dataset.Printable(up), room)+"  → "+look.Cut(dataset.Printable(f.problem.Features[0].Name), room))
}

// curves draws each lane's curve through the rows of one feature.
func (f fit) curves() look.Pane {
	low, high := plot.Bounds(f.points...)
	if len(f.points) <= fewRows { // which say little of the curve's shape
		low[0], high[0] = low[0]-(high[0]-low[0])/2, high[0]+(high[0]-low[0])/2
	}
	// A curve that is still far from the rows is followed as far again as they spread.
	least, most := 2*low[1]-high[1], 2*high[1]-low[1]
	for _, lane := range f.lanes {
		f.use(lane)
		for _, x := range []float64{low[0], high[0]} {
			if y := f.gauge.Predict(x); !math.IsNaN(y) {
				low[1], high[1] = max(least, min(low[1], y)), min(most, max(high[1], y))
			}
		}
	}
	plane := plot.NewPlane(f.Theme, f.width, f.height, plot.Around(low[0], high[0]), plot.Around(low[1], high[1]), "", "")
	for _, lane := range f.lanes {
		f.use(lane)
		plane.Graph(func(x float64) float64 { return f.gauge.Predict(x) }, report.LanePen(lane))
	}
	pane := look.Pane{Legend: f.axes(f.problem.Target.Name)}
	if len(f.points) <= fewRows && slices.Contains(f.lanes, f.selected) {
		f.pulls(plane)
		pane.Title = " · errors of " + f.laneName(f.selected, f.width/2)
	}
	for _, point := range f.points {
		switch {
		case len(f.points) <= fewRows:
			plane.Put(point, plot.Pen{Ink: look.Strong, Mark: '●'})
		case len(f.points)*cellsPerRow <= f.width*f.height:
			plane.Put(point, plot.Pen{Mark: '•'})
		case len(f.points) <= someRows:
			plane.Scatter(point, plot.Pen{Mark: '•'})
		default:
			plane.Scatter(point, plot.Pen{Mark: '·'})
		}
	}
	pane.Lines = plane.Lines()
	return pane
}

// pulls joins each row to the selected lane's curve, and says what the last step
// did for it. A step that suits one row may take the curve away from another.
func (f fit) pulls(plane plot.Plane) {
	errors := func() (each []float64) {
		for _, point := range f.points {
			each = append(each, point[1]-f.gauge.Predict(point[0]))
		}
		return each
	}
	f.use(f.selected)
	now, before := errors(), []float64(nil)
	if l := f.lane(); f.problem.Parameters == 2 && len(l.Curve) > 1 && l.Curve[len(l.Curve)-2].Step == l.Now.Step-1 {
		f.gauge.Set(l.Curve[len(l.Curve)-2].At[:])
		before = errors()
	}
	for i, point := range f.points {
		ends := [2]plot.XY{point, {point[0], point[1] - now[i]}}
		plane.Path(len(ends), func(i int) plot.XY { return ends[i] }, plot.Pen{Ink: look.Strong})
		text, ink := "pulls ↑", look.Plain
		if now[i] < 0 {
			text = "pulls ↓"
		}
		switch {
		case before == nil:
		case math.Abs(now[i]) < math.Abs(before[i]):
			text += " better"
		case math.Abs(now[i]) > math.Abs(before[i]):
			text, ink = text+" worse", look.Alert
		}
		plane.Note(point, text, ink)
	}
}

// regions draws the rows of two features over what the selected lane predicts for
// each place, with a line where each lane's answer changes. For a number, the two
// answers are below and above the mean.
func (f fit) regions() look.Pane {
	names, classOf := f.problem.Classes, func(target float64) float64 { return target }
	if !f.problem.Classifies() {
		mean := 0.0
		for _, target := range f.targets {
			mean += target / float64(len(f.targets))
		}
		names = []string{"under " + look.Short(mean, 3), "over"}
		classOf = func(target float64) float64 { return max(0, math.Copysign(1, target-mean)) }
	}
	classify := func(at plot.XY) float64 { return classOf(f.gauge.Predict(at[0], at[1])) }
	pens := classPens(len(names), f.now.Racing())
	key := f.classKey(names, pens)

	low, high := plot.Bounds(f.points...)
	plane := plot.NewPlane(f.Theme, f.width, f.height-len(key), plot.Around(low[0], high[0]), plot.Around(low[1], high[1]), "", "")
	pane := look.Pane{Legend: f.axes(f.problem.Features[1].Name)}
	for _, lane := range f.lanes {
		f.use(lane)
		classes := plane.Grid().Sample(classify)
		plane.Border(classes, classify, report.LanePen(lane))
		if lane == f.selected {
			plane.Tint(classes, pens)
			pane.Title = " · regions of " + f.laneName(lane, f.width/2)
		}
	}
	for i, point := range f.points {
		plane.Scatter(point, pens[int(classOf(f.targets[i]))])
	}
	pane.Lines = append(plane.Lines(), key...)
	return pane
}

// classKey names the classes in a line, or in a tall pane in a few.
func (f fit) classKey(names []string, pens []plot.Pen) []string {
	const rowsPerLine = 6
	var entries []string
	for class, name := range names {
		entries = append(entries, f.Theme.Paint(pens[class].Ink, string(pens[class].Mark)+" "+dataset.Printable(name)))
	}
	if lines := look.Flow(entries, f.width); len(lines) <= f.height/rowsPerLine {
		return lines
	}
	return []string{" " + strings.Join(entries, "  ")}
}

// classPens gives each class a sign, and a hue that no lane on the screen has.
func classPens(classes int, lanes []int) (pens []plot.Pen) {
	signs := []rune("●×▲■○◇▼+*#")
	hues := []int{6, 5, 3, 7, 4, 8} // those of the classic lanes that differ most come first
	for hue := 9; hue < problem.MaxLanes; hue++ {
		hues = append(hues, hue)
	}
	if free := slices.DeleteFunc(slices.Clone(hues), func(hue int) bool { return slices.Contains(lanes, hue) }); len(free) >= classes {
		hues = free
	}
	for class := range classes {
		pens = append(pens, plot.Pen{Ink: look.LaneInk(hues[class%len(hues)]), Mark: signs[class%len(signs)]})
	}
	return pens
}
