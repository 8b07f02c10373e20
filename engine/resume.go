package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"descent/engine/dataset"
)

// ErrDataLost means that a saved race's data has changed or gone.
var ErrDataLost = errors.New("the race can't go on, as its data has changed or gone")

// Reload prepares the problem of a saved race again, and returns the race on it.
func Reload(ctx context.Context, saved Snapshot, stdin io.Reader, progress dataset.Progress) (*Problem, Snapshot, error) {
	p, err := Load(ctx, saved.Spec, stdin, progress)
	switch path := dataset.Printable(saved.Spec.File.Path); {
	case ctx.Err() != nil:
		return nil, saved, ctx.Err()
	case err != nil && path == "-":
		return nil, saved, fmt.Errorf("%w: it came from standard input, so pipe it in again", ErrDataLost)
	case err != nil:
		return nil, saved, fmt.Errorf("%w: %s", ErrDataLost, err.Error())
	case p.Digest != saved.Digest || p.Parameters != saved.Parameters || p.TrainRows != saved.TrainRows:
		return nil, saved, fmt.Errorf("%w: %s is not what it was when the race was saved", ErrDataLost, path)
	}
	p.Given = saved.Given
	p.Given.File = p.Spec.File
	saved.Setup = &p.Setup
	return p, saved, nil
}

// absolute lets a saved race find its files from any folder.
func absolute(o dataset.Options) dataset.Options {
	for _, path := range o.Paths() {
		if full, err := filepath.Abs(*path); err == nil && *path != "" && *path != "-" {
			*path = full
		}
	}
	return o
}
