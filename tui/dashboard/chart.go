package dashboard

import (
	"slices"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

func (d *Dashboard) chartPane(width, height int) look.Pane {
	metric := d.metrics()[d.metric]
	legend := ""
	if metric.Name == distanceName {
		legend = optimumLegend(d.findOptimum())
	}
	pane := d.plotMetric(metric, !d.linear, width, height)
	if legend != "" {
		pane.Legend = d.theme.Paint(look.Dim, legend)
	}
	return pane
}

func optimumLegend(o *engine.Optimum) string {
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

func (d *Dashboard) errorPane(width, height int) look.Pane {
	metric := report.TestError(d.now.Setup)
	if d.metrics()[d.metric].Name == metric.Name {
		metric = report.TrainLoss
	}
	pane := d.plotMetric(metric, !d.linear, width, height)
	pane.Title = metric.Name
	return pane
}

func (d *Dashboard) plotMetric(metric report.Metric, log bool, width, height int) look.Pane {
	lanes := d.stacked()
	chart := report.Chart(d.now, lanes, metric, log)
	pane := look.Pane{Title: report.ChartTitle(metric, d.now.Clock, chart.Y)}
	if chart.Level > 0 {
		pane.Legend = d.theme.Paint(look.Dim, report.Guessing(d.now.Setup))
	}
	if d.split && len(lanes) > 0 {
		pane.Lines = d.smallMultiples(chart, lanes, width, height)
	} else {
		pane.Lines = chart.Draw(d.theme, width, height)
	}
	return pane
}

// smallMultiples draws each curve on its own copy of the axes, in the grid whose
// charts are the least cramped.
func (d *Dashboard) smallMultiples(chart plot.Chart, lanes []int, width, height int) (lines []string) {
	columns, best := 1, -1<<31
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
			name := look.Fit("     "+d.tables(nil, 0).Name(lane, width-8), width)
			blocks = append(blocks, append([]string{name}, chart.Draw(d.theme, width, height-1)...))
		}
		lines = append(lines, look.Beside(blocks...)...)
	}
	return lines
}
