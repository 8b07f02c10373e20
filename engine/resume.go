package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"descent/engine/dataset"
	"descent/engine/problem"
)

// ErrDataLost means that a saved race's data has changed or gone.
var ErrDataLost = errors.New("the race can't go on, as its data has changed or gone")

// Reload prepares the problem of a saved race again, and returns the race on it.
func Reload(ctx context.Context, saved Snapshot, stdin io.Reader, progress dataset.Progress) (*problem.Problem, Snapshot, error) {
	p, err := problem.Load(ctx, saved.Spec, stdin, progress)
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
	saved.Setup, saved.Lanes = &p.Setup, slices.Clone(saved.Lanes)
	for i := range saved.Lanes {
		saved.Lanes[i].Setup = &p.Setup
	}
	return p, saved, nil
}
