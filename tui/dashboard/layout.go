package dashboard

import (
	"slices"

	"descent/tui/look"
	"descent/tui/report"
)

// A place is where a pane stands, and what the focus is on.
type place int

// The places, in the order that tab goes through.
const (
	chartPlace place = iota
	sidePlace
	stepPlace
	lanesPlace
	epochsPlace
)

// A slot is a pane in its place. The layout gives it its area.
type slot struct {
	place place
	pane  pane
	area  area
}

// A row is one or two panes side by side. One with no height takes what is left.
type row struct {
	slots  []slot
	height int
}

// border is what a pane's frame takes, across or down.
const border = 2

// The sizes below which panes are dropped.
const (
	leastWidth           = 8
	leastSplitWidth      = 72
	leastPlotHeight      = 7
	leastInspectorTables = 34 // the height at which the tables stay under the inspector
)

func (r row) draw(v *view) []string {
	var blocks [][]string
	for _, s := range r.slots {
		blocks = append(blocks, v.Theme.Frame(s.pane.draw(v, s.area), s.area.width+border, r.height, s.area.focused))
	}
	return look.Beside(blocks...)
}

// top is the lines above the panes.
func (d *Dashboard) top(v *view) []string {
	lines := []string{header(v)}
	if d.help.open {
		return lines
	}
	if bare := d.inspector.open || d.zoomed; !bare || v.teaching != nil {
		lines = append(lines, d.band.lines...)
	}
	if d.zoomed && d.focus <= sidePlace {
		lines = append(lines, laneKey(v)...)
	}
	return lines
}

// room is the height that the panes share.
func (d *Dashboard) room(v *view) int { return v.Height - len(d.top(v)) - len(d.footer(v)) }

// rows are all the panes that tab can reach, whether or not they fit together.
func (d *Dashboard) rows(v *view, room int) []row {
	tables := row{
		slots:  []slot{{place: lanesPlace, pane: lanesPane{}}, {place: epochsPlace, pane: &d.epochs}},
		height: tablesHeight(v, room),
	}
	if d.inspector.open {
		rows := d.inspector.rows(v)
		if room >= leastInspectorTables {
			tables.height = min(tables.height, room/4)
			rows = append(rows, tables)
		}
		return rows
	}
	plots := []slot{{place: chartPlace, pane: &d.chart}}
	if side := d.side(v); side != nil && !d.chart.split {
		plots = append(plots, slot{place: sidePlace, pane: side})
	}
	return []row{{slots: plots}, tables}
}

// side is the pane beside the chart, or nil.
func (d *Dashboard) side(v *view) pane {
	switch {
	case report.HasFit(v.now.Setup) && d.fit.wanted:
		return &d.fit
	case report.HasSurface(v.now.Setup):
		return &d.surface
	case v.problem.TestRows > 0:
		return errorPane{}
	case report.HasFit(v.now.Setup):
		return &d.fit
	}
	return nil
}

func places(rows []row) (all []place) {
	for _, r := range rows {
		for _, s := range r.slots {
			all = append(all, s.place)
		}
	}
	return all
}

// focusAmong is the place with the focus, or the chart's if that one is gone.
func (d *Dashboard) focusAmong(rows []row) place {
	if slices.Contains(places(rows), d.focus) {
		return d.focus
	}
	return chartPlace
}

// layout returns the panes that are shown, each with its area.
func (d *Dashboard) layout(v *view, room int) []row {
	if room <= border || v.Width < leastWidth {
		return nil
	}
	if d.help.open {
		whole := area{width: v.Width - border, height: room - border, focused: true}
		return []row{{slots: []slot{{pane: &d.help, area: whole}}, height: room}}
	}
	rows := d.rows(v, room)
	focus := d.focusAmong(rows)
	focused := func(s slot) bool { return s.place == focus }
	rows[0].height = room
	for _, r := range rows[1:] {
		rows[0].height -= r.height
	}
	if d.zoomed || rows[0].height < leastPlotHeight {
		rows = slices.DeleteFunc(rows, func(r row) bool { return !slices.ContainsFunc(r.slots, focused) })
		rows[0].height = room
	}
	left := lanesWidth(v)
	for i := range rows {
		r := &rows[i]
		if d.zoomed || v.Width < leastSplitWidth {
			kept := max(0, slices.IndexFunc(r.slots, focused))
			r.slots = r.slots[kept : kept+1]
		}
		widths := []int{left, v.Width - left}
		if len(r.slots) == 1 {
			widths = []int{v.Width}
		}
		for j, s := range r.slots {
			r.slots[j].area = area{width: widths[j] - border, height: r.height - border, focused: focused(s)}
		}
	}
	return rows
}

// areaOf is the area of the pane at a place, or the zero area if it isn't shown.
func (d *Dashboard) areaOf(v *view, at place) area {
	for _, r := range d.layout(v, d.room(v)) {
		for _, s := range r.slots {
			if s.place == at {
				return s.area
			}
		}
	}
	return area{}
}

func (d *Dashboard) moveFocus(v *view, key string) {
	rows := d.rows(v, d.room(v))
	all := places(rows)
	next := slices.Index(all, d.focusAmong(rows)) + sign(key)
	d.focus = all[(next+len(all))%len(all)]
}

// tablesHeight holds the lanes, and a fair number of epochs. The rest is the charts'.
func tablesHeight(v *view, room int) int {
	const frameAndHead, least, ample = border + 1, 6, 14
	usual, most := min(room/3, ample), room*11/20
	on := len(v.now.Racing())
	need := frameAndHead + on + len(offLines(v, lanesWidth(v)-border))
	// Where there is room for the standings, it is kept from the start.
	if standings := frameAndHead + on + standingsExtra; v.now.Over() || standings <= room/3 {
		need = max(need, standings)
	}
	return max(least, min(max(need, usual), most))
}
