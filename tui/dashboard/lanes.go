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

// listed is the lanes in the order of the table: those that are on, and then the others.
func listed(v *view) []int { return slices.Concat(allLanes(v)) }

// lanesWidth is three fifths of the screen, or more if the table needs it. The
// test columns take room only while the pane beside it keeps enough.
func lanesWidth(v *view) int {
	const (
		leastBeside, ampleBeside = 24, 36
		jump                     = 2 // so that a figure's extra digit rarely moves the panes
	)
	if v.Width < leastSplitWidth {
		return v.Width
	}
	table := v.tables(v.now.Racing(), shortName).LaneTable()
	need := func(spare int) int { return (table.Width(spare) + border + jump - 1) / jump * jump }
	width := max(v.Width*3/5, table.Width(report.CoreColumns)+border)
	for _, spare := range []int{report.TestLossColumn, report.TestErrorColumn} {
		if need(spare) <= v.Width-ampleBeside {
			width = max(width, need(spare))
		}
	}
	return min(width, v.Width-leastBeside)
}

// offLines lists the lanes that are off, several to a line. Their names are
// abridged if they would otherwise take more than three lines.
func offLines(v *view, width int) (lines []string) {
	const usualLines, markAndGap = 3, 4
	_, off := allLanes(v)
	if len(off) == 0 {
		return nil
	}
	widest := 0
	for _, lane := range off {
		widest = max(widest, ansi.StringWidth(v.now.Lanes[lane].Current().Name))
	}
	fitting := func(nameWidth int) int { return max(1, (width+2)/(nameWidth+markAndGap)) }
	columns := max(fitting(widest), min(fitting(shortName), (len(off)+usualLines-1)/usualLines))
	room := min(widest, (width+2)/columns-markAndGap)
	for row := range slices.Chunk(off, columns) {
		var names []string
		for _, lane := range row {
			names = append(names, look.Fit(v.laneName(lane, room), room+len("1 ")))
		}
		lines = append(lines, strings.TrimRight(strings.Join(names, "  "), " "))
	}
	return lines
}

// laneKey names the lanes that are on, for a pane that is shown without the table.
func laneKey(v *view) []string {
	const mostLines, nameWidth = 2, 24
	var names []string
	for _, lane := range v.drawn() {
		names = append(names, v.laneName(lane, min(nameWidth, v.Width-len(" 1 "))))
	}
	lines := look.Flow(names, v.Width)
	return lines[:min(len(lines), mostLines)]
}

// The lanesPane is the table of lanes, with their steps per epoch.
type lanesPane struct{}

func (lanesPane) draw(v *view, a area) look.Pane {
	const longestName = 34
	on, off := allLanes(v)
	// Names grow into what the columns that are sure of a place leave.
	table, kept := v.tables(on, shortName).LaneTable(), report.TestErrorColumn
	for kept > report.CoreColumns && table.Width(kept) > a.width {
		kept--
	}
	nameWidth := min(longestName, shortName+max(0, a.width-table.Width(kept)))
	lines := v.tables(on, nameWidth).LaneTable().Lines(v.Theme, a.width)
	pane := look.Pane{Title: "lanes", Legend: laneLegend(v)}
	head, rows, below := lines[:1], lines[1:], offLines(v, a.width)
	if len(on) > 0 && len(lines)+len(below) < a.height {
		rows = append(rows, "")
	}
	rows = append(rows, below...)
	if shown := max(1, a.height-1); len(rows) > shown {
		selected := slices.IndexFunc(rows, func(row string) bool { return strings.Contains(row, string(look.LaneMark(v.selected))+"▸") })
		first := max(0, min(len(rows)-shown, selected-shown/2))
		if last := min(len(on), first+shown); first < last && last-first < len(on) {
			pane.Title = fmt.Sprintf("lanes %d-%d of %d", first+1, last, len(on))
		}
		rows = rows[first:]
	}
	if report.Seeded(v.now.Setup) {
		pane.Title += " · medians"
	}
	if len(off) > 0 {
		pane.Title += fmt.Sprintf(" · %d off", len(off))
	}
	if guessed := report.GuessedError(v.now.Setup); guessed != "" && strings.Contains(lines[0], report.TestError(v.now.Setup).Name) {
		pane.Title += " · guessing " + guessed
	}
	pane.Lines = slices.Concat(head, rows)
	return pane
}

// laneLegend says what the table has no room for about the selected lane.
func laneLegend(v *view) string {
	l := v.lane()
	mark := v.Theme.Paint(look.LaneInk(v.selected), string(look.LaneMark(v.selected)))
	if fate := report.Divergence(l); fate != "" {
		return mark + v.Theme.Paint(look.Alert, " "+fate) + v.Theme.Paint(look.Dim, " · b back, [ less")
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
