package tui

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/store"
	"descent/engine/tune"
	"descent/tui/look"
	"descent/tui/report"
)

// Tune searches for the best setting on a problem, with a live heat map if
// there is a terminal for it, and writes the verdict.
func Tune(ctx context.Context, spec engine.Spec, out Output) error {
	open := func(ctx context.Context, progress dataset.Progress) (*engine.Problem, engine.Snapshot, error) {
		p, err := engine.Load(ctx, spec, os.Stdin, progress)
		return p, engine.Snapshot{}, err
	}
	if !out.ForMachines() {
		if keys := keyboard(); keys != nil {
			return watchSearch(ctx, keys, open, out)
		}
	}
	o := out.open(ctx, open)
	if o.err != nil {
		return o.err
	}
	search, err := tune.Start(ctx, o.problem)
	if err != nil {
		return err
	}
	bar := newProgress()
	stopBar := bar.onStderr(out.ASCII)
	for ended := false; !ended; {
		select {
		case <-search.Changed():
			bar.set(searchProgress(search.State()))
		case <-search.Ended():
			ended = true
		}
	}
	stopBar()
	st := search.State()
	if st.Err != nil {
		return st.Err
	}
	return patiently(ctx, func() (err error) {
		switch {
		case out.JSON:
			err = report.SearchJSON(os.Stdout, st)
		case out.CSV:
			err = report.SearchCSV(os.Stdout, st)
		default:
			err = out.Page().Search(st)
		}
		if out.ForMachines() && (!st.Done || len(st.Ranking()) == 0) {
			out.note(report.VerdictLines(look.Theme{}, st, widthOf(os.Stderr), false)...)
		}
		if err == nil && !st.Done {
			return ErrInterrupted
		}
		return err
	})
}

func searchProgress(st tune.State) (text string, share float64) {
	done, planned := st.Count()
	if text = look.Count(done) + " of " + look.Counted(planned, "run"); done > 0 {
		left := st.Elapsed.Seconds() * float64(planned-done) / float64(done)
		text += ", " + look.Count(int(left)+1) + "s left"
	}
	return text, float64(done) / float64(max(1, planned))
}

func watchSearch(ctx context.Context, keys *os.File, open Opener, out Output) error {
	searching, cancel := context.WithCancel(ctx)
	defer cancel()
	var started atomic.Pointer[tune.Search]
	var running keeper
	first := &preparing{progress: newProgress()}
	first.work = func() (screen, error) {
		p, _, err := open(searching, first.set)
		if err != nil {
			return nil, err
		}
		search, err := tune.Start(searching, p)
		if err != nil {
			return nil, err
		}
		started.Store(search)
		return &searchScreen{search: search, race: func(from engine.Snapshot) *dashboard {
			saver, _ := store.NewSaver("") // only a path can be refused
			return running.start(searching, search.Problem, from, saver)
		}, keeper: &running}, nil
	}
	err := show(ctx, keys, look.ThemeFor(os.Stdout, out.ASCII), first)
	cancel()
	_, _, saveErr := running.finish()
	if err == nil {
		err = first.err
	}
	search := started.Load()
	if search == nil {
		return err
	}
	<-search.Ended()
	st := search.State()
	if err == nil && !st.Done && st.Err == nil {
		err = ErrInterrupted
	}
	return errors.Join(err, st.Err, saveErr, patiently(ctx, func() error {
		page := out.Page()
		return page.Print(append([]string{page.Theme.Paint(look.Strong, report.Title(st.Setup))}, report.VerdictLines(page.Theme, st, page.Width, false)...))
	}))
}
