// Package plot turns numbers into cells: line charts and maps of two variables.
package plot

import (
	"strings"

	"descent/tui/look"
)

type cell struct {
	glyph rune // 0 if empty
	ink   look.Ink
	shade int
	label bool // a lane's mark, which others keep clear of
}

// A Canvas is a grid of cells. Drawing outside it does nothing.
type Canvas struct {
	theme         look.Theme
	width, height int
	cells         []cell
}

func newCanvas(theme look.Theme, width, height int) *Canvas {
	width, height = max(0, width), max(0, height)
	return &Canvas{theme, width, height, make([]cell, width*height)}
}

func (c *Canvas) at(x, y int) *cell {
	if x < 0 || y < 0 || x >= c.width || y >= c.height {
		return &cell{}
	}
	return &c.cells[y*c.width+x]
}

func (c *Canvas) put(x, y int, glyph rune, ink look.Ink) {
	at := c.at(x, y)
	at.glyph, at.ink = glyph, ink
}

func (c *Canvas) text(x, y int, text string, ink look.Ink) {
	for i, glyph := range []rune(text) {
		c.put(x+i, y, glyph, ink)
	}
}

// label puts a mark at a cell, or beside it if another is there, so that lanes
// that coincide can all be seen.
func (c *Canvas) label(x, y, leftmost int, glyph rune, ink look.Ink) {
	from := x
	for x > leftmost && c.at(x, y).label {
		x--
	}
	for c.at(x, y).label {
		from++
		x = from
	}
	c.put(x, y, glyph, ink)
	c.at(x, y).label = true
}

// Lines renders the canvas.
func (c *Canvas) Lines() []string {
	lines := make([]string, c.height)
	for y := range lines {
		var line, run strings.Builder
		var style cell
		flush := func() {
			if style.ink == look.Plain && style.shade == 0 {
				line.WriteString(run.String())
			} else if run.Len() > 0 {
				line.WriteString(c.theme.Style(style.ink, style.shade).Render(run.String()))
			}
			run.Reset()
		}
		for _, at := range c.cells[y*c.width : (y+1)*c.width] {
			if at.glyph == 0 {
				at.glyph, at.ink = ' ', look.Plain
			}
			if at.ink != style.ink || at.shade != style.shade {
				flush()
				style = at
			}
			run.WriteRune(at.glyph)
		}
		flush()
		lines[y] = line.String()
	}
	return lines
}
