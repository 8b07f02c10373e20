package look

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Column of a table. Its cells may be painted.
type Column struct {
	Head  string
	Cells []string
	Left  bool // aligned
	Width int  // at the least, so that it holds still as figures grow
	Spare int  // where room is short, the column with the most goes first; 0 stays
}

func (c Column) width() int {
	width := max(c.Width, ansi.StringWidth(c.Head))
	for _, cell := range c.Cells {
		width = max(width, ansi.StringWidth(cell))
	}
	return width
}

// A Table is columns of equal length.
type Table []Column

// Width is the least that holds the columns whose Spare is at most spare.
func (t Table) Width(spare int) int {
	width := -1
	for _, c := range t {
		if c.Spare <= spare {
			width += c.width() + 1
		}
	}
	return width
}

// Lines returns the heads and then the rows, with as many columns as fit.
func (t Table) Lines(theme Theme, width int) []string {
	spare := slices.MaxFunc(t, func(a, b Column) int { return a.Spare - b.Spare }).Spare
	for spare > 0 && t.Width(spare) > width {
		spare--
	}
	t = slices.DeleteFunc(slices.Clone(t), func(c Column) bool { return c.Spare > spare })
	gap := strings.Repeat(" ", 1+min(2, max(0, width-t.Width(spare))/max(1, len(t)-1)))
	lines := make([]string, 1+len(t[0].Cells))
	for i, c := range t {
		width, head := c.width(), c.Head
		if head == ansi.Strip(head) { // a lane's name has its own ink
			head = theme.Paint(Dim, head)
		}
		for row, cell := range append([]string{head}, c.Cells...) {
			if i > 0 {
				lines[row] += gap
			}
			if c.Left {
				lines[row] += Fit(cell, width)
			} else {
				lines[row] += strings.Repeat(" ", width-ansi.StringWidth(cell)) + cell
			}
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return lines
}
