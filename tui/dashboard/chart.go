package dashboard

import (
	"math"
	"slices"
	"sort"
	"strings"

	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

// The chartPane draws the chosen metric of every lane that is on.
type chartPane struct {
	split bool // into one chart a lane
}

func (p *chartPane) draw(v *view, a area) look.Pane {
	shown := v.plot()
	chart := shown.Chart()
	chart.Fine = v.fine
	pane := look.Pane{Title: shown.Title(chart), Legend: chartLegend(v, shown, chart)}
	readings := readings(v, shown, a)
	height := a.height - len(readings)
	if p.split && len(shown.Shown) > 0 {
		pane.Lines = smallMultiples(v, chart, a.width, height)
	} else {
		pane.Lines = chart.Draw(v.Theme, a.width, height)
	}
	pane.Lines = append(pane.Lines, readings...)
	return pane
}

func chartLegend(v *view, shown report.Plot, chart plot.Chart) string {
	var parts []string
	if shown.Window.Width > 0 {
		parts = append(parts, "< > move", "esc all")
	}
	if shown.WithTest {
		parts = append(parts, "─ train  ╌ test")
	}
	if chart.Level != 0 {
		parts = append(parts, shown.Guessing(chart))
	}
	if shown.Metric.Name == report.AboveOptimumName {
		parts = append(parts, report.OptimumLegend(v.findOptimum()))
	}
	return v.Theme.Paint(look.Dim, strings.Join(parts, "  "))
}

// The errorPane draws the test error, or the training loss while the chart has that.
type errorPane struct{}

func (errorPane) draw(v *view, a area) look.Pane {
	shown := v.plot()
	shown.Metric, shown.WithTest = report.TestError(v.now.Setup), false
	if v.metric.Name == shown.Metric.Name {
		shown.Metric = report.TrainLoss
	}
	chart := shown.Chart()
	chart.Fine = v.fine
	if y, closer := pastFirstFall(v, shown, chart); closer {
		chart.Y, chart.Level = y, 0
	}
	const roomForNames = 56
	if a.width < roomForNames { // they are beside it, in the main chart
		for i := range chart.Curves {
			chart.Curves[i].Name = ""
		}
	}
	readings := readings(v, shown, a)
	return look.Pane{
		Title:  shown.Metric.Name,
		Legend: v.Theme.Paint(look.Dim, shown.Guessing(chart)),
		Lines:  append(chart.Draw(v.Theme, a.width, a.height-len(readings)), readings...),
	}
}

// pastFirstFall returns a y axis that lets the start of a long race off the top,
// if all that comes after would otherwise lie in a sliver at the bottom.
func pastFirstFall(v *view, shown report.Plot, chart plot.Chart) (y plot.Axis, closer bool) {
	const longRace, firstFall, sliver = 20, 0.2, 0.3
	ends := v.tables(shown.Shown, 0).EpochEnds()
	epochsInView := sort.Search(len(ends), func(i int) bool { return v.now.Clock.Of(ends[i]) > chart.X.High })
	if chart.X.Low > 0 || epochsInView <= longRace || v.now.Rear(shown.Shown) < 2*firstFall*chart.X.High {
		return y, false
	}
	later := plot.Axis{Low: firstFall * chart.X.High, High: chart.X.High}
	y = shown.Covering(chart.Curves, later).Lowered(chart.Curves, chart.X) // the lowest error may lie early
	return y, chart.Y.Share(y.High) < sliver
}

// smallMultiples draws each lane on its own copy of the axes, in the grid whose
// charts are the least cramped.
func smallMultiples(v *view, chart plot.Chart, width, height int) (lines []string) {
	const gutter = 6
	lanes := v.now.Racing()
	columns, best := 1, math.MinInt
	for across := 1; across <= len(lanes); across++ {
		down := (len(lanes) + across - 1) / across
		if room := min(width/across-gutter, 4*(height/down-2)); room > best {
			columns, best = across, room
		}
	}
	width, height = width/columns, height/((len(lanes)+columns-1)/columns)
	for group := range slices.Chunk(lanes, columns) {
		var blocks [][]string
		for _, lane := range group {
			own := chart
			own.Curves = nil
			for _, curve := range chart.Curves {
				if curve.Mark == look.LaneMark(lane) {
					curve.Name = "" // it is in the heading
					own.Curves = append(own.Curves, curve)
				}
			}
			block := append([]string{strings.Repeat(" ", gutter) + v.laneName(lane, width-gutter-3)}, own.Draw(v.Theme, width-1, height-1)...)
			for i, line := range block {
				block[i] = look.Fit(line, width)
			}
			blocks = append(blocks, block)
		}
		lines = append(lines, look.Beside(blocks...)...)
	}
	return lines
}
