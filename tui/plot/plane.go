package plot

import (
	"math"
	"slices"

	"descent/tui/look"
)

// XY is a point.
type XY = [2]float64

// A Plane is a map of two variables. Lines on it are braille: 2 × 4 dots a cell.
type Plane struct {
	area
	X, Y Axis
}

// NewPlane returns an empty plane with named axes. Names are a few ASCII letters.
func NewPlane(theme look.Theme, width, height int, x, y Axis, xName, yName string) Plane {
	rowOf := func(share float64, rows int) int { return rows - 1 - int(share*float64(4*rows-1)+0.5)/4 }
	p := Plane{newArea(theme, width, height, len(yName)+1, y, Number, rowOf), x, y}
	if p.rows == 0 {
		return p
	}
	p.labelX(x, Number, p.columns, len(xName)+min(1, len(xName)))
	p.text(width-len(xName), p.rows, xName, look.Strong)
	for row := range p.rows {
		if p.at(p.left-1, row).glyph != '┤' {
			p.text(p.left-1-len(yName), row, yName, look.Strong)
			break
		}
	}
	return p
}

// Square returns a plane with no labels, on which both axes have one scale, so
// that angles are true. It covers the points with a margin.
func Square(theme look.Theme, width, height int, points ...XY) Plane {
	p := Plane{area: area{Canvas: newCanvas(theme, width, height), columns: max(0, width), rows: max(0, height)}}
	low, high := Bounds(points...)
	perDot := max((high[0]-low[0])/float64(max(1, 2*width-8)), (high[1]-low[1])/float64(max(1, 4*height-8)), 1e-300)
	around := func(i, dots int) Axis {
		middle := (low[i] + high[i]) / 2
		half := max(perDot, 1e-15*math.Abs(middle)) * float64(dots) / 2
		return Axis{Low: middle - half, High: middle + half}
	}
	p.X, p.Y = around(0, 2*width), around(1, 4*height)
	return p
}

// Bounds is the smallest box that holds the finite points.
func Bounds(points ...XY) (low, high XY) {
	low, high = XY{math.Inf(1), math.Inf(1)}, XY{math.Inf(-1), math.Inf(-1)}
	for _, point := range points {
		if math.Abs(point[0])+math.Abs(point[1]) < 1e150 {
			low, high = XY{min(low[0], point[0]), min(low[1], point[1])}, XY{max(high[0], point[0]), max(high[1], point[1])}
		}
	}
	if low[0] > high[0] {
		return XY{}, XY{}
	}
	return low, high
}

// A Grid is the centres of a plane's cells. Planes with equal grids can share samples.
type Grid struct {
	X, Y          Axis
	Columns, Rows int
}

// Grid returns the plane's grid.
func (p Plane) Grid() Grid { return Grid{p.X, p.Y, p.columns, p.rows} }

// Sample returns f at every cell, row by row from the top.
func (g Grid) Sample(f func(XY) float64) []float64 {
	values := make([]float64, 0, g.Columns*g.Rows)
	for row := range g.Rows {
		for column := range g.Columns {
			values = append(values, f(XY{g.X.value((float64(column) + 0.5) / float64(g.Columns)), g.Y.value(1 - (float64(row)+0.5)/float64(g.Rows))}))
		}
	}
	return values
}

func (p Plane) cell(i int) *cell { return p.at(p.left+i%p.columns, i/p.columns) }

// Shade fills the cells by the rank of their values, so that a plateau shows as
// much relief as a valley. The lowest are nearest the background.
func (p Plane) Shade(values []float64) {
	sorted := slices.Sorted(slices.Values(values))
	for i, value := range values {
		rank, _ := slices.BinarySearch(sorted, value)
		shade := 1 + int(math.Pow(float64(rank)/float64(len(values)), 0.7)*look.Shades)
		if at := p.cell(i); p.theme.Shaded() {
			at.shade = shade
		} else if shade > 2 && shade%2 == 1 { // bands, as on a contour map
			at.glyph, at.ink = '·', look.Faint
		}
	}
}

// Tint marks the cells by class. Each class has a lane's colour, and its own
// pattern for where there is no colour.
func (p Plane) Tint(classes []float64) {
	for i, class := range classes {
		at, patterns := p.cell(i), []rune("·,'`:")
		if p.theme.Shaded() {
			at.shade = 1 + int(class)*5%look.Shades
			continue
		}
		if int(class) > 0 {
			at.glyph, at.ink = patterns[(int(class)-1)%len(patterns)], look.Faint
		}
	}
}

// dot is a point's place in dots, from the top left.
func (p Plane) dot(point XY) XY {
	return XY{p.X.share(point[0]) * float64(2*p.columns-1), (1 - p.Y.share(point[1])) * float64(4*p.rows-1)}
}

func (p Plane) inside(dot XY) bool {
	return dot[0] >= -0.5 && dot[1] >= -0.5 && dot[0] < float64(2*p.columns)-0.5 && dot[1] < float64(4*p.rows)-0.5
}

const braille = 0x2800

// A Pen draws one lane's lines. Mark stands in where there is no braille or colour.
type Pen struct {
	Ink  look.Ink
	Mark rune
}

func (p Plane) plot(dot XY, pen Pen) {
	if !p.inside(dot) {
		return
	}
	x, y := int(dot[0]+0.5), int(dot[1]+0.5)
	at := p.at(p.left+x/2, y/4)
	switch {
	case at.label:
	case p.theme.ASCII || !p.theme.Coloured() && (x/2+3*(y/4)+int(pen.Mark))%7 == 0:
		at.glyph, at.ink = pen.Mark, pen.Ink
	default:
		// A cell has one colour, so it shows the dots of one lane.
		if at.glyph&^0xff != braille || at.ink != pen.Ink {
			at.glyph, at.ink = braille, pen.Ink
		}
		at.glyph |= [2][4]rune{{1, 2, 4, 0x40}, {8, 0x10, 0x20, 0x80}}[x%2][y%4]
	}
}

// Path joins n points with lines.
func (p Plane) Path(n int, at func(i int) XY, pen Pen) {
	var from XY
	for i := range n {
		to := p.dot(at(i))
		if i == 0 {
			from = to
		}
		// A line to somewhere far away is only followed across the plane.
		switch length := max(math.Abs(to[0]-from[0]), math.Abs(to[1]-from[1])); {
		case !p.inside(from):
			p.line(to, from, length, pen)
		case length >= 0.5 || i == 0:
			p.line(from, to, length, pen)
		default:
			continue
		}
		from = to
	}
}

func (p Plane) line(from, to XY, length float64, pen Pen) {
	steps := max(1, math.Ceil(length))
	for step := 0.0; step <= steps; step++ {
		dot := XY{from[0] + (to[0]-from[0])*step/steps, from[1] + (to[1]-from[1])*step/steps}
		if !p.inside(dot) {
			return
		}
		p.plot(dot, pen)
	}
}

// Arrow draws a line with the pen's mark at its head.
func (p Plane) Arrow(from, to XY, pen Pen) {
	p.Path(2, func(i int) XY { return [2]XY{from, to}[i] }, pen)
	p.Label(to, pen)
}

// Put writes a sign at a point, unless a label is there.
func (p Plane) Put(point XY, pen Pen) {
	if x, y, ok := p.cellOf(point); ok && !p.at(x, y).label {
		p.put(x, y, pen.Mark, pen.Ink)
	}
}

// Label writes a sign at a point, or next to it if another is there. In a crowd
// it is left out, as further away it would mislead.
func (p Plane) Label(point XY, pen Pen) {
	x, y, ok := p.cellOf(point)
	for _, x := range []int{x, x - 1, x + 1} {
		if ok && x >= p.left && x < p.width && !p.at(x, y).label {
			p.label(x, y, x, pen.Mark, pen.Ink)
			return
		}
	}
}

func (p Plane) cellOf(point XY) (x, y int, ok bool) {
	dot := p.dot(point)
	return p.left + int(dot[0]+0.5)/2, int(dot[1]+0.5) / 4, p.inside(dot)
}

// Dot draws the smallest point that the terminal can show.
func (p Plane) Dot(point XY, pen Pen) { p.plot(p.dot(point), pen) }
