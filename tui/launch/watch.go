package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"descent/engine"
	"descent/engine/store"
	"descent/tui/dashboard"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

func (s Session) watch(ctx context.Context, keys *os.File, saver *store.Saver) error {
	loading, cancel := context.WithCancel(ctx)
	defer cancel()
	var running window
	var lost atomic.Pointer[opened]
	var shown atomic.Pointer[dashboard.Dashboard]
	first := &preparing{progress: newProgress()}
	first.work = func() (screen.Screen, error) {
		p, race, err := s.Open(loading, first.set)
		if err != nil {
			lost.Store(&opened{race: race, err: err})
			return nil, err
		}
		race.Paused = race.Paused || s.Paused
		d := running.start(loading, p, race, saver)
		d.Teach(s.lesson)
		d.Draws(s.Fine, s.Plot)
		shown.Store(d)
		return d, nil
	}
	showErr := screen.Show(ctx, keys, look.ThemeFor(os.Stdout, s.ASCII), first)
	cancel()
	ending, saveErr := running.finish()
	end := ending.Race
	if errors.Is(showErr, screen.ErrInterrupted) {
		ctx = loading // which has ended, so a stalled terminal isn't waited for
	}
	if showErr == nil {
		showErr = first.err
	}
	if errors.Is(showErr, engine.ErrDataLost) {
		return s.showSaved(*lost.Load())
	}
	if end.Setup == nil {
		return showErr
	}
	var plotErr error
	if d := shown.Load(); d != nil && showErr == nil {
		plotErr = s.writePlot(ctx, d.Picture)
	}
	return errors.Join(showErr, saveErr, plotErr, patiently(ctx, func() error {
		page := s.Page()
		heading, replay := report.Replay(end)
		after := []string{page.Theme.Paint(look.Dim, heading), replay}
		after = append(after, whereSaved(page.Theme, ending)...)
		err := page.Print(append(page.Summary(end), ""))
		page.Theme.ASCII = false // a command must keep the names in it as they are
		err = cmp.Or(err, page.Print(after))
		if err != nil && showErr == nil {
			return fmt.Errorf("writing the results: %w", err)
		}
		return nil
	}))
}
