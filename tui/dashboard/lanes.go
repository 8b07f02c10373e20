package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/report"
)

// shortName is the width that the three kinds of batch need.
const shortName = len("stochastic")

func (d *Dashboard) allLanes() (on, off []int) {
	for i := range d.now.Lanes {
		if d.now.Lanes[i].On {
			on = append(on, i)
		} else {
			off = append(off, i)
		}
	}
	return on, off
}

// listed is the lanes in the order of the table.
func (d *Dashboard) listed() []int {
	lanes := slices.Concat(d.allLanes())
	if !d.packed {
		slices.Sort(lanes)
	}
	return lanes
}

// lanesWidth is three fifths of the screen, or what the table can't do without.
func (d *Dashboard) lanesWidth(width int) int {
	if width < leastSplitWidth {
		return width
	}
	need := d.tables(d.now.Racing(), shortName).LaneTable().Width(report.CoreColumns) + 2
	return min(max(width*3/5, need), width-24)
}

// offLines lists the lanes that are off, several to a line.
func (d *Dashboard) offLines(width int) []string {
	_, off := d.allLanes()
	if len(off) == 0 {
		return nil
	}
	names, widest := make([]string, len(off)), 0
	for i, lane := range off {
		names[i] = d.tables(nil, 0).Name(lane, max(shortName, width/2-3))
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

func (d *Dashboard) lanesPane(width, height int) look.Pane {
	on, off := d.allLanes()
	d.packed = len(d.now.Lanes) >= height && len(on)+len(d.offLines(width)) < height && len(off) > 0
	lanes := d.listed()
	if d.packed {
		lanes = on
	}
	spare := width - d.tables(lanes, shortName).LaneTable().Width(report.CoreColumns+1)
	lines := d.tables(lanes, shortName+max(0, min(spare, 24))).LaneTable().Lines(d.theme, width)
	pane := look.Pane{Title: "lanes", Legend: d.laneLegend(&d.now.Lanes[d.lane()]), Lines: lines}
	if d.packed {
		pane.Title += fmt.Sprintf(" · %d off", len(off))
		pane.Lines = append(pane.Lines, d.offLines(width)...)
	} else if shown := max(1, height-1); len(lanes) > shown {
		first := max(0, min(len(lanes)-shown, d.lane()-shown/2))
		pane.Title = fmt.Sprintf("lanes %d-%d of %d", first+1, first+shown, len(lanes))
		pane.Lines = slices.Concat(lines[:1], lines[1+first:])
	}
	return pane
}

// laneLegend says what the table has no room for about the selected lane.
func (d *Dashboard) laneLegend(l *engine.Lane) string {
	mark := d.theme.Paint(look.LaneInk(d.lane()), string(look.LaneMark(d.lane())))
	if l.Diverged {
		return mark + d.theme.Paint(look.Alert, " diverged at step "+look.Count(l.Now.Step)) + d.theme.Paint(look.Dim, " · b back, [ less")
	}
	s := l.Current()
	parts := []string{s.Optimizer.Name, "rate " + report.Rate(l)}
	if s.L2 > 0 {
		parts = append(parts, "l2 "+look.Short(s.L2, 3))
	}
	if s.Schedule != "constant" {
		parts = append(parts, string(s.Schedule))
	}
	if !l.On {
		parts = append(parts, "off")
	}
	return mark + " " + d.theme.Paint(look.Dim, strings.Join(parts, " · "))
}
