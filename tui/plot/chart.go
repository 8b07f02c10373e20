package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"descent/tui/look"
)

// A Curve is points in the order of x.
type Curve struct {
	Ink    look.Ink
	Mark   rune
	Name   string // follows the mark at the curve's end, where there is room
	Dashed bool

	Len int
	At  func(i int) (x, y float64)
	// Band, if there is one, is the range to shade around the i-th point.
	Band func(i int) (low, high float64)

	Moving   bool // more points are coming, so the axis doesn't chase a noisy end
	Diverged bool
	Events   []Event
}

func (c Curve) pen() Pen { return Pen{Ink: c.Ink, Mark: c.Mark, Dashed: c.Dashed} }

func (c Curve) x(i int) float64 {
	x, _ := c.At(i)
	return x
}

func (c Curve) y(i int) float64 {
	_, y := c.At(i)
	return y
}

// defined is the curve up to its last point that has a value.
func (c Curve) defined() Curve {
	for c.Len > 0 && math.IsNaN(c.y(c.Len-1)) {
		c.Len--
	}
	return c
}

// edge is the lower (0) or upper (1) edge of the curve's band.
func (c Curve) edge(side int) Curve {
	edge := c
	edge.At = func(i int) (x, y float64) {
		low, high := c.Band(i)
		return c.x(i), [2]float64{low, high}[side]
	}
	return edge
}

// An Event is a sign on a curve.
type Event struct {
	X    float64
	Sign rune
}

// A Chart draws curves. Where they share cells they take turns, and the last goes first.
type Chart struct {
	Curves           []Curve
	X, Y             Axis // Y is widened a little, to bring its ticks onto rows
	XFormat, YFormat Format
	Level            float64  // of a dotted line; none if 0
	Cursor           *float64 // the x of an upright line
	Fine             bool     // braille, in place of box characters
}

// A sheet is a chart being drawn, with the axes that it really has.
type sheet struct {
	area
	Chart
	across ruler
}

// Draw returns the chart's lines.
func (c Chart) Draw(theme look.Theme, width, height int) []string {
	s, fits := c.layOut(newCanvas(theme, width, height))
	if !fits {
		return s.Lines()
	}
	s.guides()
	traces := make([]Trace, len(c.Curves))
	for i, curve := range c.Curves {
		traces[i] = s.Trace(curve, s.across.cells)
		if c.Fine && !theme.ASCII {
			s.fineLine(curve)
		} else {
			s.boxLine(traces[i], curve)
		}
	}
	s.bands(traces)
	for i, curve := range c.Curves {
		s.annotate(traces[i], curve)
	}
	s.nameCurves(traces)
	return s.Lines()
}

// layOut divides a canvas among the axes, the curves and their names, and draws the axes.
func (c Chart) layOut(canvas *Canvas) (s sheet, fits bool) {
	const (
		leastGutter = 6  // so that the curves rarely shift when the labels change
		ruledHeight = 16 // from which the x axis gets a row of its own
	)
	s.area = area{Canvas: canvas, rows: canvas.height - 1}
	if canvas.height >= ruledHeight {
		s.rows--
	}
	if s.rows < 2 {
		return s, false
	}
	y := c.Y.over(s.rows, rowSpacing(s.rows))
	s.left = max(leastGutter, gutter(y, c.YFormat))
	s.columns = canvas.width - s.left
	columns := s.columns - c.nameRoom(canvas.width, s.rows)
	if columns < 3 {
		return s, false
	}
	s.across = c.X.across(columns, c.XFormat)
	s.Chart = c
	s.Y = y.Axis
	s.labelY(y, c.YFormat)
	s.labelX(s.across, c.XFormat, canvas.width)
	return s, true
}

// rowSpacing is the least number of rows from one tick to the next.
func rowSpacing(rows int) int {
	const few, manyTicks = 7, 12
	if rows < few {
		return 1
	}
	return max(2, rows/manyTicks)
}

// row is the row of a height, or the nearest one.
func (s sheet) row(height float64) int {
	return s.rows - 1 - int(math.Round(max(0, min(1, height))*float64(s.rows-1)))
}

// beyond is 1 for a height above the top row, −1 for one below the bottom row, and else 0.
func (s sheet) beyond(height float64) int {
	switch half := 0.5 / float64(s.rows-1); {
	case height > 1+half:
		return 1
	case height < -half:
		return -1
	}
	return 0
}

func (s sheet) guides() {
	if level := s.Y.Share(s.Level); s.Level != 0 && s.beyond(level) == 0 {
		s.write(s.left, s.row(level), strings.Repeat("┄", s.across.cells), look.Faint, ground)
	}
	if s.Cursor != nil {
		for row := range s.rows {
			s.write(s.left+s.across.cell(*s.Cursor), row, "┊", look.Strong, drawing)
		}
	}
}

// bands shades the ranges of the curves' noise. Where they overlap, the narrower one shows.
func (s sheet) bands(traces []Trace) {
	type band struct {
		Level
		ink look.Ink
	}
	for column := range s.across.cells {
		var bands []band
		for i, trace := range traces {
			if column < len(trace.Levels) && trace.Levels[column].width() > 1/float64(s.rows) {
				bands = append(bands, band{Level: trace.Levels[column], ink: s.Curves[i].Ink})
			}
		}
		slices.SortStableFunc(bands, func(a, b band) int { return cmp.Compare(b.width(), a.width()) })
		for _, b := range bands {
			for row := s.row(b.High); row <= s.row(b.Low); row++ {
				s.shade(s.left+column, row, b.ink)
			}
		}
	}
}

// shade puts a cell in a band. A tint is dark unless the background is known to be light, while a stipple suits any.
func (s sheet) shade(x, y int, ink look.Ink) {
	switch {
	case s.theme.Tinted() && s.theme.Background != look.Unknown:
		s.at(x, y).style.Tint = ink
	case s.theme.Shaded() && !s.theme.ASCII:
		s.stipple(x, y, "░", ink)
	default:
		s.stipple(x, y, "·", ink)
	}
}

// steadied returns a trace's heights in whole steps, from its start. The median
// of noise holds its step until it has moved by most of one, and by a share of
// its band's height, or it would dither. Faint noise is held less, or a slow
// fall would look like a plateau with a drop at its end.
func (t Trace) steadied(steps int, bandShare float64) []float64 {
	const rounding, usualHold = 0.5, 0.9
	heights := []float64{math.Round(t.Start * float64(steps))}
	for _, level := range t.Levels {
		height := level.Line * float64(steps)
		band := level.width() * float64(steps)
		hold := max(min(usualHold, rounding+band/2), bandShare*band)
		if before := heights[len(heights)-1]; level.noisy && math.Abs(height-before) < hold {
			height = before
		}
		heights = append(heights, math.Round(height))
	}
	return heights
}

var armsOf = map[rune]arms{
	'─': left | right, '╴': left | right, '╶': left | right, '│': up | down,
	'╭': down | right, '╮': down | left, '╰': up | right, '╯': up | left,
}

// boxLine draws a trace with asciigraph. Given whole rows in a fixed range, it
// neither rescales nor resamples them. That range has a hidden row at each end,
// for the parts that are off the chart.
func (s sheet) boxLine(trace Trace, curve Curve) {
	const bandShare = 0.12
	heights := trace.steadied(s.rows-1, bandShare)
	if len(heights) < 2 || math.IsNaN(trace.Start) {
		return
	}
	top := float64(s.rows + 1)
	for i, height := range heights {
		heights[i] = max(0, min(top, height+1))
	}
	graph := asciigraph.Plot(heights, asciigraph.Height(s.rows+1), asciigraph.LowerBound(0), asciigraph.UpperBound(top),
		asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	const margin = 3 // its own axis
	var rows [][]rune
	for _, line := range strings.Split(graph, "\n")[1 : 1+s.rows] {
		rows = append(rows, []rune(line)[margin:])
	}
	for column := range trace.Levels {
		for row, glyphs := range rows {
			if column < len(glyphs) && armsOf[glyphs[column]] != 0 {
				s.claim(s.left+column, row, curve.pen()).arms = armsOf[glyphs[column]]
			}
		}
	}
}

// fineLine draws a curve in braille, whose dots reach a little past the centres of the outer cells.
func (s sheet) fineLine(curve Curve) {
	const dashLength = 2
	columns, rows := dotsAcross*s.across.cells, dotsDown*s.rows
	fine := s.Chart
	fine.X, fine.Y = s.X.inDots(s.across.cells, dotsAcross), s.Y.inDots(s.rows, dotsDown)
	heights := fine.line(curve.defined(), columns).steadied(rows-1, 0)
	drawn := 0
	for column := range len(heights) - 1 {
		from, to := heights[column], heights[column+1]
		if math.IsNaN(from + to) {
			continue
		}
		from, to = max(-1, min(float64(rows), from)), max(-1, min(float64(rows), to))
		direction := cmp.Compare(to, from)
		for height := int(from); ; height += direction {
			// The column before has the dot that this one starts from.
			if height != int(from) || direction == 0 || column == 0 {
				drawn++
				if !curve.Dashed || drawn/dashLength%2 == 0 {
					s.dot(column, rows-1-height, curve.pen())
				}
			}
			if height == int(to) {
				break
			}
		}
	}
}

// inDots is an axis over cells, carried on to the centres of their outer dots.
func (a Axis) inDots(cells, dotsPerCell int) Axis {
	more := (0.5 - 0.5/float64(dotsPerCell)) / float64(cells-1)
	return Axis{Low: a.Value(-more), High: a.Value(1 + more), Log: a.Log}
}

// annotate marks a curve's events, and where it leaves the chart or comes back.
func (s sheet) annotate(trace Trace, curve Curve) {
	was := s.beyond(trace.Start)
	for column, level := range trace.Levels {
		is := s.beyond(level.Line)
		switch {
		case is > 0 && was <= 0:
			s.write(s.left+column, 0, "↑", curve.Ink, sign)
		case is < 0 && was >= 0:
			s.write(s.left+column, s.rows-1, "↓", curve.Ink, sign)
		}
		was = is
	}
	for _, event := range curve.Events {
		column := min(len(trace.Levels)-1, s.across.cell(event.X))
		if column < 0 || event.X > s.X.High || math.IsNaN(trace.Levels[column].Line) {
			continue
		}
		row := s.row(trace.Levels[column].Line)
		if s.at(s.left+column, row).layer == sign && column > 0 {
			column--
		}
		s.write(s.left+column, row, string(event.Sign), curve.Ink, sign)
	}
}
