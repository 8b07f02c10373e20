// Package dashboard is the screen of one race: its panes, and the keys that steer it.
package dashboard

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/store"
	"descent/tui/report"
	"descent/tui/screen"
)

// A Dashboard is the screen of one race.
type Dashboard struct {
	ctx      context.Context
	keeper   *store.Keeper
	race     *engine.Race // that the keeper is running
	teaching *teaching    // nil unless it is a lesson
	bindings []binding
	leave    func() screen.Screen // on q, unless nil
	optimum  background[struct{}, *analyze.Optimum]

	refusalsSeen int
	laneCount    int // with those that have been asked for
	selected     int // may be one that has been asked for
	metric       int // among the view's metrics, or unchosen
	fine         bool
	withTest     bool
	gaze         gaze
	only         []int // the lanes that a scene draws; nil for all
	linear       bool
	focus        place
	zoomed       bool
	pictures     string // the path that p numbers
	message      string
	prompt       *prompt

	band       band
	chart      chartPane
	surface    surfacePane
	fit        fitPane
	epochs     epochsPane
	help       helpPane
	inspector  inspector
	playground *playground // nil unless it is open
}

// unchosen is the metric until m is pressed.
const unchosen = -1

// New shows the races of a keeper. Its background work ends with ctx.
func New(ctx context.Context, keeper *store.Keeper) *Dashboard {
	race := keeper.Race()
	now := race.Snapshot()
	d := &Dashboard{ctx: ctx, race: race, keeper: keeper, bindings: bindings, laneCount: len(now.Lanes), metric: unchosen}
	d.epochs.foot = following
	if on := now.Racing(); len(on) > 0 {
		d.selected = on[0]
	}
	return d
}

// Draws says whether the curves open in braille, and what pictures are named after, unless that is empty.
func (d *Dashboard) Draws(fine bool, pictures string) { d.fine, d.pictures = fine, pictures }

// ReturnTo makes q go to the screen that leave returns, and not quit.
func (d *Dashboard) ReturnTo(leave func() screen.Screen) { d.leave = leave }

// Changed implements screen.Screen.
func (d *Dashboard) Changed() <-chan struct{} { return d.race.Changed() }

// view looks at the race as it is now.
func (d *Dashboard) view(display screen.Display) *view {
	now := d.race.Snapshot()
	v := &view{
		Display:  display,
		now:      now,
		problem:  d.race.Problem,
		selected: min(d.selected, len(now.Lanes)-1),
		log:      !d.linear,
		fine:     d.fine,
		withTest: d.withTest,
		gaze:     d.gaze.on(now.Clock),
		only:     d.only,
		bindings: d.bindings,
		optimum:  &d.optimum,
		jobs:     &jobs{ctx: d.ctx},
	}
	if now.Spec.Lesson != "" { // the playground starts races that are not the lesson's
		v.teaching = d.teaching
	}
	if g := d.playground; g != nil {
		v.now, v.problem, v.bindings = g.now, g.problem, g.bindings
		v.selected = min(d.selected, len(g.now.Lanes)-1)
		v.gaze, v.teaching, v.only, v.explanation = gaze{}, nil, nil, playgroundHelp
	}
	v.Theme = v.Theme.Showing(v.now.Racing())
	v.tabled = v.metrics()[max(0, d.metric)]
	v.metric = v.tabled
	return v
}

// refresh takes in the news. Keys and frames both begin with it, so what a key
// does never depends on whether a frame came before it.
func (d *Dashboard) refresh(display screen.Display) *view {
	v := d.view(display)
	if d.followLesson(v) {
		v = d.view(display)
	}
	if v.teaching != nil {
		v.caption = v.teaching.says(v, d.race)
	}
	if d.metric == unchosen && report.SuitsOptimum(v.now.Setup) && report.IsSure(v.findOptimum()) {
		v.metric = report.AboveOptimum(v.now.Setup, v.optimum.value)
	}
	d.band.refresh(v)
	d.takeNews(d.race.Snapshot())
	return v
}

// Update implements screen.Screen.
func (d *Dashboard) Update(msg tea.Msg, display screen.Display) (screen.Screen, tea.Cmd) {
	key, isKey := msg.(tea.KeyPressMsg)
	d.message = ""
	v := d.refresh(display)
	switch {
	case isKey && key.String() == "ctrl+c":
		return d, tea.Quit
	case d.prompt != nil:
		d.editPrompt(v, msg)
	case isKey && key.String() == "q":
		if d.leave != nil {
			return d.leave(), nil
		}
		return d, tea.Quit
	case isKey:
		d.press(v, key.String())
	}
	return d, v.jobs.batch()
}

func (d *Dashboard) press(v *view, key string) {
	for _, b := range v.bindings {
		if b.do != nil && slices.Contains(strings.Fields(b.keys), key) {
			b.do(d, v, key)
		}
	}
}

// Draw implements screen.Screen.
func (d *Dashboard) Draw(display screen.Display) ([]string, tea.Cmd) {
	v := d.refresh(display)
	top, bottom, layout := d.top(v), d.footer(v), d.layout
	if g := d.playground; g != nil {
		g.trace(v.jobs)
		v.now = g.now
		top = []string{g.header(v)}
		if !d.help.open {
			layout = g.layout
		}
	}
	bottom = bottom[:min(len(bottom), max(1, v.Height-len(top)))]
	room := v.Height - len(top) - len(bottom)
	var body []string
	for _, r := range layout(v, room) {
		body = append(body, r.draw(v)...)
	}
	if body == nil {
		body = make([]string, max(0, room))
	}
	return slices.Concat(top, body, bottom), v.jobs.batch()
}
