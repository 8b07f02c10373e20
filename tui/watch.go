package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"descent/engine"
	"descent/engine/store"
	"descent/tui/look"
	"descent/tui/report"
)

// A keeper starts, stops and saves a dashboard's race. It is apart from the
// screen, which a stalled terminal can block for ever.
type keeper struct {
	mu     sync.Mutex
	race   *engine.Race
	saver  *store.Saver
	cancel context.CancelFunc
}

// start begins a watched race that is saved as it goes, and returns its dashboard.
func (r *keeper) start(ctx context.Context, p *engine.Problem, from engine.Snapshot, saver *store.Saver) *dashboard {
	r.mu.Lock()
	defer r.mu.Unlock()
	ctx, r.cancel = context.WithCancel(ctx)
	r.race, r.saver = p.Start(from, engine.Options{Watched: true, Detail: engine.PerStep}), saver
	d := newDashboard(ctx, r.race, saver)
	go saver.Watch(ctx, r.race.Snapshot, func(err error) { d.saveError.Store(&err) })
	return d
}

// finish stops and saves the race, if there is one.
func (r *keeper) finish() (end engine.Snapshot, path string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.race == nil {
		return end, "", nil
	}
	r.cancel()
	end, r.race = r.race.Stop(), nil
	path, err = r.saver.Save(end)
	return end, path, err
}

func (s Session) watch(ctx context.Context, keys *os.File, saver *store.Saver) error {
	loading, cancel := context.WithCancel(ctx)
	defer cancel()
	var running keeper
	var lost atomic.Pointer[opened]
	first := &preparing{progress: newProgress()}
	first.work = func() (screen, error) {
		p, race, err := s.Open(loading, first.set)
		if err != nil {
			lost.Store(&opened{race: race, err: err})
			return nil, err
		}
		race.Paused = race.Paused || s.Paused
		d := running.start(loading, p, race, saver)
		d.caption, d.selected = s.Lesson.Caption, max(d.selected, s.Lesson.Selected)
		if s.Lesson.Distance {
			d.metric = len(d.metrics()) - 1
		}
		return d, nil
	}
	showErr := show(ctx, keys, look.ThemeFor(os.Stdout, s.ASCII), first)
	cancel()
	end, path, saveErr := running.finish()
	if showErr == nil {
		showErr = first.err
	}
	if errors.Is(showErr, engine.ErrDataLost) {
		return s.showSaved(*lost.Load())
	}
	if end.Setup == nil {
		return showErr
	}
	return errors.Join(showErr, saveErr, patiently(ctx, func() error {
		page := s.Page()
		after := []string{page.Theme.Paint(look.Dim, "the same lanes from the start:"), report.Replay(end)}
		if path != "" {
			after = append(after, page.Theme.Paint(look.Dim, "saved; to go on:"), resumeCommand(path))
		}
		if err := page.Print(page.Summary(end), after); err != nil && showErr == nil {
			return fmt.Errorf("writing the results: %w", err)
		}
		return nil
	}))
}
