package dashboard

import (
	"context"

	"descent/engine/analyze"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// inspected is the step that an inspection is of.
type inspected struct {
	lane  int
	state *train.Checkpoint
}

type inspection struct {
	*analyze.Inspection // nil before the first step
	lane                int
}

// The inspector replays the selected lane's last step for its three panes.
type inspector struct {
	open    bool
	latest  background[inspected, inspection]
	terrain terrain
}

func (i *inspector) setOpen(open bool) {
	i.open = open
	i.latest.forget()
}

func (i *inspector) rows(v *view) []row {
	return []row{
		{slots: []slot{{place: chartPlace, pane: recentPane{i}}, {place: sidePlace, pane: pullPane{i}}}},
		{slots: []slot{{place: stepPlace, pane: stepPane{i}}}, height: stepHeight(v)},
	}
}

func (i *inspector) inspect(v *view) inspection {
	lane := *v.lane()
	return i.latest.get(v.jobs, inspected{v.selected, lane.Now}, func(ctx context.Context) inspection {
		return inspection{analyze.Inspect(ctx, v.problem, lane), v.selected}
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
	curves := []plot.Curve{{
		Ink: look.LaneInk(in.lane), Mark: look.LaneMark(in.lane), Len: len(points),
		At: func(i int) (x, y float64) { return float64(points[i].Step), points[i].TrainLoss },
	}}
	first := float64(points[0].Step)
	x := plot.Axis{Low: first, High: max(first+10, float64(in.Step))}
	chart := plot.Chart{
		Curves: curves, X: x, Y: plot.Covering(curves, x, v.log),
		XFormat: func(x float64) string { return look.Count(int(x)) }, YFormat: plot.Number,
	}
	pane := look.Pane{Title: "loss over the last " + look.Counted(len(points)-1, "step"), Lines: chart.Draw(v.Theme, a.width, a.height)}
	if in.RecentRows < v.problem.TrainRows {
		pane.Legend = v.Theme.Paint(look.Dim, "on a fixed sample of "+look.Counted(in.RecentRows, "row"))
	}
	return pane
}
