// Package plot turns numbers into cells: line charts and maps of two variables.
package plot

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// A layer says what a cell holds. Nothing is drawn over a higher layer.
type layer int

const (
	ground  layer = iota // shading, bands and guide lines
	drawing              // curves, paths and points
	sign                 // such as the start and the minimum
	name                 // a lane's mark or name, which no other may touch
)

type cell struct {
	glyph   string // empty if blank
	covered bool   // by the wide glyph on its left
	style   look.Style
	layer   layer
	claims  []claim // of the lines through it, until they are settled
}

// A Canvas is a grid of cells. Drawing outside it does nothing.
type Canvas struct {
	theme         look.Theme
	width, height int
	cells         []cell
	claimed       map[Pen]int // how many cells each pen has passed through
}

func newCanvas(theme look.Theme, width, height int) *Canvas {
	width, height = max(0, width), max(0, height)
	return &Canvas{theme: theme, width: width, height: height, cells: make([]cell, width*height), claimed: map[Pen]int{}}
}

func (c *Canvas) at(x, y int) *cell {
	if x < 0 || y < 0 || x >= c.width || y >= c.height {
		return &cell{}
	}
	return &c.cells[y*c.width+x]
}

// write puts text on a layer, in the cells that hold nothing higher.
func (c *Canvas) write(x, y int, text string, ink look.Ink, on layer) {
	for text = c.theme.Spell(text); text != ""; {
		glyph, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		for i := range width {
			if at := c.at(x+i, y); at.layer <= on {
				at.glyph, at.covered, at.layer = glyph, i > 0, on
				at.style.Ink, at.style.Quiet = ink, false
			}
		}
		text, x = text[len(glyph):], x+width
	}
}

// stipple gives a cell a hint of an ink with a quiet glyph, for where it can't be tinted.
func (c *Canvas) stipple(x, y int, glyph string, ink look.Ink) {
	if at := c.at(x, y); at.layer == ground {
		c.write(x, y, glyph, ink, ground)
		at.style.Quiet = true
	}
}

// sink makes the lines so far part of the ground, so that later ones take no turns with them.
func (c *Canvas) sink() {
	for i := range c.cells {
		if at := &c.cells[i]; len(at.claims) > 0 {
			*at = c.settle(i%c.width, i/c.width)
			at.claims, at.layer = nil, ground
		}
	}
}

// Lines renders the canvas.
func (c *Canvas) Lines() []string {
	lines := make([]string, c.height)
	for y := range lines {
		var line, run strings.Builder
		var style look.Style
		for x := range c.width {
			at := *c.at(x, y)
			if at.layer <= drawing && len(at.claims) > 0 {
				at = c.settle(x, y)
			}
			if at.glyph == "" {
				at.glyph, at.style.Ink = " ", look.Plain
			}
			if at.style != style {
				line.WriteString(c.theme.Render(style, run.String()))
				run.Reset()
				style = at.style
			}
			if !at.covered {
				run.WriteString(at.glyph)
			}
		}
		lines[y] = line.String() + c.theme.Render(style, run.String())
	}
	return lines
}
