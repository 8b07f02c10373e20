package dashboard

import (
	"math"
	"slices"

	"descent/engine/analyze"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

// The chartPane draws the chosen metric of every lane that is on.
type chartPane struct {
	split bool // into one chart a lane
}

func (p *chartPane) draw(v *view, a area) look.Pane {
	pane := plotMetric(v, a, v.metric, p.split)
	if v.metric.Name == distanceName {
		pane.Legend = v.Theme.Paint(look.Dim, optimumLegend(v.findOptimum()))
	}
	return pane
}

func optimumLegend(o *analyze.Optimum) string {
	switch {
	case o == nil:
		return "finding the lowest loss…"
	case o.Separable:
		return "separable: no minimum, loss → " + look.Short(o.Loss, 4)
	case o.Unfinished:
		return "loss above the lowest found, " + look.Loss(o.Loss)
	}
	return "loss above the lowest possible, " + look.Loss(o.Loss)
}

// The errorPane draws the test error, or the training loss while the chart has that.
type errorPane struct{}

func (errorPane) draw(v *view, a area) look.Pane {
	metric := report.TestError(v.now.Setup)
	if v.metric.Name == metric.Name {
		metric = report.TrainLoss
	}
	pane := plotMetric(v, a, metric, false)
	pane.Title = metric.Name
	return pane
}

func plotMetric(v *view, a area, metric report.Metric, split bool) look.Pane {
	lanes := v.stacked()
	chart := report.Chart(v.now, lanes, metric, v.log)
	pane := look.Pane{Title: report.ChartTitle(metric, v.now.Clock, chart.Y)}
	if chart.Level > 0 {
		pane.Legend = v.Theme.Paint(look.Dim, report.Guessing(v.now.Setup))
	}
	if split && len(lanes) > 0 {
		pane.Lines = smallMultiples(v, chart, lanes, a.width, a.height)
	} else {
		pane.Lines = chart.Draw(v.Theme, a.width, a.height)
	}
	return pane
}

// smallMultiples draws each curve on its own copy of the axes, in the grid whose
// charts are the least cramped.
func smallMultiples(v *view, chart plot.Chart, lanes []int, width, height int) (lines []string) {
	columns, best := 1, math.MinInt
	for across := 1; across <= len(lanes); across++ {
		down := (len(lanes) + across - 1) / across
		if room := min(width/across-6, 4*(height/down-2)); room > best {
			columns, best = across, room
		}
	}
	curves := chart.Curves
	width, height = width/columns, height/((len(lanes)+columns-1)/columns)
	for group := range slices.Chunk(slices.Sorted(slices.Values(lanes)), columns) {
		var blocks [][]string
		for _, lane := range group {
			chart.Curves = curves[slices.Index(lanes, lane):][:1]
			name := look.Fit("     "+v.laneName(lane, width-8), width)
			blocks = append(blocks, append([]string{name}, chart.Draw(v.Theme, width, height-1)...))
		}
		lines = append(lines, look.Beside(blocks...)...)
	}
	return lines
}
