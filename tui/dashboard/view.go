package dashboard

import (
	"context"
	"slices"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

// A pane is one framed part of the dashboard, with the state that only it needs.
type pane interface {
	// draw may fill the pane's caches, but changes nothing that a key reads.
	draw(v *view, a area) look.Pane
}

// An area is the room inside a pane's border.
type area struct {
	width, height int
	focused       bool
}

// A view is what all panes share during one frame or one key. They only read it.
type view struct {
	screen.Display
	now         engine.Snapshot
	problem     *problem.Problem
	selected    int           // always a lane of now
	metric      report.Metric // in the chart
	tabled      report.Metric // in the epoch table
	log         bool          // of the loss axes
	fine        bool          // curves are braille
	withTest    bool          // the test loss is drawn beside the training loss
	gaze        gaze
	only        []int     // the lanes that are drawn, with the selected one; nil for all
	teaching    *teaching // nil unless the race is a lesson's
	caption     string
	bindings    []binding
	explanation string // in the help, in place of the usual one
	optimum     *background[struct{}, *analyze.Optimum]
	jobs        *jobs
}

// lane is the selected lane.
func (v *view) lane() *train.Lane { return &v.now.Lanes[v.selected] }

// stacked returns the lanes that are on, in the order to draw them: the calm over
// the noisy, and the selected one on top.
func (v *view) stacked() []int {
	lanes := slices.DeleteFunc(report.Stacked(v.now), v.leavesOut)
	if i := slices.Index(lanes, v.selected); i >= 0 {
		lanes = append(slices.Delete(lanes, i, i+1), v.selected)
	}
	return lanes
}

// leavesOut reports whether a scene keeps a lane out of the drawings.
func (v *view) leavesOut(lane int) bool {
	return v.only != nil && lane != v.selected && !slices.Contains(v.only, lane)
}

// drawn returns the lanes that are in the drawings, in their order.
func (v *view) drawn() []int { return slices.DeleteFunc(v.now.Racing(), v.leavesOut) }

// plot is what the charts and the surface show.
func (v *view) plot() report.Plot {
	return report.Plot{
		Snapshot: v.now, Shown: v.stacked(), Metric: v.metric, Log: v.log, WithTest: v.withTest,
		Window: v.gaze.window, Cursor: v.gaze.cursor,
	}
}

func (v *view) tables(lanes []int, nameWidth int) report.Tables {
	return report.Tables{Snapshot: v.now, Theme: v.Theme, Shown: lanes, Selected: v.selected, NameWidth: nameWidth}
}

// laneName is a lane's mark and name, in its colour.
func (v *view) laneName(lane, width int) string { return v.tables(nil, 0).Name(lane, width) }

// metrics are those that m goes through.
func (v *view) metrics() []report.Metric {
	metrics := []report.Metric{report.TrainLoss}
	if v.problem.TestRows > 0 {
		metrics = append(metrics, report.TestLoss, report.TestError(v.now.Setup))
	}
	if analyze.HasOptimum(&v.problem.Setup) {
		metrics = append(metrics, report.AboveOptimum(v.now.Setup, v.optimum.value))
	}
	return metrics
}

// findOptimum returns nil until the search, which starts when first needed, is done.
func (v *view) findOptimum() *analyze.Optimum {
	return v.optimum.get(v.jobs, struct{}{}, func(ctx context.Context) *analyze.Optimum { return analyze.FindOptimum(ctx, v.problem) })
}
