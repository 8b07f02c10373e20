package launch

import (
	"context"
	"os"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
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

// reloading opens a saved race with its data.
func reloading(saved engine.Snapshot, stdin *os.File) Opener {
	if screen.IsTerminal(stdin) {
		stdin = nil // keys are no data, and reading a nil file fails
	}
	return func(ctx context.Context, progress dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		return engine.Reload(ctx, saved, stdin, progress)
	}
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
	s.saver, s.SavePath = saver, ""
	s.Open = reloading(saved, os.Stdin)
	return s.resuming(saved.Spec).Run(ctx)
}
