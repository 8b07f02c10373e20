package dashboard

import (
	"context"
	"slices"

	"descent/engine/analyze"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// inspected is the step that an inspection is of.
type inspected struct {
	lane     int
	state    *train.Checkpoint
	diverged bool
}

type inspection struct {
	*analyze.Inspection // nil before the first step
	inspected
	trouble *analyze.Trouble // if the lane diverged; the step is then the one where that began
}

// The inspector replays the selected lane's last step for its three panes.
type inspector struct {
	open      bool
	latest    background[inspected, inspection]
	curvature background[inspected, *steepness]
	terrain   terrain
}

func (i *inspector) setOpen(open bool) {
	i.open = open
	i.latest.forget()
	i.curvature.forget()
}

func (i *inspector) rows(v *view) []row {
	return []row{
		{slots: []slot{{place: chartPlace, pane: recentPane{i}}, {place: sidePlace, pane: pullPane{i}}}},
		{slots: []slot{{place: stepPlace, pane: stepPane{i}}}, height: stepHeight(v)},
	}
}

func selectedStep(v *view) inspected {
	return inspected{lane: v.selected, state: v.lane().Now, diverged: v.lane().Diverged}
}

func (i *inspector) inspect(v *view) inspection {
	lane, of := *v.lane(), selectedStep(v)
	return i.latest.get(v.jobs, of, func(ctx context.Context) inspection {
		if !lane.Diverged {
			return inspection{Inspection: analyze.Inspect(ctx, v.problem, lane), inspected: of}
		}
		in, trouble := analyze.Diagnose(ctx, v.problem, lane)
		return inspection{Inspection: in, inspected: of, trouble: &trouble}
	})
}

// The recentPane draws the loss after each of the steps that led up to this one.
type recentPane struct{ *inspector }

func (p recentPane) draw(v *view, a area) look.Pane {
	in := p.inspect(v)
	if in.Inspection == nil || len(in.Recent) == 0 {
		return look.Pane{Title: "loss after each step"}
	}
	points := in.Recent
	title := "loss over the last " + look.Counted(len(points)-1, "step")
	var cursor *float64
	if in.trouble != nil && in.inspected == selectedStep(v) {
		const leastAfter, mostAfter = 8, 100 // steps
		after := max(leastAfter, min(mostAfter, in.Step/2))
		points = slices.Concat(points, v.lane().Curve.Since(in.Step+1).Until(in.Step+after))
		title, cursor = "loss around step "+look.Count(in.Step), new(float64(in.Step))
	}
	curves := []plot.Curve{{
		Ink: look.LaneInk(in.lane), Mark: look.LaneMark(in.lane), Len: len(points),
		At: func(i int) (x, y float64) { return float64(points[i].Step), points[i].TrainLoss },
	}}
	first := float64(points[0].Step)
	x := plot.Axis{Low: first, High: max(first+10, float64(points.Last().Step))}
	chart := plot.Chart{
		Curves: curves, Cursor: cursor, X: x, Y: plot.Covering(curves, x, v.log),
		XFormat: func(x float64) string { return look.Count(int(x)) }, YFormat: plot.Number,
	}
	pane := look.Pane{Title: title, Lines: chart.Draw(v.Theme, a.width, a.height)}
	if in.RecentRows < v.problem.TrainRows {
		pane.Legend = v.Theme.Paint(look.Dim, "on a fixed sample of "+look.Counted(in.RecentRows, "row"))
	}
	return pane
}
