// Package launch runs a command from start to end: it prepares the data, holds a
// screen if there is a terminal for one, saves the race and writes the results.
package launch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync/atomic"
	"time"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
	"descent/tui/flags"
	"descent/tui/lesson"
	"descent/tui/look"
	"descent/tui/picture"
	"descent/tui/report"
	"descent/tui/screen"
)

// An Opener prepares a race.
type Opener func(context.Context, dataset.Progress) (*problem.Problem, engine.Snapshot, error)

// A Session is one race, from its data to its results.
type Session struct {
	Output
	flags.Showing
	Open     Opener
	Headless bool // even on a terminal

	lesson *lesson.Lesson // if it is one
	saver  *store.Saver   // of a race that is resumed, which is saved even without a screen or a path
}

// Run shows the dashboard if there is a terminal for it, and else only the results.
func (s Session) Run(ctx context.Context) error {
	if err := s.checkPlot(); err != nil {
		return err
	}
	saver, err := store.NewSaver(s.SavePath)
	if err != nil {
		return err
	}
	saver = cmp.Or(s.saver, saver)
	if !s.Headless && !s.ForMachines() {
		if keys := screen.Keyboard(); keys != nil {
			return s.watch(ctx, keys, saver)
		}
	}
	if s.SavePath == "" && s.saver == nil {
		saver = nil
	}
	return s.runHeadless(ctx, saver)
}

// prepared runs work, but doesn't wait for it past ctx: a read can't be interrupted.
func prepared[V any](ctx context.Context, work func() V) (value V, err error) {
	done := make(chan V, 1)
	go func() { done <- work() }()
	select {
	case value = <-done:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return value, screen.ErrInterrupted
	}
	return value, nil
}

type opened struct {
	problem *problem.Problem
	race    engine.Snapshot
	err     error
}

// open prepares a race with no screen, and passes on the notes about its data.
func (o Output) open(ctx context.Context, open Opener) opened {
	result := o.prepare(ctx, open)
	if result.err == nil {
		o.note(dataset.ShortNotes(result.problem.Notes)...)
	}
	return result
}

func (o Output) prepare(ctx context.Context, open Opener) opened {
	bar := newProgress()
	stop := bar.onStderr(o.ASCII)
	result, err := prepared(ctx, func() (r opened) {
		r.problem, r.race, r.err = open(ctx, bar.set)
		return r
	})
	stop()
	if err != nil {
		return opened{err: err}
	}
	return result
}

func (s Session) runHeadless(ctx context.Context, saver *store.Saver) error {
	o := s.open(ctx, s.Open)
	if errors.Is(o.err, engine.ErrDataLost) {
		return s.showSaved(o)
	} else if o.err != nil {
		return o.err
	}
	detail, bar := train.PerEpoch, newProgress()
	if s.lesson != nil || s.Plot != "" || !s.ForMachines() && o.race.Spec.Budget.Clock == problem.Steps {
		detail = train.PerStep
	}
	var latest atomic.Pointer[engine.Snapshot]
	latest.Store(&o.race)
	running, stopSaving := context.WithCancel(ctx)
	defer stopSaving()
	if saver != nil {
		saver.Prepare()
		s.note(saver.TakeNotes()...)
		go saver.Watch(running, func() engine.Snapshot { return *latest.Load() }, func(line string) { s.note(line) })
	}
	scenes := transcript{lesson: s.lesson, problem: o.problem, page: s.Page()}
	stopBar := bar.onStderr(s.ASCII)
	started := time.Now()
	end := engine.Run(ctx, o.problem, o.race, detail, func(now engine.Snapshot) {
		latest.Store(&now)
		scenes.take(now)
		bar.set("racing", now.Progress())
	})
	raced := time.Since(started)
	scenes.take(end)
	var path string
	var saveNotes []string
	var err error
	stopSaving()
	if saver != nil {
		path, err = saver.Save(end)
		saveNotes = saver.TakeNotes()
	}
	var optimum *analyze.Optimum
	if end.Over() {
		optimum = s.findOptimum(ctx, o.problem, raced, bar)
	}
	plotErr := s.writePlot(ctx, func() picture.Picture {
		bar.set("drawing", -1)
		return picture.Of(ctx, o.problem, report.PlotOf(end), optimum)
	})
	stopBar()

	return errors.Join(err, plotErr, patiently(ctx, func() error {
		err := s.results(end, optimum)
		if err == nil {
			err = scenes.print()
		}
		s.note(saveNotes...)
		if path != "" && (s.saver == nil || !o.race.Over()) {
			s.note("saved; to go on: " + resumeCommand(path))
		}
		if err == nil && (!end.Over() || s.Optimum && optimum == nil) {
			return screen.ErrInterrupted
		}
		return err
	}))
}

// findOptimum searches to the end if --optimum asks. If only the chart wants the
// optimum, the search gets a share of the time that the race took. Nil is for none.
func (s Session) findOptimum(ctx context.Context, p *problem.Problem, raced time.Duration, bar *progress) *analyze.Optimum {
	const leastPatience, quarter = time.Second, 4
	if !s.Optimum {
		if s.ForMachines() || !report.SuitsOptimum(&p.Setup) {
			return nil
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(leastPatience, raced/quarter))
		defer cancel()
	}
	bar.set("finding the lowest loss", -1)
	return analyze.FindOptimum(ctx, p)
}

// results takes a nil optimum if none is known.
func (s Session) results(race engine.Snapshot, optimum *analyze.Optimum) error {
	var found []string
	if s.Optimum && optimum != nil {
		found = []string{report.OptimumLine(race.Setup, optimum)}
	}
	switch {
	case s.JSON:
		return report.JSON(os.Stdout, race, s.Params, optimum)
	case s.CSV:
		s.note(found...)
		return report.CSV(os.Stdout, race)
	}
	page := s.Page()
	if err := page.Race(race, optimum, s.Fine); err != nil || found == nil {
		return err
	}
	return page.Print(append([]string{""}, look.Wrap(found[0], page.Width)...))
}

// showSaved writes the results of a race that can't be raced on.
func (s Session) showSaved(o opened) error {
	if err := s.results(o.race, nil); err != nil || !o.race.Over() {
		return errors.Join(err, o.err)
	}
	s.note(o.err.Error())
	return nil
}
