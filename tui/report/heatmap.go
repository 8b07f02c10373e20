package report

import (
	"math"
	"slices"
	"strings"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/look"
)

// grades are how far above the best loss a trial may be for each glyph.
var grades = []struct {
	within       float64
	glyph, label string
}{{0.01, "█", "1%"}, {0.05, "▓", "5%"}, {0.25, "▒", "25%"}, {1, "░", "100%"}, {math.Inf(1), "·", "more"}}

// HeatLegend explains a heat map's glyphs.
func HeatLegend(theme look.Theme) string {
	text := "◆ best; above it by"
	for _, g := range grades {
		text += " " + g.glyph + " " + g.label
	}
	return theme.Paint(look.Dim, text+"; × diverged")
}

// A Cell of the grid.
type Cell struct{ Arm, Rung int }

// Heat draws a search as maps of rate × batch size, one for each optimizer.
type Heat struct {
	tune.State
	Theme  look.Theme
	Cursor *Cell
}

// Maps is the number of maps.
func (h Heat) Maps() int { return h.Arms[len(h.Arms)-1].Lane + 1 }

// Rungs is the range of a map's rates.
func (h Heat) Rungs(lane int) (low, high int) {
	low, high = math.MaxInt, math.MinInt
	for _, t := range h.Trials {
		if h.Arms[t.Arm].Lane == lane {
			low, high = min(low, t.Rung), max(high, t.Rung)
		}
	}
	if low > high {
		return 0, 0
	}
	return low, high
}

// At returns a cell's trial, if it has one.
func (h Heat) At(c Cell) (tune.Trial, bool) {
	if i := slices.IndexFunc(h.Trials, func(t tune.Trial) bool { return t.Arm == c.Arm && t.Rung == c.Rung }); i >= 0 {
		return h.Trials[i], true
	}
	return tune.Trial{}, false
}

// Map draws one optimizer's trials: a row a batch size, and rates below.
func (h Heat) Map(lane, width int) (pane look.Pane) {
	const gutter = 6
	low, high := h.Rungs(lane)
	size := max(1, min(5, (width-gutter)/(high-low+1)))
	if fit := max(1, width-gutter); high-low >= fit {
		if h.Cursor != nil && h.Arms[h.Cursor.Arm].Lane == lane {
			high = min(high, max(low+fit-1, h.Cursor.Rung))
		} else {
			high = low + fit - 1
		}
		low = high - fit + 1
	}
	lowest, winner := math.Inf(1), Cell{Arm: -1}
	if ranking := h.Ranking(); len(ranking) > 0 {
		lowest, winner = ranking[0].Loss, Cell{ranking[0].Arm, ranking[0].Rung}
	}
	for a, arm := range h.Arms {
		if arm.Lane != lane {
			continue
		}
		arm.Spec.Batch, arm.Spec.Keys, pane.Title = 0, arm.Spec.Keys.Without(optim.Rate), arm.Spec.Name
		if pane.Title == "" {
			pane.Title = arm.Spec.Brief(h.Setup)
		}
		batch := problem.BatchText(h.Arms[a].Spec.Batch)
		line := h.Theme.Paint(look.Dim, strings.Repeat(" ", max(0, gutter-1-len(batch)))+batch+" ")
		for rung := low; rung <= high; rung++ {
			line += h.cell(Cell{a, rung}, lane, size, lowest, winner)
		}
		pane.Lines = append(pane.Lines, line)
	}
	labels := " rate"
	for rung := low; rung <= high; rung++ {
		at, text := gutter+(rung-low)*size, look.Short(analyze.Rung(rung), 1)
		if (rung%3 == 0 || high-low < 2) && at > len(labels) && at+len(text) <= width {
			labels += strings.Repeat(" ", at-len(labels)) + strings.Replace(text, "0.0001", "1e-4", 1)
		}
	}
	pane.Lines = append(pane.Lines, h.Theme.Paint(look.Dim, labels))
	return pane
}

func (h Heat) cell(c Cell, lane, size int, lowest float64, winner Cell) string {
	t, planned := h.At(c)
	glyphs, ink := []rune(strings.Repeat(" ", size)), look.LaneInk(lane)
	switch {
	case !planned || !t.Done:
	case t.Diverged:
		glyphs[(size-1)/2], ink = '×', look.Dim
	case c == winner:
		glyphs[size/2], ink = '◆', look.Strong
	default:
		for _, g := range slices.Backward(grades) {
			if !(h.Excess(t.Loss, lowest) > g.within) {
				glyphs = []rune(strings.Repeat(g.glyph, size))
			}
		}
	}
	if h.Cursor != nil && *h.Cursor == c {
		if ink = look.Strong; size > 2 {
			glyphs[size-1] = '‹'
		}
		glyphs[0] = '›'
	}
	return h.Theme.Paint(ink, string(glyphs))
}
