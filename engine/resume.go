package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// ErrDataLost means that a saved race's data has changed or gone, or no longer
// gives the rows that it gave.
var ErrDataLost = errors.New("the race can't go on")

// Reload prepares the problem of a saved race again, and returns the race on it.
func Reload(ctx context.Context, saved Snapshot, stdin io.Reader, progress dataset.Progress) (*problem.Problem, Snapshot, error) {
	p, err := problem.Load(ctx, saved.Spec, stdin, progress)
	same := err == nil && p.Digest == saved.Digest && hasSameRows(ctx, p, saved)
	path := dataset.Printable(saved.Spec.File.Path)
	switch {
	case ctx.Err() != nil:
		return nil, saved, ctx.Err()
	case err != nil && path == "-":
		return nil, saved, fmt.Errorf("%w: its data came from standard input, so pipe it in again", ErrDataLost)
	case err != nil:
		return nil, saved, fmt.Errorf("%w: %s", ErrDataLost, err.Error())
	case p.Digest != saved.Digest:
		return nil, saved, fmt.Errorf("%w: %s has changed since the race was saved", ErrDataLost, path)
	case !same:
		return nil, saved, fmt.Errorf("%w: %s is unchanged, but this version of descent reads it differently; start a new race on it", ErrDataLost, path)
	}
	p.Given = saved.Given
	p.Given.File = p.Spec.File
	saved.Setup, saved.Lanes = &p.Setup, cloneLanes(saved.Lanes)
	for i := range saved.Lanes {
		l := &saved.Lanes[i]
		l.Setup = &p.Setup
		l.TakeSettings(l)
	}
	if err := saved.checkMemory(); err != nil {
		return nil, saved, fmt.Errorf("%w: %w", ErrDataLost, err)
	}
	return p, saved, nil
}

// hasSameRows reports whether a problem gives the losses that a saved race
// measured. The start alone would not tell: with all weights zero, its loss
// doesn't depend on the features.
func hasSameRows(ctx context.Context, p *problem.Problem, saved Snapshot) bool {
	if p.Parameters != saved.Parameters || p.TrainRows != saved.TrainRows || p.TestRows != saved.TestRows {
		return false
	}
	if p.Digest == "" { // built-in data goes through no reader
		return true
	}
	if !measuresAlike(p, p.Start, saved.Lanes[0].Curve[0]) {
		return false
	}
	i := slices.IndexFunc(saved.Lanes, func(l train.Lane) bool { return l.Now.Step > 0 && l.Exact() && !l.Diverged })
	if i < 0 {
		return true
	}
	l := &saved.Lanes[i]
	return measuresAlike(p, p.At(ctx, l.Now.Values.Params()).Measure(), l.Curve.Last())
}

// measuresAlike allows for the rounding of another processor, or of other kernels.
func measuresAlike(p *problem.Problem, now, then history.Point) bool {
	tolerance := 1e-8
	if p.Spec.Precision == 32 {
		tolerance = 1e-4
	}
	differ := func(a, b float64) bool { return math.Abs(a-b) > tolerance*max(math.Abs(b), p.Start.TrainLoss) }
	return !differ(now.TrainLoss, then.TrainLoss) && !differ(now.TestLoss, then.TestLoss)
}
