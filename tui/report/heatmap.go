package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/look"
)

// A grade is how far above the best loss a trial may be for its glyph.
type grade struct {
	within       float64
	glyph, label string
}

var grades = []grade{{0.01, "█", "1%"}, {0.05, "▓", "5%"}, {0.25, "▒", "25%"}, {1, "░", "100%"}, {math.Inf(1), "·", "more"}}

// HeatLegend explains a heat map's glyphs.
func HeatLegend(theme look.Theme) string {
	var keys []string
	for _, g := range grades {
		// Spelt alone, as a dot between spaces would become a dash.
		keys = append(keys, theme.Spell(g.glyph)+theme.Paint(look.Dim, " "+g.label))
	}
	return theme.Paint(look.Dim, "◆ best; above it by up to ") + strings.Join(keys, "  ") + theme.Paint(look.Dim, "; × diverged")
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

// Rungs is the range of the rates that one map has tried.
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

// A rateAxis is the columns that all the maps share.
type rateAxis struct {
	low, high int // rungs
	size      int // of a cell
}

// mapGutter is the width of a map's batch sizes.
const mapGutter = 6

// rateAxis holds every map's rates if they fit in a width, and else those around the cursor or the winner.
func (h Heat) rateAxis(width int, winner Cell) rateAxis {
	const widestCell = 5
	axis := rateAxis{low: math.MaxInt, high: math.MinInt}
	for _, t := range h.Trials {
		axis.low, axis.high = min(axis.low, t.Rung), max(axis.high, t.Rung)
	}
	if len(h.Trials) == 0 {
		axis = rateAxis{}
	}
	room := max(1, width-mapGutter)
	axis.size = max(1, min(widestCell, room/(axis.high-axis.low+1)))
	if axis.high-axis.low >= room {
		middle := cmp.Or(h.Cursor, &winner).Rung
		axis.low = max(axis.low, min(axis.high-room+1, middle-room/2))
		axis.high = axis.low + room - 1
	}
	return axis
}

// labels puts the powers of ten under their cells, or on a short axis every rate.
func (a rateAxis) labels(width int) string {
	const rungsInDecade = 3
	line := " rate"
	for rung := a.low; rung <= a.high; rung++ {
		text := strings.Replace(look.Short(analyze.Rung(rung), 1), "0.0001", "1e-4", 1)
		at := mapGutter + (rung-a.low)*a.size + a.size/2 - len(text)/2
		if (rung%rungsInDecade == 0 || a.high-a.low < rungsInDecade) && at > len(line) && at+len(text) <= width {
			line += strings.Repeat(" ", at-len(line)) + text
		}
	}
	return line
}

// Map draws one optimizer's trials: a row a batch size, and rates below.
func (h Heat) Map(lane, width int) (pane look.Pane) {
	lowest, winner := math.Inf(1), Cell{Arm: -1}
	if ranking := h.Ranking(); len(ranking) > 0 {
		lowest, winner = ranking[0].Loss, Cell{Arm: ranking[0].Arm, Rung: ranking[0].Rung}
	}
	axis := h.rateAxis(width, winner)
	for a, arm := range h.Arms {
		if arm.Lane != lane {
			continue
		}
		spec := arm.Spec
		spec.Batch, spec.Keys = 0, spec.Keys.Without(optim.Rate)
		pane.Title = cmp.Or(spec.Name, spec.Brief(h.Setup))
		ink := look.Dim
		if h.Cursor != nil && h.Cursor.Arm == a {
			ink = look.Strong
		}
		line := h.Theme.Paint(ink, fmt.Sprintf("%*s ", mapGutter-1, problem.BatchText(arm.Spec.Batch)))
		for rung := axis.low; rung <= axis.high; rung++ {
			line += h.cell(Cell{Arm: a, Rung: rung}, axis.size, lowest, winner)
		}
		pane.Lines = append(pane.Lines, line)
	}
	pane.Lines = append(pane.Lines, h.Theme.Paint(look.Dim, axis.labels(width)))
	return pane
}

func (h Heat) cell(c Cell, size int, lowest float64, winner Cell) string {
	t, planned := h.At(c)
	parts := slices.Repeat([]string{" "}, size)
	switch {
	case !planned || !t.Done:
	case t.Diverged:
		parts[size/2] = h.Theme.Paint(look.Dim, "×")
	case c == winner:
		parts = slices.Repeat([]string{h.Theme.Paint(look.Strong, "█")}, size)
	default:
		grade := slices.IndexFunc(grades, func(g grade) bool { return !(h.Excess(t.Loss, lowest) > g.within) })
		parts = slices.Repeat([]string{h.Theme.Paint(look.LaneInk(h.Arms[c.Arm].Lane), grades[grade].glyph)}, size)
	}
	marker := look.Style{Ink: look.Strong, Solid: c == winner}
	if h.Cursor != nil && *h.Cursor == c {
		parts[0] = h.Theme.Render(marker, "›")
		if size > 2 {
			parts[size-1] = h.Theme.Render(marker, "‹")
		}
	}
	if c == winner {
		parts[size/2] = h.Theme.Render(marker, "◆")
	}
	return strings.Join(parts, "")
}
