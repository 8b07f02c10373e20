package launch

import (
	"context"
	"os"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/tui/lesson"
	"descent/tui/screen"
)

// Fresh opens the race that a spec describes.
func Fresh(spec problem.Spec) Opener {
	return func(ctx context.Context, progress dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		p, err := problem.Load(ctx, spec, os.Stdin, progress)
		if err != nil && store.IsSave(spec.Problem) {
			err = problem.SpecError("that is a saved race; open it with: descent resume " + spec.Problem)
		}
		if err != nil {
			return nil, engine.Snapshot{}, err
		}
		lineup, err := engine.Lineup(p)
		return p, lineup, err
	}
}

// Teach runs the lesson of that name, or with none lists them.
func (s Session) Teach(ctx context.Context, name string) error {
	if name == "" {
		var entries [][2]string
		for _, l := range lesson.All() {
			entries = append(entries, [2]string{l.Name, l.About})
		}
		return s.Page().Print(s.Page().Glossary("descent lesson NAME", entries))
	}
	l, err := lesson.Named(name)
	if err != nil {
		return err
	}
	s.Open, s.Lesson, s.Paused = Fresh(l.Spec), l, s.Paused || l.Paused
	return s.Run(ctx)
}

// Resume goes on with the race saved at path, or with none the latest, to a
// larger budget if one is given. A file that the user named is kept up to date.
func (s Session) Resume(ctx context.Context, path string, budget problem.Budget) (err error) {
	if path == "" {
		path, err = store.Latest()
		if err != nil {
			return err
		}
	}
	saved, saver, err := store.Open(path, s.SavePath)
	if err == nil && budget.Clock != "" {
		saved, err = saved.Extended(budget)
	}
	if err != nil {
		return err
	}
	if l, err := lesson.Named(saved.Spec.Lesson); err == nil && len(saved.Lanes) >= len(l.Spec.Lanes) {
		s.Lesson = l
	}
	s.saver, s.SavePath = saver, ""
	s.Open = func(ctx context.Context, progress dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		stdin := os.Stdin
		if screen.IsTerminal(stdin) {
			stdin = nil // keys are no data, and reading a nil file fails
		}
		return engine.Reload(ctx, saved, stdin, progress)
	}
	return s.Run(ctx)
}
