// Package report turns a race into tables, charts, JSON and CSV. The dashboard
// shows the same tables that `run` prints.
package report

import (
	"cmp"

	"descent/engine"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// A Metric is a figure that can be charted.
type Metric struct {
	Name   string
	Of     func(history.Point) float64
	Format func(float64) string // in a table
	Tick   plot.Format
}

// The losses.
var (
	TrainLoss = Metric{"train loss", func(p history.Point) float64 { return p.TrainLoss }, look.Loss, plot.Number}
	TestLoss  = Metric{"test loss", func(p history.Point) float64 { return p.TestLoss }, look.Loss, plot.Number}
)

// TestError is the share of wrong classes, or the RMSE.
func TestError(s *problem.Setup) Metric {
	of := func(p history.Point) float64 { return p.TestError }
	if s.Classifies() {
		return Metric{"test error", of, look.Percent, func(x float64) string { return plot.Number(100*x) + "%" }}
	}
	return Metric{"test RMSE", of, look.Loss, plot.Number}
}

// Chart plots a metric for the given lanes on the race's clock.
func Chart(s engine.Snapshot, lanes []int, metric Metric, log bool) plot.Chart {
	chart, reached := plot.Chart{XFormat: clockTick, YFormat: metric.Tick}, 0.0
	for _, i := range lanes {
		l := &s.Lanes[i]
		reached = max(reached, l.At(s.Clock))
		chart.Curves = append(chart.Curves, plot.Curve{
			Ink: look.LaneInk(i), Mark: look.LaneMark(i), Diverged: l.Diverged, Events: edits(l, s.Clock), Len: len(l.Curve),
			At: func(i int) (x, y float64) { return s.Clock.Of(l.Curve[i]), metric.Of(l.Curve[i]) },
		})
	}
	end := s.Span()
	if s.Clock == problem.Time {
		chart.XFormat, reached = look.Seconds, cmp.Or(reached, 1e-3)
		if end = 0; s.Over() { // an estimate would make the axis quiver
			end = plot.Around(0, reached).High
		}
	} else if s.Spec.Budget.Clock == problem.Time {
		end = 0
	}
	chart.X = plot.Growing(reached, end)
	chart.Y = plot.Covering(chart.Curves, chart.X, log)
	if metric.Name == TrainLoss.Name {
		chart.Level = s.Baseline
	}
	return chart
}

func clockTick(x float64) string {
	switch {
	case x >= 1e6:
		return plot.Number(x/1e6) + "M"
	case x >= 1e4:
		return plot.Number(x/1e3) + "k"
	}
	return plot.Number(x)
}

// edits marks where the rate went up or down, or the batch size changed.
func edits(l *train.Lane, clock problem.Clock) (events []plot.Event) {
	for i, e := range l.Edits[1:] {
		if e.Step > l.Now.Step {
			break
		}
		before, x := l.Edits[i], clock.Of(l.PointAt(e.Step))
		if e.Factor > before.Factor {
			events = append(events, plot.Event{X: x, Sign: '▲'})
		} else if e.Factor < before.Factor {
			events = append(events, plot.Event{X: x, Sign: '▼'})
		}
		if e.Batch != before.Batch {
			events = append(events, plot.Event{X: x, Sign: '◇'})
		}
	}
	return events
}

// ChartTitle names a chart's axes.
func ChartTitle(metric Metric, clock problem.Clock, y plot.Axis) string {
	title := metric.Name + " by " + map[problem.Clock]string{problem.Epochs: "epoch", problem.Steps: "step", problem.Time: "compute time"}[clock]
	if y.Log {
		return title + " · log"
	}
	return title + " · linear"
}

// Guessing says what the dotted line is.
func Guessing(s *problem.Setup) string {
	if s.Baseline == 0 {
		return ""
	}
	what := "the mean"
	if s.Classifies() {
		what = "class shares"
	}
	return "┄ guessing " + what + ": " + look.Loss(s.Baseline)
}
