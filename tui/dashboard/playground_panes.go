package dashboard

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"descent/engine/analyze"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// curvatures remembers the curvature at the few places that the playground's panes ask about.
type curvatures map[plot.XY]analyze.Curvature

func (c *curvatures) at(v *view, place plot.XY) analyze.Curvature {
	const most = 256
	if known, ok := (*c)[place]; ok {
		return known
	}
	if *c == nil || len(*c) == most {
		*c = curvatures{}
	}
	found := analyze.CurvatureAt(v.jobs.ctx, v.problem, place[:v.problem.Parameters])
	(*c)[place] = found
	return found
}

// goalOf is where a lane has to settle: the known minimum nearest to its end, or
// else that end. It has no name if there is no such place.
func goalOf(v *view, l *train.Lane) (place plot.XY, name string) {
	end := l.Curve.Last().At
	if l.Diverged {
		end = v.problem.Start.At
	}
	if minima := knownMinima(v); len(minima) > 0 {
		distance := func(at plot.XY) float64 { return math.Hypot(at[0]-end[0], at[1]-end[1]) }
		return slices.MinFunc(minima, func(a, b plot.XY) int { return cmp.Compare(distance(a), distance(b)) }), "minimum"
	}
	if l.Finished() {
		return end, "its end"
	}
	return end, ""
}

// shownSettings are the lanes that are on, or the selected one if none is.
func shownSettings(v *view) []int {
	if on := v.now.Racing(); len(on) > 0 {
		return on
	}
	return []int{v.selected}
}

// stableText gives a lane's stable rate. For small batches that is only a bound,
// as some are steeper than all the rows together.
func stableText(l *train.Lane, stable float64) string {
	text := look.Short(stable, digitsApart(stable, l.Spec.Rate()))
	if l.Batch() < l.EpochRows() && !math.IsNaN(stable) {
		return "<" + text
	}
	return text
}

// The settingsPane lists each lane's rate and momentum, beside what comes of them.
type settingsPane struct{ *curvatures }

func (p settingsPane) draw(v *view, a area) look.Pane {
	const figuresWidth, leastName = 35, 8
	lanes, shown := shownSettings(v), max(1, a.height-1)
	first := max(0, min(len(lanes)-shown, slices.Index(lanes, v.selected)-shown/2))
	table := look.Table{
		{Head: "  lane", Left: true}, {Head: "rate", Width: 6}, {Head: "stable", Width: 6, Spare: 2},
		{Head: "momentum", Spare: 1}, {Head: "last loss", Spare: 3},
	}
	pane := look.Pane{Title: "settings"}
	for _, i := range lanes[first:min(len(lanes), first+shown)] {
		l := &v.now.Lanes[i]
		stable := math.NaN()
		if goal, name := goalOf(v, l); name != "" {
			stable = analyze.StableRate(v.now.Setup, l.Spec, p.at(v, goal).Steepest)
		}
		rate, momentum, result := look.Short(l.Spec.Rate(), leastDigits), look.Absent, "…"
		if l.Spec.Rate() > stable {
			rate = v.Theme.Paint(look.Alert, "!"+rate)
			pane.Legend = v.Theme.Paint(look.Alert, "! above its stable rate")
		}
		if key := l.Spec.Optimizer.Momentum; key != "" {
			momentum = look.Short(l.Spec.Keys[key], leastDigits)
		}
		if l.Diverged {
			result = v.Theme.Paint(look.Alert, l.Fate().Word)
		} else if l.Finished() {
			result = look.Loss(l.Curve.Last().TrainLoss)
		}
		name := v.laneName(i, max(leastName, a.width-figuresWidth))
		for column, cell := range []string{name, rate, stableText(l, stable), momentum, result} {
			table[column].Cells = append(table[column].Cells, cell)
		}
	}
	if len(lanes) > shown {
		pane.Title += fmt.Sprintf(" %d-%d of %d", first+1, first+shown, len(lanes))
	}
	pane.Lines = table.Lines(v.Theme, a.width)
	return pane
}

// The curvaturePane gives the shape of the ground that the selected lane descends,
// at the start and where it has to settle.
type curvaturePane struct{ *curvatures }

func (p curvaturePane) draw(v *view, a area) look.Pane {
	l, setup := v.lane(), v.now.Setup
	table := look.Table{{Left: true, Cells: []string{"largest", "smallest", "condition", "stable rate"}}}
	add := func(place plot.XY, name string) {
		c := p.at(v, place)
		felt := c.FeltBy(setup, l.Spec)
		column := look.Column{Head: name, Width: len("minimum")}
		for _, figure := range []float64{felt.Steepest, felt.Flattest, felt.Condition()} {
			column.Cells = append(column.Cells, look.Short(figure, leastDigits))
		}
		column.Cells = append(column.Cells, stableText(l, analyze.StableRate(setup, l.Spec, c.Steepest)))
		table = append(table, column)
	}
	add(v.problem.Start.At, "start")
	if goal, name := goalOf(v, l); name != "" {
		add(goal, name)
	}
	if setup.Parameters == 1 { // there is only one direction
		table[0].Cells[0] = "curvature"
		for i := range table {
			table[i].Cells = slices.Delete(table[i].Cells, 1, 3)
		}
	}

	var note string
	switch {
	case l.Spec.Optimizer.StableRate == nil:
		note = "no stable rate is known"
	case l.Batch() < l.EpochRows():
		note = "< as a batch may be steeper"
	case setup.SumsRows():
		note = "summed over " + look.Counted(l.Batch(), "row")
	}
	const lead = "curvature for "
	return look.Pane{
		Title: lead + v.laneName(v.selected, a.width-len(lead)-4), Legend: v.Theme.Paint(look.Dim, note), Lines: table.Lines(v.Theme, a.width),
	}
}
