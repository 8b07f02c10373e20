package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// markRoom is the width of a lane's mark with the gap before it.
const markRoom = 2

// nameRoom is the width kept clear on the right, for the names of curves that get there.
func (c Chart) nameRoom(width, rows int) int {
	const leastName, mostName = 6, 22
	if len(c.Curves) > rows { // marks alone, several to a row
		return markRoom * ((len(c.Curves) + rows - 1) / rows)
	}
	longest := 0
	for _, curve := range c.Curves {
		longest = max(longest, ansi.StringWidth(curve.Name))
	}
	spare := min(mostName, width*2/7-markRoom-1)
	if longest == 0 || spare < min(longest, leastName) || width < 5*leastName {
		return markRoom
	}
	return markRoom + 1 + min(longest, spare)
}

// An ending is where a curve stops.
type ending struct {
	Curve
	column int
	height float64
}

// nameCurves writes each curve's mark and name at its end.
func (s sheet) nameCurves(traces []Trace) {
	const abreast = 2 // columns behind the foremost curve
	var all []ending
	front := 0
	for i, trace := range traces {
		if last := len(trace.Levels) - 1; last >= 0 && !math.IsNaN(trace.Levels[last].Line) {
			all = append(all, ending{Curve: s.Curves[i], column: last, height: trace.Levels[last].Line})
			front = max(front, last)
		}
	}
	slices.SortStableFunc(all, func(a, b ending) int {
		return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(a.Mark, b.Mark))
	})
	var leaders, others []ending
	for _, end := range all {
		if end.column >= front-abreast && !end.Diverged {
			leaders = append(leaders, end)
		} else {
			others = append(others, end)
		}
	}
	s.nameInColumn(leaders, s.left+front+1)
	for _, end := range others {
		s.nameAmongCurves(end)
	}
}

// caption is a curve's mark and as much of its name as fits in a width.
func (e ending) caption(width int) string {
	const leastName = 4
	if room := width - markRoom; e.Name != "" && room >= min(leastName, ansi.StringWidth(e.Name)) {
		return string(e.Mark) + " " + look.Abridge(e.Name, room)
	}
	return string(e.Mark)
}

// nameInColumn stacks names in the order of their curves' values, each as near
// its own row as the others allow. Column x is the gap before them.
func (s sheet) nameInColumn(ends []ending, x int) {
	perRow := max(1, (len(ends)+s.rows-1)/s.rows)
	var wanted []int
	for group := range slices.Chunk(ends, perRow) {
		wanted = append(wanted, s.row(group[0].height))
	}
	rows := Spread(wanted, s.rows)
	for i, end := range ends {
		row, at := rows[i/perRow], x+i%perRow*markRoom
		gap := map[int]string{1: "↑", 0: " ", -1: "↓"}[s.beyond(end.height)]
		text := string(end.Mark)
		if perRow == 1 {
			text = end.caption(s.width - at - 1)
		}
		s.write(at, row, gap+text, end.Ink, name)
	}
}

// Spread moves sorted rows as little as it can so that no two are the same.
func Spread(wanted []int, rows int) (placed []int) {
	// A block is items on consecutive rows. Its sum is of the top rows that each would give it.
	type block struct{ count, sum int }
	top := func(b block) int {
		return max(0, min(rows-b.count, int(math.Round(float64(b.sum)/float64(b.count)))))
	}
	var blocks []block
	for _, row := range wanted {
		b := block{count: 1, sum: row}
		for len(blocks) > 0 {
			above := blocks[len(blocks)-1]
			if top(above)+above.count <= top(b) {
				break
			}
			b = block{count: above.count + b.count, sum: above.sum + b.sum - b.count*above.count}
			blocks = blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		for i := range b.count {
			placed = append(placed, top(b)+i)
		}
	}
	return placed
}

// nameAmongCurves marks the end of a curve that others have passed. Its name goes
// beside that if there is a clear place, and else its mark goes in the nearest.
func (s sheet) nameAmongCurves(end ending) {
	x, y := s.left+end.column, s.row(end.height)
	if end.Diverged {
		s.write(x, y, "×", look.Alert, sign)
	} else if s.beyond(end.height) == 0 {
		s.write(x, y, "•", end.Ink, sign)
	}
	text := end.caption(s.width - x - markRoom)
	for _, row := range []int{y, y - 1, y + 1} {
		if s.clear(x+markRoom, row, ansi.StringWidth(text), ground) {
			s.write(x+markRoom, row, text, end.Ink, name)
			return
		}
	}
	s.markNear(x+1, y, end.pen(), max(s.rows, s.columns))
}

// clear reports whether cells are in the area, hold nothing above a layer, and touch no name.
func (a area) clear(x, y, width int, over layer) bool {
	if x < a.left || x+width > a.left+a.columns || y < 0 || y >= a.rows {
		return false
	}
	for i := range width {
		if a.at(x+i, y).layer > over {
			return false
		}
	}
	return a.at(x-1, y).layer != name && a.at(x+width, y).layer != name
}

// markNear writes a pen's mark in the nearest cell, within reach rows, where it
// hides no sign and runs into no other mark. It returns that cell.
func (a area) markNear(x, y int, pen Pen, reach int) *cell {
	best, bestX, bestY := math.MaxInt, -1, -1
	for dy := -reach; dy <= reach; dy++ {
		for dx := 2 * reach; dx >= -2*reach; dx-- {
			// A cell is twice as tall as it is wide.
			if distance := dx*dx + 4*dy*dy; distance < best && a.clear(x+dx, y+dy, 1, drawing) {
				best, bestX, bestY = distance, x+dx, y+dy
			}
		}
	}
	a.write(bestX, bestY, string(pen.Mark), pen.Ink, name)
	return a.at(bestX, bestY)
}
