package plot

import (
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// An Arrow is a move from one place to another.
type Arrow struct {
	Pen
	From, To XY
	Labels   []string // the fullest first
}

// A Spot is a place with the pen's mark on it.
type Spot struct {
	Pen
	At     XY
	Labels []string // the fullest first
}

// Diagram draws arrows and spots. No head, mark or label hides another: each goes
// to the nearest free cells, and those listed first have the first choice.
func (p Plane) Diagram(arrows []Arrow, spots []Spot) {
	for _, a := range arrows {
		p.Path(2, func(i int) XY { return [2]XY{a.From, a.To}[i] }, Pen{Ink: a.Ink, Dashed: a.Dashed})
	}
	for _, s := range spots {
		p.putNear(s.At, s.Pen)
	}
	for _, a := range arrows {
		p.drawHead(a)
	}
	for _, s := range spots {
		p.writeNear(s.At, s.Labels, s.Ink)
	}
	for _, a := range arrows {
		at := a.To
		if slices.ContainsFunc(spots, func(s Spot) bool { return s.At == a.To }) { // whose label is there
			at = between(a.From, a.To, 0.5)
		}
		p.writeNear(at, a.Labels, a.Ink)
	}
}

func between(from, to XY, share float64) XY {
	return XY{from[0] + share*(to[0]-from[0]), from[1] + share*(to[1]-from[1])}
}

// drawHead puts an arrow's head on the last free cell of its shaft. One too short
// to have such a cell gets none.
func (p Plane) drawHead(a Arrow) {
	from, to := p.dots(a.From), p.dots(a.To)
	length := math.Hypot(to[0]-from[0], to[1]-from[1])
	if !finite(from) || !finite(to) || length == 0 {
		return
	}
	heads := []rune("▶◥▲◤◀◣▼◢")
	if p.theme.ASCII {
		heads = []rune(">^<v")
	}
	turns := math.Atan2(from[1]-to[1], to[0]-from[0])/(2*math.Pi) + 1
	head := heads[int(math.Round(turns*float64(len(heads))))%len(heads)]
	for back := 0.0; back < min(length, p.size()[0]+p.size()[1]); back++ {
		if x, y, ok := p.cellOf(between(a.To, a.From, back/length)); ok && p.at(x, y).layer < sign {
			p.write(x, y, string(head), a.Ink, sign)
			return
		}
	}
}

// putNear writes a mark at a point, or beside it if another is there.
func (p Plane) putNear(point XY, pen Pen) {
	x, y, ok := p.cellOf(point)
	for _, x := range []int{x, x + 1, x - 1} {
		if ok && p.clear(x, y, 1, drawing) {
			p.write(x, y, string(pen.Mark), pen.Ink, sign)
			return
		}
	}
}

// writeNear writes the first of some texts that has room close to a point, clear
// of every line. If none has, the last may cover a line.
func (p Plane) writeNear(point XY, texts []string, ink look.Ink) {
	x, y, ok := p.cellOf(point)
	if !ok || len(texts) == 0 {
		return
	}
	for _, text := range texts {
		if left, row, found := p.roomNear(x, y, ansi.StringWidth(text), ground); found {
			p.writeLabel(left, row, text, ink)
			return
		}
	}
	last := texts[len(texts)-1]
	if left, row, found := p.roomNear(x, y, ansi.StringWidth(last), drawing); found {
		p.writeLabel(left, row, last, ink)
	}
}

// writeLabel clears the shading behind a text, as no one ink reads well on every shade.
func (p Plane) writeLabel(x, y int, text string, ink look.Ink) {
	p.write(x, y, text, ink, name)
	for i := range ansi.StringWidth(text) {
		p.at(x+i, y).style.Shade = 0
	}
}

// roomNear finds the nearest run of cells that hold nothing above a layer, with a
// free cell at each end.
func (p Plane) roomNear(x, y, width int, over layer) (left, row int, found bool) {
	const rowsAway, columnsAway = 2, 4
	nearest := math.MaxInt
	for dy := -rowsAway; dy <= rowsAway; dy++ {
		for first := x + columnsAway; first > x-columnsAway-width; first-- {
			dx := max(0, first-x, x-(first+width-1))
			distance := dx*dx + 5*dy*dy // a cell is twice as tall as it is wide, and the same row reads best
			apart := p.at(first-1, y+dy).layer <= over && p.at(first+width, y+dy).layer <= over
			if distance < nearest && apart && p.clear(first, y+dy, width, over) {
				nearest, left, row, found = distance, first, y+dy, true
			}
		}
	}
	return left, row, found
}
