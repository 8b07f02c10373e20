package launch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync/atomic"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/tune"
	"descent/tui/dashboard"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
	"descent/tui/search"
)

// Tune searches for the best setting on a problem, with a live heat map if
// there is a terminal for it, and writes the verdict. With a path, it saves the winner there.
func Tune(ctx context.Context, spec problem.Spec, savePath string, out Output) error {
	var saver *store.Saver
	if savePath != "" {
		var err error
		if saver, err = store.NewSaver(savePath); err != nil {
			return err
		}
	}
	open := func(ctx context.Context, progress dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		p, err := problem.LoadToValidate(ctx, spec, os.Stdin, progress)
		return p, engine.Snapshot{}, err
	}
	if !out.ForMachines() {
		if keys := screen.Keyboard(); keys != nil {
			return watchSearch(ctx, keys, open, saver, out)
		}
	}
	o := out.open(ctx, open)
	if o.err != nil {
		return o.err
	}
	tuning, err := tune.Start(ctx, o.problem)
	if err != nil {
		return err
	}
	bar := newProgress()
	stopBar := bar.onStderr(out.ASCII)
	for ended := false; !ended; {
		select {
		case <-tuning.Changed():
			bar.set(search.Progress(tuning.State()))
		case <-tuning.Ended():
			ended = true
		}
	}
	stopBar()
	st := tuning.State()
	if st.Err != nil {
		return st.Err
	}
	notes, saveErr := saveWinner(saver, st)
	return errors.Join(saveErr, patiently(ctx, func() (err error) {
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
		out.note(notes...)
		if err == nil && !st.Done {
			return screen.ErrInterrupted
		}
		return err
	}))
}

// saveWinner saves the winner's race, if there is a saver, and returns what to tell the user.
func saveWinner(saver *store.Saver, st tune.State) (notes []string, err error) {
	switch {
	case saver == nil:
		return nil, nil
	case st.Final == nil && st.Done:
		return nil, errors.New("nothing was saved, as there is no winner")
	case st.Final == nil:
		return []string{"nothing was saved, as the search ended before it had a winner"}, nil
	}
	path, err := saver.Save(st.Final.Race)
	notes = saver.TakeNotes()
	if path != "" {
		notes = append(notes, "saved the winner; to see it: "+resumeCommand(path))
	}
	return notes, err
}

func watchSearch(ctx context.Context, keys *os.File, open Opener, saver *store.Saver, out Output) error {
	searching, cancel := context.WithCancel(ctx)
	defer cancel()
	var started atomic.Pointer[tune.Search]
	var running window
	first := &preparing{progress: newProgress()}
	first.work = func() (screen.Screen, error) {
		p, _, err := open(searching, first.set)
		if err != nil {
			return nil, err
		}
		tuning, err := tune.Start(searching, p)
		if err != nil {
			return nil, err
		}
		started.Store(tuning)
		return search.New(tuning, search.Races{
			Start: func(from engine.Snapshot) *dashboard.Dashboard {
				return running.start(searching, tuning.Problem, from, &store.Saver{})
			},
			Finish: func() error {
				_, err := running.finish()
				return err
			},
		}), nil
	}
	err := screen.Show(ctx, keys, look.ThemeFor(os.Stdout, out.ASCII), first)
	cancel()
	_, saveErr := running.finish()
	if errors.Is(err, screen.ErrInterrupted) {
		ctx = searching // which has ended, so a stalled terminal isn't waited for
	}
	if err == nil {
		err = first.err
	}
	tuning := started.Load()
	if tuning == nil {
		return err
	}
	<-tuning.Ended()
	st := tuning.State()
	if err == nil && !st.Done && st.Err == nil {
		err = screen.ErrInterrupted
	}
	notes, winnerErr := saveWinner(saver, st)
	return errors.Join(err, st.Err, saveErr, winnerErr, patiently(ctx, func() error {
		defer out.note(notes...)
		page := out.Page()
		title := page.Theme.Paint(look.Strong, report.Title(st.Setup))
		err := page.Print(append([]string{title}, report.VerdictLines(page.Theme, st, page.Width, false)...))
		page.Theme.ASCII = false // a command must keep the names in it as they are
		return cmp.Or(err, page.Print(running.allSaved(page.Theme)))
	}))
}
