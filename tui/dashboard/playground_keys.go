package dashboard

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"descent/engine"
	"descent/engine/problem"
	"descent/tui/plot"
	"descent/tui/report"
)

var playgroundBindings = []binding{
	{keys: "left right up down", label: "arrows", help: "move the start", hint: "start", rank: 1, do: (*Dashboard).moveStart},
	{keys: "shift+left shift+right shift+up shift+down", label: "shift", help: "with them, a tenth as far", do: (*Dashboard).moveStart},
	{keys: "[ ]", label: "[ ]", help: "nudge the lane's rate", hint: "rate", rank: 2, do: (*Dashboard).nudgeRate},
	{keys: "- _ + =", label: "- +", help: "halve, double it", hint: "halve, double", rank: 7, do: (*Dashboard).doubleRate},
	{keys: "{ }", label: "{ }", help: "nudge its momentum", hint: "momentum", rank: 3, do: (*Dashboard).nudgeMomentum},
	{keys: "j k tab shift+tab", label: "j k", help: "select a lane", hint: "lane", rank: 5, do: (*Dashboard).selectInPlayground},
	{keys: "1 2 3 4 5 6 7 8 9", label: "1-9", help: "switch a lane on or off", hint: "lanes", rank: 8, do: (*Dashboard).toggleInPlayground},
	{keys: "v", label: "v", help: "fit the view to the paths", hint: "fit view", rank: 9, do: (*Dashboard).fitPlayground},
	{keys: "y", label: "y", help: "log or linear axis", do: (*Dashboard).toggleAxis},
	{keys: "m", label: "m", help: "next metric", do: (*Dashboard).nextMetric},
	{keys: "g", label: "g", help: "fine curves, in braille", do: (*Dashboard).toggleFine},
	{keys: "enter", label: "enter", help: "race what you have set", hint: "race", do: (*Dashboard).racePlayground},
	{keys: "esc s", label: "esc", help: "back to the race as it was", hint: "back", rank: 4, do: (*Dashboard).leavePlayground},
	{keys: "?", label: "?", help: "open or close this help", hint: "help", do: (*Dashboard).toggleHelp},
	{keys: "ctrl+z", do: (*Dashboard).cannotSuspend},
	{keys: "q ctrl+c", label: "q", help: "quit; the race is saved", hint: "quit", rank: 6},
}

func (d *Dashboard) openPlayground(v *view, _ string) {
	if !report.HasSurface(v.now.Setup) {
		d.message = "the playground needs a problem with two parameters, such as descent ravine"
		return
	}
	v.now = d.race.Flush() // with the keys that came just before
	d.race.Send(engine.Pause())
	d.playground, d.help.open = newPlayground(v), false
	d.playground.bindings = playgroundBindings
	if on := v.now.Racing(); len(on) > 0 && !slices.Contains(on, d.selected) {
		d.selected = on[0]
	}
	d.fitPlayground(v, "")
}

func (d *Dashboard) fitPlayground(v *view, _ string) {
	d.playground.beginTracing(d.ctx)
	traced := d.view(v.Display)
	traced.jobs = v.jobs
	d.playground.fitView(traced)
}

func (d *Dashboard) leavePlayground(*view, string) {
	if d.help.open {
		d.help.open = false
		return
	}
	if d.playground.resume {
		d.race.Send(engine.TogglePause())
	}
	d.playground = nil
}

func (d *Dashboard) racePlayground(v *view, _ string) {
	p, set := *d.playground.problem, d.playground.now
	p.Given.Lesson, p.Spec.Lesson = "", "" // whose captions would no longer be true
	p.Given.LessonText, p.Spec.LessonText = "", ""
	set.Paused = false
	d.playground, d.help.open = nil, false
	d.begin(v, "racing what you set", func(end engine.Snapshot) (*problem.Problem, engine.Snapshot) {
		set.Clock = end.Clock
		return &p, set.Restarted(&p)
	})
}

func (d *Dashboard) moveStart(v *view, key string) {
	const fine = 0.1
	direction, shifted := strings.CutPrefix(key, "shift+")
	if d.help.open {
		d.move(v, direction)
		return
	}
	g := d.playground
	by := map[string]plot.XY{"left": {-1, 0}, "right": {1, 0}, "up": {0, 1}, "down": {0, -1}}[direction]
	start := slices.Clone(g.problem.Origin)
	for i := range start {
		stride := g.stride[i]
		if shifted {
			stride *= fine
		}
		start[i] = tidy(start[i] + by[i]*stride)
	}
	moved, err := g.problem.StartingAt(start)
	if err != nil {
		d.message = "the loss or its gradient is undefined at " + vector(start, 4) + ", so the start stays"
		return
	}
	g.problem = moved
	g.restartAll()
}

// tidy drops the digits that adding decimals leaves, as in 0.30000000000000004.
func tidy(x float64) float64 {
	const digits = 10
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return x
}

// nudged is the next number up or down that has two significant digits, so that
// nudges land on round rates and undo each other.
func nudged(x float64, direction int) float64 {
	const slack, aboveZero = 1e-9, 1e-4
	if x == 0 {
		return max(0, float64(direction)*aboveZero)
	}
	x *= 1 + slack*float64(direction)
	unit := math.Pow(10, math.Floor(math.Log10(x))-1)
	if direction > 0 {
		return tidy(math.Ceil(x/unit) * unit)
	}
	return tidy(math.Floor(x/unit) * unit)
}

func (d *Dashboard) nudgeRate(v *view, key string) {
	d.setRate(v, nudged(v.lane().Spec.Rate(), sign(key)))
}

func (d *Dashboard) doubleRate(v *view, key string) {
	d.setRate(v, math.Ldexp(v.lane().Spec.Rate(), sign(key)))
}

func (d *Dashboard) setRate(v *view, rate float64) {
	const lowest, highest = 1e-100, 1e100
	switch spec := v.lane().Spec; {
	case spec.Optimizer.LineSearch:
		d.message = spec.Optimizer.Name + " finds the length of each step itself"
	case !spec.HasRate():
		d.message = "its rate is still being chosen"
	case rate >= lowest && rate <= highest:
		d.playground.restart(v.selected, spec.WithRate(rate))
	}
}

// nudgeMomentum goes by hundredths, and above 0.99 by thousandths.
func (d *Dashboard) nudgeMomentum(v *view, key string) {
	const coarse, fine, fineFrom, most = 0.01, 0.001, 0.99, 0.999
	spec := v.lane().Spec
	name := spec.Optimizer.Momentum
	if name == "" {
		d.message = spec.Optimizer.Name + " has no momentum; j and k select another lane"
		return
	}
	now, direction := spec.Keys[name], float64(sign(key))
	next := now + direction*coarse
	if now+direction*fine/2 > fineFrom {
		next = now + direction*fine
	}
	d.playground.restart(v.selected, spec.With(name, tidy(max(0, min(most, next)))))
}

func (d *Dashboard) selectInPlayground(v *view, key string) {
	if d.help.open {
		d.move(v, key)
		return
	}
	lanes := shownSettings(v)
	next := slices.Index(lanes, v.selected) + sign(key)
	d.selected = lanes[(next+len(lanes))%len(lanes)]
}

func (d *Dashboard) toggleInPlayground(v *view, key string) {
	index := int(key[0] - '1')
	if index >= len(v.now.Lanes) {
		return
	}
	lane := v.now.Lanes[index]
	lane.On = !lane.On
	d.playground.replace(index, lane)
	on := d.playground.now.Racing()
	switch {
	case lane.On:
		d.selected = index
		d.fitPlayground(v, "")
	case index == v.selected && len(on) > 0:
		d.selected = on[0]
	}
}
