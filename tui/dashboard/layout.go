package dashboard

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"descent/tui/look"
)

type paneID int

// The panes, in the order that tab goes through.
const (
	chartPane paneID = iota
	sidePane
	stepPane
	lanesPane
	epochsPane
)

// A slot is a pane's place in a row.
type slot struct {
	id   paneID
	draw func(width, height int) look.Pane // given the size inside the border
}

// A row of panes. One with no height takes what is left.
type row struct {
	slots  []slot
	height int
}

// The sizes below which panes are dropped.
const (
	leastSplitWidth = 72
	leastPlotHeight = 7
)

// Draw implements screen.Screen.
func (d *Dashboard) Draw(theme look.Theme, width, height int) ([]string, tea.Cmd) {
	d.now, d.theme, d.work = d.race.Snapshot(), theme, nil
	if err := d.saveError.Swap(nil); err != nil {
		d.message = (*err).Error()
	}
	top, bottom := []string{d.header(width)}, d.footer(width)
	if !d.help {
		top = append(top, d.band(width, height)...)
	}
	var body []string
	switch room := height - len(top) - len(bottom); {
	case room < 3 || width < 8:
		body = make([]string, max(0, room))
	case d.help:
		body = theme.Frame(d.helpPane(width-2, room-2), width, room, true)
	default:
		body = d.body(width, room)
	}
	return slices.Concat(top, body, bottom), tea.Batch(d.work...)
}

func (d *Dashboard) rows(width, height int) []row {
	tables := row{[]slot{{lanesPane, d.lanesPane}, {epochsPane, d.epochsPane}}, d.tablesHeight(width, height)}
	if d.inspect {
		rows := []row{{slots: []slot{{chartPane, d.recentPane}, {sidePane, d.pullPane}}}, {[]slot{{stepPane, d.stepPane}}, d.stepHeight()}}
		if height >= 34 {
			tables.height = min(tables.height, height/4)
			rows = append(rows, tables)
		}
		return rows
	}
	plots := []slot{{chartPane, d.chartPane}}
	var sides []func(width, height int) look.Pane
	if d.problem.Parameters == 2 {
		sides = append(sides, d.surfacePane)
	} else if d.problem.TestRows > 0 {
		sides = append(sides, d.errorPane)
	}
	if d.hasFit() {
		if sides = append(sides, d.fitPane); d.showFit {
			slices.Reverse(sides)
		}
	}
	if len(sides) > 0 && !d.split {
		plots = append(plots, slot{sidePane, sides[0]})
	}
	return []row{{slots: plots}, tables}
}

func (d *Dashboard) body(width, height int) (lines []string) {
	rows := d.rows(width, height)
	d.panes = d.panes[:0]
	for _, r := range rows {
		for _, s := range r.slots {
			d.panes = append(d.panes, s.id)
		}
	}
	if !slices.Contains(d.panes, d.focus) {
		d.focus = chartPane
	}
	focused := func(s slot) bool { return s.id == d.focus }
	rows[0].height = height
	for _, r := range rows[1:] {
		rows[0].height -= r.height
	}
	if d.zoomed || rows[0].height < leastPlotHeight {
		rows = slices.DeleteFunc(rows, func(r row) bool { return !slices.ContainsFunc(r.slots, focused) })
		rows[0].height = height
	}
	split := d.lanesWidth(width)
	for _, r := range rows {
		if d.zoomed || width < leastSplitWidth {
			r.slots = r.slots[max(0, slices.IndexFunc(r.slots, focused)):][:1]
		}
		widths := [][]int{{width}, {split, width - split}}[len(r.slots)-1]
		var blocks [][]string
		for i, s := range r.slots {
			blocks = append(blocks, d.theme.Frame(s.draw(widths[i]-2, r.height-2), widths[i], r.height, focused(s)))
		}
		lines = append(lines, look.Beside(blocks...)...)
	}
	return lines
}

func (d *Dashboard) moveFocus(by int) {
	if n := len(d.panes); n > 0 {
		d.focus = d.panes[(slices.Index(d.panes, d.focus)+by+n)%n]
	}
}

// tablesHeight lists every lane where there is room, and else packs those that are off.
func (d *Dashboard) tablesHeight(width, height int) int {
	const frameAndHead = 3
	on, all := len(d.now.Racing()), len(d.now.Lanes)
	if roomy := max(all+frameAndHead, height*3/10); roomy <= height*2/5 {
		return max(roomy, min(height*2/5, 10))
	}
	need := frameAndHead + on + len(d.offLines(min(width, d.lanesWidth(width))-2))
	if d.now.Over() {
		need = max(need, frameAndHead+on+standingsExtra)
	}
	return min(max(need, 6), max(6, height*11/20))
}
