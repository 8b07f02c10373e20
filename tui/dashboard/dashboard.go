// Package dashboard is the screen of one race: its panes, and the keys that steer it.
package dashboard

import (
	"context"
	"slices"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"descent/engine"
	"descent/engine/history"
	"descent/engine/store"
	"descent/tui/lesson"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

// A Dashboard is the screen of one race.
type Dashboard struct {
	ctx       context.Context
	race      *engine.Race
	problem   *engine.Problem
	saver     *store.Saver
	saveError atomic.Pointer[error]
	caption   lesson.Caption
	leave     func() screen.Screen // on q, unless nil

	// What the frame being drawn is made from.
	now   engine.Snapshot
	theme look.Theme
	work  []tea.Cmd

	laneCount   int // with those that have been asked for
	selected    int
	focus       paneID
	panes       []paneID // those in the layout
	metric      int
	linear      bool
	split       bool
	zoomed      bool
	showFit     bool
	inspect     bool
	help        bool
	helpTop     int
	epochsFoot  float64 // the epoch at the foot of the table, or following
	epochsShown int
	bandHeight  int
	epochsLag   lag
	packed      bool // the lanes table lists lanes that are off after the others
	message     string
	prompt      *prompt

	optimum    background[bool, *engine.Optimum]
	inspection background[inspected, inspection]
	fit        background[fitKey, fitPicture]
	terrain    terrain
}

// New shows a race that has been started. Its background work ends with ctx.
func New(ctx context.Context, race *engine.Race, saver *store.Saver) *Dashboard {
	now := race.Snapshot()
	d := &Dashboard{
		ctx: ctx, race: race, problem: race.Problem, saver: saver, now: now, laneCount: len(now.Lanes), epochsFoot: following,
	}
	if on := now.Racing(); len(on) > 0 {
		d.selected = on[0]
	}
	return d
}

// Teach adds a lesson's caption, and opens on what it speaks of.
func (d *Dashboard) Teach(l lesson.Lesson) {
	d.caption, d.selected = l.Caption, max(d.selected, l.Selected)
	if l.Distance {
		d.metric = len(d.metrics()) - 1
	}
}

// ReturnTo makes q go to the screen that leave returns, and not quit.
func (d *Dashboard) ReturnTo(leave func() screen.Screen) { d.leave = leave }

// SaveFailed shows the error in the next frame. Any goroutine may call it.
func (d *Dashboard) SaveFailed(err error) { d.saveError.Store(&err) }

// Changed implements screen.Screen.
func (d *Dashboard) Changed() <-chan struct{} { return d.race.Changed() }

// Update implements screen.Screen.
func (d *Dashboard) Update(msg tea.Msg) (screen.Screen, tea.Cmd) {
	key, isKey := msg.(tea.KeyPressMsg)
	d.message, d.work = "", nil
	switch {
	case isKey && key.String() == "ctrl+c":
		return d, tea.Quit
	case d.prompt != nil:
		d.editPrompt(msg)
	case isKey && key.String() == "q":
		if d.leave != nil {
			return d.leave(), nil
		}
		return d, tea.Quit
	case isKey:
		for _, b := range bindings {
			if slices.Contains(b.keys, key.String()) && b.do != nil {
				b.do(d, key.String())
			}
		}
	}
	return d, tea.Batch(d.work...)
}

// lane is the index of the selected lane. One that was just added may not be
// in the snapshot yet.
func (d *Dashboard) lane() int { return min(d.selected, len(d.now.Lanes)-1) }

// stacked returns the lanes that are on, in the order to draw them: the calm over
// the noisy, and the selected one on top.
func (d *Dashboard) stacked() []int {
	lanes := d.now.Racing()
	slices.SortStableFunc(lanes, func(a, b int) int { return d.now.Lanes[a].Batch() - d.now.Lanes[b].Batch() })
	if i := slices.Index(lanes, d.lane()); i >= 0 {
		lanes = append(slices.Delete(lanes, i, i+1), d.lane())
	}
	return lanes
}

func (d *Dashboard) tables(lanes []int, nameWidth int) report.Tables {
	return report.Tables{Snapshot: d.now, Theme: d.theme, Shown: lanes, Selected: d.lane(), NameWidth: nameWidth}
}

const distanceName = "distance to optimum"

func (d *Dashboard) metrics() []report.Metric {
	metrics := []report.Metric{report.TrainLoss}
	if d.problem.TestRows > 0 {
		metrics = append(metrics, report.TestLoss, report.TestError(d.now.Setup))
	}
	if d.problem.HasOptimum() {
		distance := report.TrainLoss
		distance.Name, distance.Of = distanceName, func(p history.Point) float64 {
			return d.optimum.value.Distance(p.TrainLoss)
		}
		metrics = append(metrics, distance)
	}
	return metrics
}

// findOptimum returns nil until the search, which starts when first needed, is done.
func (d *Dashboard) findOptimum() *engine.Optimum {
	return d.optimum.get(d, true, func(ctx context.Context) *engine.Optimum { return d.problem.Optimum(ctx) })
}

// A background is a value that is too slow to work out while keys wait.
type background[K comparable, V any] struct {
	value  V
	key    K // that value is for
	known  bool
	cancel context.CancelFunc // of the work under way
}

// get returns the latest value, and starts on that of key if it is another.
func (b *background[K, V]) get(d *Dashboard, key K, compute func(context.Context) V) V {
	if b.cancel == nil && (!b.known || b.key != key) {
		ctx, cancel := context.WithCancel(d.ctx)
		b.cancel = cancel
		d.work = append(d.work, func() tea.Msg {
			value := compute(ctx)
			return screen.Outcome(func() (screen.Screen, tea.Cmd) {
				if ctx.Err() == nil {
					b.value, b.key, b.known = value, key, true
				}
				cancel()
				b.cancel = nil
				return nil, nil
			})
		})
	}
	return b.value
}

func (b *background[K, V]) forget() {
	if b.cancel != nil {
		b.cancel()
	}
	*b = background[K, V]{cancel: b.cancel}
}
