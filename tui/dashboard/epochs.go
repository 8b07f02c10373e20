package dashboard

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/report"
)

// The epochsPane is the table of the chosen metric at the end of each epoch.
type epochsPane struct {
	foot float64 // the epoch at the foot of the table, or following
	lag  lag
}

// following is the foot of an epoch table that keeps up with the race.
var following = math.Inf(1)

// A lag scrolls a running table only twice a second, and a tall one less often.
// That is easier to read, and scrolling is most of what a link carries.
type lag struct {
	rows  int
	moved time.Time
}

func (l *lag) behind(rows, height int) int {
	const usualRest, usualHeight = 450 * time.Millisecond, 7 // just under four frames
	rest := usualRest * time.Duration(max(height, usualHeight)) / usualHeight
	if rows < max(l.rows, height) || time.Since(l.moved) > rest {
		l.rows, l.moved = rows, time.Now()
	}
	return l.rows
}

// footOf is the number of epochs up to the foot of the table.
func (p *epochsPane) footOf(v *view, ends history.Series) int {
	foot := p.foot
	// Off the epoch clock lanes are epochs apart, so the table follows the selected one.
	if l := v.lane(); foot == following && l.On && v.now.Clock != problem.Epochs {
		foot = l.Furthest().Epochs.Last().Epoch
	}
	return sort.Search(len(ends), func(i int) bool { return ends[i].Epoch > foot })
}

// epochsShown is how many epochs fit between the head and the standings.
func epochsShown(v *view, a area) int {
	rows := a.height - 1
	if _, standings := standingsIn(v, a); standings != nil {
		rows -= 1 + len(standings)
	}
	return max(1, rows)
}

func (p *epochsPane) scroll(v *view, a area, by int) {
	ends := v.tables(v.now.Racing(), 0).EpochEnds()
	if foot := max(epochsShown(v, a), p.footOf(v, ends)+by); foot < len(ends) {
		p.foot = ends[foot-1].Epoch
	} else {
		p.foot = following
	}
}

func (p *epochsPane) draw(v *view, a area) look.Pane {
	lanes := v.now.Racing()
	pane := look.Pane{Title: strings.TrimPrefix(strings.TrimPrefix(v.tabled.Name, "train "), "loss ") + " per epoch"}
	if report.Seeded(v.now.Setup) {
		pane.Title = "median " + pane.Title
	}
	goal, standings := standingsIn(v, a)
	if standings != nil {
		if len(standings) > a.height-standingsExtra { // no room for both
			return look.Pane{Title: "standings: " + goal, Legend: v.Theme.Paint(look.Dim, "tab here for epochs"), Lines: standings}
		}
		if named := "standings: " + goal; len(named)+2 < a.width {
			goal = named
		}
		goal = "─ " + goal + " "
		rule := v.Theme.Paint(look.Dim, goal) + v.Theme.Paint(look.Faint, strings.Repeat("─", max(0, a.width-ansi.StringWidth(goal))))
		standings = append([]string{rule}, standings...)
	}

	ends := v.tables(lanes, 0).EpochEnds()
	if !v.now.Paused && !v.now.Over() {
		ends = ends[:p.lag.behind(len(ends), a.height)]
	}
	shown := epochsShown(v, a)
	foot := min(len(ends), max(p.footOf(v, ends), shown))
	switch {
	case foot < len(ends):
		pane.Legend = "↓ " + look.Count(len(ends)-foot) + " more"
	case a.focused:
		pane.Legend = "↑ ↓ scroll"
	case standings != nil && report.Seeded(v.now.Setup):
		pane.Legend = report.StandingsKey(v.now.Setup)
	}
	ends = ends[max(0, foot-shown):foot]

	var lanesShown int
	pane.Lines, lanesShown = epochLines(v, ends, a.width)
	if lanesShown < len(lanes) {
		pane.Title += " · " + look.Count(lanesShown) + " of " + look.Count(len(lanes))
	}
	pane.Legend = v.Theme.Paint(look.Dim, pane.Legend)
	pane.Lines = append(pane.Lines, standings...)
	return pane
}

// epochLines has as many lanes as fit, round the selected one, and then as many
// of the digits that tell them apart.
func epochLines(v *view, ends history.Series, width int) (lines []string, lanesShown int) {
	const leastColumn = 7
	lanes := v.now.Racing()
	if len(ends) == 0 {
		return nil, 0
	}
	wanted := v.tables(lanes, 0).Digits(v.tabled, ends)
	head := "epoch"
	if width < len(head)+(wanted+5)*len(lanes) {
		head = "#"
	}
	numbers := max(3, len(head), len(look.Count(int(ends.Last().Epoch))))
	if report.Seeded(v.now.Setup) {
		tables := v.tables(lanes, (width-numbers)/len(lanes)-3)
		tables.Spreads = true
		table := tables.EpochTable(ends, v.tabled, head, wanted)
		if table.Width(0) <= width { // else the spreads give way to the digits
			return table.Lines(v.Theme, width), len(lanes)
		}
	}
	for count := max(1, min(len(lanes), width/leastColumn)); len(lanes) > 0; count-- {
		first := max(0, min(len(lanes)-count, slices.Index(lanes, v.selected)-count+1))
		tables := v.tables(lanes[first:first+count], (width-numbers)/count-3)
		for digits := wanted; digits >= look.LossDigits; digits-- {
			table := tables.EpochTable(ends, v.tabled, head, digits)
			for i := range table[1:] {
				table[1+i].Width = leastColumn
			}
			if table.Width(0) <= width || count == 1 && digits == look.LossDigits {
				return table.Lines(v.Theme, width), count
			}
		}
	}
	return nil, 0
}
