package plot

import (
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// XY is a point.
type XY = [2]float64

// A Plane is a map of two variables. Lines on it are braille: 2 × 4 dots a cell.
type Plane struct {
	area
	X, Y Axis
}

// The least distances between a plane's ticks, in cells.
const (
	leastColumnSpacing = 6
	leastRowSpacing    = 2
)

// NewPlane returns an empty plane with named axes, of which y may be widened
// a little. Names are a few ASCII letters.
func NewPlane(theme look.Theme, width, height int, x, y Axis, xName, yName string) Plane {
	return newPlane(newCanvas(theme, width, height), xName, yName, func(columns, rows int) (across, up ruler) {
		return x.across(columns, Number), y.over(rows, rowSpacing(rows))
	})
}

// newPlane lays out a plane whose axes depend on the room that their labels leave.
func newPlane(canvas *Canvas, xName, yName string, rulers func(columns, rows int) (x, y ruler)) Plane {
	const leastCells, leastGutter = 3, 4
	a := area{Canvas: canvas, left: max(leastGutter, len(yName)+1), rows: canvas.height - 1}
	for {
		a.columns = canvas.width - a.left
		if a.rows < leastCells || a.columns < leastCells {
			return Plane{area: area{Canvas: canvas}, X: Axis{High: 1}, Y: Axis{High: 1}}
		}
		x, y := rulers(a.columns, a.rows)
		if need := gutter(y, Number); need > a.left {
			a.left = need
			continue
		}
		a.labelY(y, Number)
		a.labelX(x, Number, canvas.width-len(xName)-min(1, len(xName)))
		a.write(canvas.width-len(xName), a.rows, xName, look.Strong, sign)
		for row := range a.rows {
			if a.at(a.left-2, row).layer == ground { // the first with no label
				a.write(a.left-1-len(yName), row, yName, look.Strong, sign)
				break
			}
		}
		return Plane{area: a, X: x.Axis, Y: y.Axis}
	}
}

// equalRulers cover a box with one scale on both axes. A cell is twice as tall as it is wide.
func equalRulers(low, high XY, columns, rows int) (x, y ruler) {
	need := max(2*(high[0]-low[0])/float64(columns-1), (high[1]-low[1])/float64(rows-1)) // per row
	bestStep, bestRows := math.Inf(1), 1
	for perStep := leastRowSpacing; perStep <= max(leastRowSpacing+1, rows/3); perStep++ {
		if step := roundUp(need * float64(perStep)); step/float64(perStep) < bestStep/float64(bestRows)*(1-slack) {
			bestStep, bestRows = step, perStep
		}
	}
	x = stepped((low[0]+high[0])/2, bestStep, 2*bestRows, columns)
	if 2*bestRows < max(leastColumnSpacing, len(Number(bestStep))+3) {
		x.ticks = multiples(2 * bestStep)(x.Axis)
	}
	return x, stepped((low[1]+high[1])/2, bestStep, bestRows, rows)
}

// Square returns a plane with no labels, on which both axes have one scale, so
// that angles are true. It covers the points with a margin.
func Square(theme look.Theme, width, height int, points ...XY) Plane {
	const margin = 8 // dots, on both sides together
	p := Plane{area: area{Canvas: newCanvas(theme, width, height), columns: max(0, width), rows: max(0, height)}}
	low, high := Bounds(points...)
	across, down := max(1, dotsAcross*width-margin), max(1, dotsDown*height-margin)
	perDot := max((high[0]-low[0])/float64(across), (high[1]-low[1])/float64(down), tiny)
	around := func(i, dots int) Axis {
		middle := (low[i]+high[i])/2 + perDot/4 // off the border of two dots, where a level line would flicker
		half := max(perDot, 1e-15*math.Abs(middle)) * float64(max(1, dots)) / 2
		return Axis{Low: middle - half, High: middle + half}
	}
	p.X, p.Y = around(0, dotsAcross*(width-1)), around(1, dotsDown*(height-1))
	return p
}

// A Grid is the centres of a plane's cells. Planes with equal grids can share samples.
type Grid struct {
	X, Y          Axis
	Columns, Rows int
}

// Grid returns the plane's grid.
func (p Plane) Grid() Grid { return Grid{X: p.X, Y: p.Y, Columns: p.columns, Rows: p.rows} }

// At is the centre of a cell, counted from the top left.
func (g Grid) At(column, row int) XY {
	return XY{g.X.Value(float64(column) / float64(max(1, g.Columns-1))), g.Y.Value(1 - float64(row)/float64(max(1, g.Rows-1)))}
}

// Sample returns f at every cell, row by row from the top.
func (g Grid) Sample(f func(XY) float64) []float64 {
	values := make([]float64, 0, g.Columns*g.Rows)
	for row := range g.Rows {
		for column := range g.Columns {
			values = append(values, f(g.At(column, row)))
		}
	}
	return values
}

// A Relief gives values their shades by rank, so that a plateau shows as much
// relief as a valley. It is the finite values, sorted.
type Relief []float64

// ReliefOf ranks values.
func ReliefOf(values []float64) Relief {
	relief := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !(math.Abs(v) < math.Inf(1)) })
	slices.Sort(relief)
	return relief
}

// valleyDetail is below 1, which gives the lowest ground the narrowest bands.
const valleyDetail = 0.6

// Shade is a value's shade, from 1 to look.Shades.
func (r Relief) Shade(value float64) int {
	rank, _ := slices.BinarySearch(r, value)
	return min(look.Shades, 1+int(math.Pow(float64(rank)/float64(max(1, len(r))), valleyDetail)*look.Shades))
}

// From is the value at which a shade begins. One past the last gives the highest value.
func (r Relief) From(shade int) float64 {
	value := quantile(r, math.Pow(float64(shade-1)/look.Shades, 1/valleyDetail))
	if math.Abs(value) < slack*slack*math.Abs(quantile(r, 0.5)) { // a sample that all but hit a zero
		return 0
	}
	return value
}

// undefined marks the cells where a function has no value.
const undefined = "╱"

// Shade fills the cells by the rank of their values. The lowest are nearest the background.
func (p Plane) Shade(values []float64) Relief {
	relief := ReliefOf(values)
	for i, value := range values {
		x, y := p.left+i%p.columns, i/p.columns
		switch shade := relief.Shade(value); {
		case math.IsNaN(value):
			p.write(x, y, undefined, look.Faint, ground)
		case p.theme.Shaded():
			p.at(x, y).style.Shade = shade
		case shade > 3 && shade/2%2 == 0: // bands, as on a contour map
			p.write(x, y, "·", look.Faint, ground)
		}
	}
	return relief
}

// Tint gives each cell a hint of its class's ink, or a pattern where colours are few.
func (p Plane) Tint(classes []float64, pens []Pen) {
	patterns := []string{" ", "·", "'", ",", "`", ":"}
	for i, class := range classes {
		switch x, y := p.left+i%p.columns, i/p.columns; {
		case !(class >= 0 && int(class) < len(pens)):
		case p.theme.Tinted():
			p.at(x, y).style.Tint = pens[int(class)].Ink
		case p.theme.Shaded() && !p.theme.ASCII:
			p.stipple(x, y, "░", pens[int(class)].Ink)
		default:
			p.stipple(x, y, patterns[int(class)%len(patterns)], look.Faint)
		}
	}
}

// Border draws the lines where a classifier changes its answer. Classes are its answers on the grid.
func (p Plane) Border(classes []float64, classify func(XY) float64, pen Pen) {
	const halvings = 3 // find the place to within a dot
	grid := p.Grid()
	cross := func(from, to XY, class float64) {
		for range halvings {
			if middle := midpoint(from, to); classify(middle) == class {
				from = middle
			} else {
				to = middle
			}
		}
		p.Dot(midpoint(from, to), pen)
	}
	for i, class := range classes {
		column, row := i%p.columns, i/p.columns
		if column+1 < p.columns && classes[i+1] != class {
			cross(grid.At(column, row), grid.At(column+1, row), class)
		}
		if row+1 < p.rows && classes[i+p.columns] != class {
			cross(grid.At(column, row), grid.At(column, row+1), class)
		}
	}
}

func midpoint(a, b XY) XY { return XY{(a[0] + b[0]) / 2, (a[1] + b[1]) / 2} }

// dots is a point's place in dots, from the centre of the top left one.
func (p Plane) dots(point XY) XY {
	return XY{
		dotsAcross*(p.X.Share(point[0])*float64(p.columns-1)+0.5) - 0.5,
		dotsDown*((1-p.Y.Share(point[1]))*float64(p.rows-1)+0.5) - 0.5,
	}
}

// size is the plane's, in dots.
func (p Plane) size() XY { return XY{float64(dotsAcross * p.columns), float64(dotsDown * p.rows)} }

func (p Plane) inside(dots XY) bool {
	return dots[0] > -0.5 && dots[1] > -0.5 && dots[0] < p.size()[0]-0.5 && dots[1] < p.size()[1]-0.5
}

func (p Plane) plot(dots XY, pen Pen) {
	if p.inside(dots) {
		p.dot(int(math.Round(dots[0])), int(math.Round(dots[1])), pen)
	}
}

// Path joins n points with lines. It breaks at a point that is not a number.
func (p Plane) Path(n int, at func(i int) XY, pen Pen) {
	from := XY{math.NaN(), math.NaN()}
	for i := range n {
		to := p.dots(at(i))
		switch {
		case !finite(from) || !finite(to):
			p.plot(to, pen)
		case max(math.Abs(to[0]-from[0]), math.Abs(to[1]-from[1])) < 0.5:
			continue
		default:
			p.line(from, to, pen)
		}
		from = to
	}
}

// line draws the part of a straight line that crosses the plane.
func (p Plane) line(from, to XY, pen Pen) {
	const dashLength = 2
	enters, leaves := 0.0, 1.0
	for i, size := range p.size() {
		if move := to[i] - from[i]; move != 0 {
			a, b := (-0.5-from[i])/move, (size-0.5-from[i])/move
			enters, leaves = max(enters, min(a, b)), min(leaves, max(a, b))
		}
	}
	if enters > leaves {
		return
	}
	length := (leaves - enters) * max(math.Abs(to[0]-from[0]), math.Abs(to[1]-from[1]))
	steps := max(1, int(math.Ceil(min(length, p.size()[0]+p.size()[1]))))
	for step := range steps + 1 {
		if along := enters + (leaves-enters)*float64(step)/float64(steps); !pen.Dashed || step/dashLength%2 == 0 {
			p.plot(XY{from[0] + along*(to[0]-from[0]), from[1] + along*(to[1]-from[1])}, pen)
		}
	}
}

// Steps puts a dot on each of a path's points that is far enough from the one before to be told from it.
func (p Plane) Steps(n int, at func(i int) XY, pen Pen) {
	const apart = 3 // dots
	for i := 1; i < n; i++ {
		from, to := p.dots(at(i-1)), p.dots(at(i))
		if x, y, ok := p.cellOf(at(i)); ok && math.Hypot(to[0]-from[0], to[1]-from[1]) >= apart {
			p.claim(x, y, pen).step = true
		}
	}
}

// Put writes a sign at a point, over any line.
func (p Plane) Put(point XY, pen Pen) {
	if x, y, ok := p.cellOf(point); ok {
		p.write(x, y, string(pen.Mark), pen.Ink, sign)
	}
}

// Scatter writes a sign at a point, under any line.
func (p Plane) Scatter(point XY, pen Pen) {
	if x, y, ok := p.cellOf(point); ok {
		p.write(x, y, string(pen.Mark), pen.Ink, ground)
	}
}

// Note writes a few words beside a point, on the side that has more room.
func (p Plane) Note(point XY, text string, ink look.Ink) {
	x, y, ok := p.cellOf(point)
	switch {
	case !ok:
	case x-p.left < p.columns/2:
		p.write(x+2, y, text, ink, sign)
	default:
		p.write(max(p.left, x-1-ansi.StringWidth(p.theme.Spell(text))), y, text, ink, sign)
	}
}

// Label writes a mark at a point, or next to it if another is there. In a crowd
// it is left out, as further away it would mislead.
func (p Plane) Label(point XY, pen Pen) {
	if x, y, ok := p.cellOf(point); ok {
		p.markNear(x, y, pen, 1)
	}
}

// Head marks where a lane is with a solid cell, at the point or as near as others
// allow. A lane that has left the plane is marked at its edge, with an arrow.
func (p Plane) Head(point XY, pen Pen) {
	const reach = 3
	dots := p.dots(point)
	if math.IsNaN(dots[0]+dots[1]) || p.rows == 0 {
		return
	}
	x := p.left + int(max(0, min(p.size()[0]-1, math.Round(dots[0]))))/dotsAcross
	y := int(max(0, min(p.size()[1]-1, math.Round(dots[1])))) / dotsDown
	if !p.inside(dots) {
		p.write(x, y, p.exit(dots), pen.Ink, sign)
	}
	p.markNear(x, y, pen, reach).style.Solid = true
}

// exit is the arrow that points to a place outside the plane.
func (p Plane) exit(dots XY) string {
	switch {
	case dots[1] < 0:
		return "↑"
	case dots[1] > p.size()[1]-1:
		return "↓"
	case dots[0] < 0:
		return "‹"
	}
	return "›"
}

func (p Plane) cellOf(point XY) (x, y int, ok bool) {
	dots := p.dots(point)
	return p.left + int(math.Round(dots[0]))/dotsAcross, int(math.Round(dots[1])) / dotsDown, p.inside(dots)
}

// Dot draws the smallest point that the terminal can show.
func (p Plane) Dot(point XY, pen Pen) { p.plot(p.dots(point), pen) }
