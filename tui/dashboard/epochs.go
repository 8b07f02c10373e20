package dashboard

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/engine/history"
	"descent/tui/look"
)

// following is the foot of an epoch table that keeps up with the race.
var following = math.Inf(1)

// standingsExtra is the rows that the standings need beyond one a lane, with
// two epochs left above them.
const standingsExtra = 4

// A lag scrolls a running table only twice a second. That is easier to read, and
// scrolling is most of what a link carries.
type lag struct {
	rows  int
	moved time.Time
}

func (l *lag) behind(rows, height int) int {
	if rows < max(l.rows, height) || time.Since(l.moved) > 450*time.Millisecond {
		l.rows, l.moved = rows, time.Now()
	}
	return l.rows
}

// footOf is the number of epochs up to the foot of the table.
func (d *Dashboard) footOf(ends history.Series) int {
	foot := d.epochsFoot
	// Off the epoch clock lanes are epochs apart, so the table follows the selected one.
	if l := &d.now.Lanes[d.lane()]; foot == following && l.On && d.now.Clock != engine.Epochs {
		foot = l.Epochs.Last().Epoch
	}
	return sort.Search(len(ends), func(i int) bool { return ends[i].Epoch > foot })
}

func (d *Dashboard) scrollEpochs(by int) {
	ends := d.tables(d.now.Racing(), 0).EpochEnds()
	if foot := max(d.epochsShown, 1, d.footOf(ends)+by); foot < len(ends) {
		d.epochsFoot = ends[foot-1].Epoch
	} else {
		d.epochsFoot = following
	}
}

func (d *Dashboard) epochsPane(width, height int) look.Pane {
	metric, lanes := d.metrics()[d.metric], d.now.Racing()
	pane := look.Pane{Title: strings.TrimPrefix(strings.TrimSuffix(metric.Name, " to optimum"), "train ") + " per epoch"}
	var goal string
	var standings []string
	if d.now.Over() && (d.focus != epochsPane || height > 2*len(lanes)+8) {
		goal, standings = d.standings(width)
	}
	if standings != nil {
		if len(standings) > height-4 { // no room for both
			return look.Pane{Title: "standings: " + goal, Legend: d.theme.Paint(look.Dim, "tab here for epochs"), Lines: standings}
		}
		goal = "─ standings: " + goal + " "
		rule := d.theme.Paint(look.Dim, goal) + d.theme.Paint(look.Faint, strings.Repeat("─", max(0, width-ansi.StringWidth(goal))))
		standings = append([]string{rule}, standings...)
	}

	ends := d.tables(lanes, 0).EpochEnds()
	if !d.now.Paused && !d.now.Over() {
		ends = ends[:d.epochsLag.behind(len(ends), height)]
	}
	d.epochsShown = max(1, height-1-len(standings))
	foot := min(len(ends), max(d.footOf(ends), d.epochsShown))
	if foot < len(ends) {
		pane.Legend = "↓ " + look.Count(len(ends)-foot) + " more"
	} else if d.focus == epochsPane {
		pane.Legend = "↑ ↓ scroll"
	}
	ends = ends[max(0, foot-d.epochsShown):foot]

	// Show as many lanes as fit, round the selected one.
	head := "epoch"
	if width < 5+9*len(lanes) {
		head = "#"
	}
	for count := len(lanes); count > 0; count-- {
		first := max(0, min(len(lanes)-count, slices.Index(lanes, d.lane())-count+1))
		nameWidth := (width-max(3, len(head), len(look.Count(int(ends.Last().Epoch)))))/count - 3
		table := d.tables(lanes[first:first+count], nameWidth).EpochTable(ends, metric, head)
		for i := range table[1:] {
			table[1+i].Width = 7
		}
		if table.Width(0) <= width || count == 1 {
			if pane.Lines = table.Lines(d.theme, width); count < len(lanes) {
				pane.Title += " · " + look.Count(count) + " of " + look.Count(len(lanes))
			}
			break
		}
	}
	pane.Legend = d.theme.Paint(look.Dim, pane.Legend)
	pane.Lines = append(pane.Lines, standings...)
	return pane
}

func (d *Dashboard) standings(width int) (goal string, lines []string) {
	t := d.tables(d.now.Racing(), 24)
	title, table := t.StandingsTable()
	if table == nil {
		return "", nil
	}
	if table.Width(0) > width {
		table[0].Head, table[0].Cells = "", nil
		t.NameWidth = width - table.Width(0) - 2
		_, table = t.StandingsTable()
		table[0].Head = ""
	}
	return title, table.Lines(d.theme, width)
}
