// Package report turns a race into tables, charts, JSON and CSV. The dashboard
// shows the same tables that `run` prints.
package report

import (
	"slices"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// A Plot is a choice of what to draw of a race.
type Plot struct {
	engine.Snapshot
	Shown    []int // in the order of drawing
	Metric   Metric
	Log      bool
	WithTest bool // each lane's test loss goes beside its training loss
	Window   Window
	Cursor   *float64 // a place on the clock
}

// PlotOf is the training loss of every lane that is on.
func PlotOf(s engine.Snapshot) Plot {
	return Plot{Snapshot: s, Shown: Stacked(s), Metric: TrainLoss, Log: true}
}

// Stacked returns the lanes that are on, in the order to draw them: the calm over the noisy.
func Stacked(s engine.Snapshot) []int {
	lanes := s.Racing()
	slices.SortStableFunc(lanes, func(a, b int) int { return s.Lanes[a].Batch() - s.Lanes[b].Batch() })
	return lanes
}

// LanePen draws in a lane's colour.
func LanePen(lane int) plot.Pen { return plot.Pen{Ink: look.LaneInk(lane), Mark: look.LaneMark(lane)} }

// Chart has the metric on the race's clock.
func (p Plot) Chart() plot.Chart {
	chart := plot.Chart{X: p.Window.Axis(p.Snapshot), XFormat: clockTick, YFormat: p.Metric.Tick, Cursor: p.Cursor}
	if p.Clock == problem.Time {
		chart.XFormat = look.Seconds
	}
	for _, lane := range p.Shown {
		if p.WithTest {
			test := p.curve(lane, TestLoss)
			test.Name, test.Dashed, test.Events = "test", true, nil
			chart.Curves = append(chart.Curves, test)
		}
		chart.Curves = append(chart.Curves, p.curve(lane, p.Metric))
	}
	chart.Y = p.Covering(chart.Curves, chart.X)
	if share := chart.Y.Share(p.guess()); share >= 0 && share <= 1 {
		chart.Level = p.guess()
	}
	return chart
}

// Covering is the metric's axis for the part of the curves that lies along x.
// That of a share is linear, as its best value is 0, and starts there unless that would flatten the curves.
func (p Plot) Covering(curves []plot.Curve, x plot.Axis) plot.Axis {
	const leastShare = 0.01 // at the top, when no lane gets a row wrong
	if !p.Metric.Share {
		return plot.Covering(curves, x, p.Log)
	}
	y := plot.Covering(curves, x, false)
	switch {
	case y.Low < 0:
		return plot.Axis{High: leastShare}
	case y.Low < y.High/2:
		y.Low = 0
	}
	y.High = min(y.High, 1)
	return y
}

func (p Plot) curve(lane int, metric Metric) plot.Curve {
	l, clock := &p.Lanes[lane], p.Clock
	curve := plot.Curve{
		Ink:      look.LaneInk(lane),
		Mark:     look.LaneMark(lane),
		Name:     l.Current().Name,
		Len:      len(l.Curve),
		At:       func(i int) (x, y float64) { return clock.Of(l.Curve[i]), metric.Of(l.Curve[i]) },
		Moving:   !p.Paused && !l.Done(),
		Diverged: l.Diverged,
		Events:   edits(l.Furthest(), clock),
	}
	if Seeded(p.Setup) {
		return p.withSeeds(curve, l, metric)
	}
	return curve
}

func clockTick(x float64) string {
	const million, thousand = 1e6, 1e3
	switch {
	case x >= million:
		return plot.Number(x/million) + "M"
	case x >= 10*thousand:
		return plot.Number(x/thousand) + "k"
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

// ClockUnit names what a clock counts.
func ClockUnit(clock problem.Clock) string {
	return map[problem.Clock]string{
		problem.Epochs: "epoch", problem.Steps: "step", problem.Time: "compute time", problem.Passes: "pass",
	}[clock]
}

// Quantity names what the chart has on its y axis.
func (p Plot) Quantity() string {
	if p.WithTest {
		return "train and test loss"
	}
	return p.Metric.Name
}

// Title names the axes of the plot's chart.
func (p Plot) Title(chart plot.Chart) string {
	title := p.Quantity() + " by " + ClockUnit(p.Clock)
	if Seeded(p.Setup) {
		title = "median " + title
	}
	if chart.Y.Log {
		return title + " · log"
	}
	return title + " · linear"
}

// Guessing says what the chart's dotted line is, if it has one.
func (p Plot) Guessing(chart plot.Chart) string {
	if chart.Level == 0 {
		return ""
	}
	what := "the mean"
	switch {
	case p.Metric.Share:
		what = "one class"
	case p.Classifies():
		what = "class shares"
	}
	return "┄ guessing " + what + ": " + p.Metric.Format(chart.Level)
}

// guess is the metric's value for a model that ignores the features, or 0 if that isn't known.
func (p Plot) guess() float64 {
	return map[string]float64{
		TrainLoss.Name: p.Baseline, TestLoss.Name: p.Guess.Loss, TestError(p.Setup).Name: p.Guess.Error,
	}[p.Metric.Name]
}
