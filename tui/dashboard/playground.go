package dashboard

import (
	"context"
	"slices"
	"time"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
	"descent/tui/screen"
)

// The playground shows where the lanes would go, from another start and with other
// settings. It has lanes of its own, and leaves the race alone until enter is pressed.
type playground struct {
	problem *problem.Problem
	now     engine.Snapshot // its lanes are traced as far as there has been time for
	resume  bool            // the race was running, and goes on if the playground is left

	edition int  // grows with each change of the settings
	begun   bool // this edition's first slice has been traced
	busy    bool // a later one is being traced

	bindings  []binding
	stride    plot.XY // of the start, for one key
	surface   surfacePane
	curvature curvatures
}

// A frame waits for the first slice of tracing, which is all that most problems
// need. The rest is done in the background, and shown as it comes.
const (
	firstSlice = 25 * time.Millisecond
	laterSlice = screen.FrameTime
)

func newPlayground(v *view) *playground {
	g := &playground{problem: v.problem.WithBudget(v.now.Spec.Budget), now: v.now, resume: !v.now.Paused}
	g.now.Lanes, g.now.Clock = slices.Clone(v.now.Lanes), v.now.Spec.Budget.Clock
	g.now.Paused, g.now.Settled = true, true
	g.restartAll()
	return g
}

// restart takes a lane back to the start, with the given settings.
func (g *playground) restart(lane int, spec problem.LaneSpec) {
	old, fresh := g.now.Lanes[lane], train.NewLane(g.problem, spec)
	fresh.On = old.On
	fresh.AutoRate = !spec.HasRate() || old.AutoRate && spec.Rate() == old.Spec.Rate()
	g.replace(lane, fresh)
}

func (g *playground) replace(lane int, with train.Lane) {
	g.now.Lanes = slices.Clone(g.now.Lanes) // the background may be reading them
	g.now.Lanes[lane] = with
	g.edition, g.begun = g.edition+1, false
}

func (g *playground) restartAll() {
	g.now.Setup = &g.problem.Setup
	for i := range g.now.Lanes {
		g.restart(i, g.now.Lanes[i].Current())
	}
}

// beginTracing traces the first slice after a change. Keys that come together share one.
func (g *playground) beginTracing(ctx context.Context) {
	if !g.begun {
		g.now.Lanes, g.begun = analyze.Trace(ctx, g.problem, g.now.Lanes, time.Now().Add(firstSlice)), true
	}
}

// trace moves the lanes on, as each frame begins. It changes none of the settings,
// but may choose a rate that was left open.
func (g *playground) trace(j *jobs) {
	g.beginTracing(j.ctx)
	if g.busy || g.now.Over() {
		return
	}
	g.busy = true
	p, lanes, edition := g.problem, slices.Clone(g.now.Lanes), g.edition
	j.start(func() func() {
		for i := range lanes {
			if l := &lanes[i]; l.On && !l.Spec.HasRate() {
				l.Spec = l.Spec.WithRate(analyze.ChooseRate(j.ctx, p, l.Spec))
			}
		}
		lanes = analyze.Trace(j.ctx, p, lanes, time.Now().Add(laterSlice))
		return func() {
			g.busy = false
			if edition == g.edition {
				g.now.Lanes = lanes
			}
		}
	})
}

// fitView frames the paths as they are now. The view then holds still, so that
// what a key changes is all that moves.
func (g *playground) fitView(v *view) {
	const stridesAcross, usualAspect = 32, 1.5
	g.surface.held = nil
	s := g.surface.surface(v)
	g.surface.held = &[2]plot.XY{s.Low, s.High}
	low, high := s.View()
	size := plot.XY{high[0] - low[0], high[1] - low[1]}
	if !s.Profile && !s.NeedsStretch(usualAspect) {
		size = plot.XY{max(size[0], size[1]), max(size[0], size[1])}
	}
	for i := range size {
		g.stride[i] = analyze.Rung(analyze.RungOf(size[i] / stridesAcross))
	}
}

func (g *playground) header(v *view) string {
	state := "playground"
	if !v.now.Over() {
		state += ", working"
	}
	status := v.Theme.Paint(look.Strong, state) + v.Theme.Paint(look.Dim, " · start ") + vector(g.problem.Origin, 4)
	return screen.TitleBar(v.Theme, report.Title(v.now.Setup), status, v.Width)
}

// layout gives the surface the most room. A narrow screen has only that and the settings.
func (g *playground) layout(v *view, room int) []row {
	const leastTables, curvatureWidth = border + 5, 32
	tables := max(leastTables, min(border+1+len(shownSettings(v)), room*2/5))
	rows := []row{
		{slots: []slot{{pane: &g.surface}, {pane: &chartPane{}}}, height: room - tables},
		{slots: []slot{{pane: settingsPane{&g.curvature}}, {pane: curvaturePane{&g.curvature}}}, height: tables},
	}
	if rows[0].height < leastPlotHeight {
		rows = rows[:1]
		rows[0].height = room
	}
	right := max(curvatureWidth, v.Width*2/5)
	widths := []int{v.Width - right, right}
	if v.Width < leastSplitWidth {
		widths = []int{v.Width}
	}
	for i := range rows {
		r := &rows[i]
		r.slots = r.slots[:len(widths)]
		for j, width := range widths {
			r.slots[j].area = area{width: width - border, height: r.height - border, focused: i+j == 0}
		}
	}
	return rows
}

const playgroundHelp = `The playground shows each lane's whole race at once. The race itself waits until you press enter, which runs what you have set, or esc.

Curvature is how fast the slope changes: the pane gives its largest and smallest value over all directions. It is negative on a ridge. In a bowl, their ratio is the condition number, and the larger that is, the narrower the valley.

Above its stable rate, a lane overshoots across the valley by more at each step. For plain descent that rate is 2 / the largest curvature. Momentum γ multiplies it by 1 + γ, and Nesterov's by (1 + γ) / (1 + 2γ).`
