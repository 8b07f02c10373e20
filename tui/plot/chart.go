package plot

import (
	"math"
	"sort"
	"strings"

	"github.com/guptarohit/asciigraph"

	"descent/tui/look"
)

// A Curve is points in the order of x.
type Curve struct {
	Ink      look.Ink
	Mark     rune
	Len      int
	At       func(i int) (x, y float64)
	Diverged bool
	Events   []Event
}

// An Event is a sign on a curve.
type Event struct {
	X    float64
	Sign rune
}

// A Chart draws curves, later ones on top.
type Chart struct {
	Curves           []Curve
	X, Y             Axis
	XFormat, YFormat Format
	Level            float64 // of a dotted line; none if 0
}

// Covering returns a y axis for the curves. One that explodes is let off the
// top, where it can't flatten the rest, and so is a plunge that is over by x = early.
func Covering(curves []Curve, log bool, early float64) Axis {
	const headroom, deepest = 4, 1e-12
	var start, high, later float64
	low := math.Inf(1)
	for _, c := range curves {
		// The first point whose line reaches past early, or else the last.
		firstLater := sort.Search(c.Len-1, func(i int) bool {
			next, _ := c.At(i + 1)
			return next > early
		})
		for i := range c.Len {
			_, y := c.At(i)
			if !(y >= 0) || math.IsInf(y, 0) {
				continue
			}
			if i == 0 {
				start = max(start, y)
			}
			if y > 0 || !log {
				low = min(low, y)
			}
			if !c.Diverged {
				if high = max(high, y); i >= firstLater {
					later = max(later, y)
				}
			}
		}
	}
	if start > 0 {
		high = min(max(high, start), headroom*start)
	}
	if later > low && later < high/3 {
		high = later
	}
	if !(high > 1e-290) {
		return Axis{High: 1}
	}
	if low >= high { // nothing has moved yet
		low = high / 3
	}
	if log && low <= high/2 {
		leadings := []float64{1, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
		return Axis{Low: 1 / roundUpTo(1/max(low, high*deepest), leadings...), High: roundUpTo(high, leadings...), Log: true}
	}
	axis := Around(low, high)
	axis.Low, axis.Log = max(0, axis.Low), log
	return axis
}

// Draw returns the chart's lines.
func (c Chart) Draw(theme look.Theme, width, height int) []string {
	const gutter = 5 // so that the curves rarely shift when the labels change
	rowOf := func(share float64, rows int) int { return rows - 1 - int(math.Round(share*float64(rows-1))) }
	a := newArea(theme, width, height, gutter, c.Y, c.YFormat, rowOf)
	if a.rows == 0 {
		return a.Lines()
	}
	columns := a.columns - 1 // the last is for the marks of curves that are finished
	a.labelX(c.X, c.XFormat, columns+1, 0)
	if share := c.Y.share(c.Level); c.Level > 0 && share >= 0 && share <= 1 {
		a.text(a.left, rowOf(share, a.rows), strings.Repeat("┄", a.columns), look.Faint)
	}
	all := make([][]float64, len(c.Curves))
	for i, curve := range c.Curves {
		all[i] = c.thin(curve, columns)
		a.trace(all[i], curve)
	}
	for i := len(c.Curves) - 1; i >= 0; i-- {
		c.annotate(a, c.Curves[i], i, all[i], func(share float64) int { return rowOf(max(0, min(1, share)), a.rows) })
	}
	return a.Lines()
}

func (c Chart) column(x float64, columns int) int {
	return max(0, min(columns, int(math.Ceil(c.X.share(x)*float64(columns)-1e-9))))
}

// thin returns a curve's height, as a share of the axis, at each column's edge.
// Of a column's points it keeps the extreme that is further from the column
// before, so spikes survive and noise shows as a zigzag of its true size.
func (c Chart) thin(curve Curve, columns int) []float64 {
	var heights []float64
	height := func(y float64) float64 { return max(-1, min(2, c.Y.share(y))) }
	var lastX, lastY float64
	for i := 0; i < curve.Len; {
		x, y := curve.At(i)
		if math.IsNaN(y) {
			break
		}
		column := c.column(x, columns)
		for edge := len(heights); edge < column; edge++ { // join points that are columns apart
			along := (c.X.value(float64(edge)/float64(columns)) - lastX) / (x - lastX)
			if i == 0 {
				along, lastY = 0, y
			}
			heights = append(heights, height(lastY)+along*(height(y)-height(lastY)))
		}
		low, high := y, y
		for ; i < curve.Len; i++ {
			if x, y = curve.At(i); math.IsNaN(y) || c.column(x, columns) != column {
				break
			}
			low, high, lastX, lastY = min(low, y), max(high, y), x, y
		}
		kept := height(high)
		if before := len(heights) - 1; before >= 0 && kept <= heights[before]+spikeShare && kept-heights[before] < heights[before]-height(low) {
			kept = height(low)
		}
		heights = append(heights, kept)
	}
	return heights
}

// above is the height from which a curve is off the top.
const above = 1.001

// spikeShare is the rise, as a share of the axis, that is kept even if the same
// column falls further.
const spikeShare = 0.1

// trace draws heights with asciigraph. Given whole rows in a fixed range, it
// neither rescales nor resamples them.
func (a area) trace(heights []float64, curve Curve) {
	if len(heights) < 2 {
		return
	}
	top := float64(a.rows - 1)
	rows := make([]float64, len(heights))
	for i, height := range heights {
		rows[i] = math.Round(max(0, min(1, height)) * top)
	}
	graph := asciigraph.Plot(rows, asciigraph.Height(a.rows-1), asciigraph.LowerBound(0), asciigraph.UpperBound(top),
		asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	const margin = 3 // its own axis
	for row, line := range strings.Split(graph, "\n") {
		for column, glyph := range []rune(line)[margin:] {
			if a.theme.ASCII && glyph != ' ' && glyph != '│' { // its corners would be clutter
				glyph = curve.Mark
			}
			if glyph != ' ' && min(heights[column], heights[column+1]) <= above {
				a.put(a.left+column, row, glyph, curve.Ink)
			}
		}
	}
}

// annotate marks a curve's end, its events and where it leaves the chart.
func (c Chart) annotate(a area, curve Curve, index int, heights []float64, rowOf func(float64) int) {
	end := len(heights) - 1
	if end < 0 {
		return
	}
	sign := func(column, row int, glyph rune) {
		if !a.at(a.left+column, row).label {
			a.put(a.left+column, row, glyph, curve.Ink)
		}
	}
	for column := 1; column <= end; column++ {
		switch at := a.at(a.left+column, rowOf(heights[column])); {
		case (heights[column] > above) != (heights[column-1] > above):
			sign(column-1, 0, '↑')
		case heights[column] < -0.001 && heights[column-1] >= -0.001:
			sign(column, a.rows-1, '↓')
		case !a.theme.Coloured() && (column+3*index)%9 == 6 && at.ink == curve.Ink && at.glyph == '─':
			sign(column, rowOf(heights[column]), curve.Mark)
		}
	}
	for _, event := range curve.Events {
		column := min(end, c.column(event.X, a.columns-1))
		a.label(a.left+column, rowOf(heights[column]), a.left, event.Sign, curve.Ink)
	}
	a.label(a.left+end, rowOf(heights[end]), a.left, curve.Mark, curve.Ink)
	if curve.Diverged {
		a.label(a.left+min(end+1, a.columns-1), rowOf(heights[end]), a.left, '×', look.Alert)
	}
}
