package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
	"descent/tui/report"
)

// shortName is the width that the three kinds of batch need.
const shortName = len("stochastic")

func allLanes(v *view) (on, off []int) {
	for i := range v.now.Lanes {
		if v.now.Lanes[i].On {
			on = append(on, i)
		} else {
			off = append(off, i)
		}
	}
	return on, off
}

// packs reports whether the lanes that are off go after the others, several to a line.
func packs(v *view, a area) bool {
	on, off := allLanes(v)
	return len(off) > 0 && len(v.now.Lanes) >= a.height && len(on)+len(offLines(v, a.width)) < a.height
}

// listed is the lanes in the order of the table.
func listed(v *view, packed bool) []int {
	lanes := slices.Concat(allLanes(v))
	if !packed {
		slices.Sort(lanes)
	}
	return lanes
}

// lanesWidth is three fifths of the screen, or what the table can't do without.
func lanesWidth(v *view) int {
	width := v.Width
	if width < leastSplitWidth {
		return width
	}
	need := v.tables(v.now.Racing(), shortName).LaneTable().Width(report.CoreColumns) + 2
	return min(max(width*3/5, need), width-24)
}

// offLines lists the lanes that are off, several to a line.
func offLines(v *view, width int) []string {
	_, off := allLanes(v)
	if len(off) == 0 {
		return nil
	}
	names, widest := make([]string, len(off)), 0
	for i, lane := range off {
		names[i] = v.laneName(lane, max(shortName, width/2-3))
		widest = max(widest, ansi.StringWidth(names[i])+2)
	}
	columns := max(1, (width+2)/widest)
	for i := range names {
		names[i] = look.Fit(names[i], widest)
	}
	lines := look.Beside(slices.Collect(slices.Chunk(names, (len(names)+columns-1)/columns))...)
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// The lanesPane is the table of lanes, with their steps per epoch.
type lanesPane struct{}

func (lanesPane) draw(v *view, a area) look.Pane {
	on, off := allLanes(v)
	packed := packs(v, a)
	lanes := listed(v, packed)
	if packed {
		lanes = on
	}
	spare := a.width - v.tables(lanes, shortName).LaneTable().Width(report.CoreColumns+1)
	lines := v.tables(lanes, shortName+max(0, min(spare, 24))).LaneTable().Lines(v.Theme, a.width)
	pane := look.Pane{Title: "lanes", Legend: laneLegend(v), Lines: lines}
	if guessed := report.GuessedError(v.now.Setup); guessed != "" && strings.Contains(lines[0], report.TestError(v.now.Setup).Name) {
		pane.Title += " · guessing " + guessed
	}
	if packed {
		pane.Title += fmt.Sprintf(" · %d off", len(off))
		pane.Lines = append(pane.Lines, offLines(v, a.width)...)
	} else if shown := max(1, a.height-1); len(lanes) > shown {
		first := max(0, min(len(lanes)-shown, v.selected-shown/2))
		pane.Title = fmt.Sprintf("lanes %d-%d of %d", first+1, first+shown, len(lanes))
		pane.Lines = slices.Concat(lines[:1], lines[1+first:])
	}
	return pane
}

// laneLegend says what the table has no room for about the selected lane.
func laneLegend(v *view) string {
	l := v.lane()
	mark := v.Theme.Paint(look.LaneInk(v.selected), string(look.LaneMark(v.selected)))
	if l.Diverged {
		return mark + v.Theme.Paint(look.Alert, " diverged at step "+look.Count(l.Now.Step)) + v.Theme.Paint(look.Dim, " · b back, [ less")
	}
	if warning := report.Warning(l); warning != "" {
		return mark + v.Theme.Paint(look.Alert, report.WarningMark+" "+warning)
	}
	s := l.Current()
	parts := []string{s.Optimizer.Name, "rate " + report.Rate(l)}
	if s.L2() > 0 {
		parts = append(parts, "l2 "+look.Short(s.L2(), 3))
	}
	if s.Schedule != "constant" {
		parts = append(parts, string(s.Schedule))
	}
	if !l.On {
		parts = append(parts, "off")
	}
	return mark + " " + v.Theme.Paint(look.Dim, strings.Join(parts, " · "))
}
