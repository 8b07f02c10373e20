package dataset

import (
	"context"
	"runtime/debug"

	"descent/engine/kernel"
)

const maxPCAFeatures = 4096

// Prepare splits the rows, fits a transform on the training ones and applies it
// to all. It uses up s, unless that is lasting. preferSparse is for models
// that gain more from skipping zeros. progress may be nil.
func Prepare[T kernel.Float](ctx context.Context, s *Source, seed uint64, preferSparse bool, progress Progress) (*Data[T], error) {
	if progress == nil {
		progress = noProgress
	}
	progress("preparing", 0)
	train, test, err := s.split(seed)
	if err != nil {
		return nil, printableError{err}
	}
	d, err := prepare[T](ctx, s, train, test, preferSparse, progress)
	if err != nil {
		return nil, printableError{err}
	}
	s.train = train
	d.Notes = s.describe(len(train), len(test))
	return d, nil
}

// split chooses the training rows and the test rows, which are the test file's if there is one.
func (s *Source) split(seed uint64) (train, test []int32, err error) {
	s.splitter, err = s.chooseSplit()
	if err != nil {
		return nil, nil, err
	}
	train, test, err = s.splitter.holdOut(s.main.rows, s.options.holdout(), seed)
	if err != nil {
		return nil, nil, err
	}
	s.noteSplit(train, test)
	if s.test != nil {
		test = s.test.rows
	}
	return train, test, nil
}

// Folds cuts the rows that Prepare trained on into parts for validation.
func (s *Source) Folds(seed uint64) (Folds, error) { return s.splitter.folds(s.train, seed) }

// PrepareAgain prepares a lasting source as if the given rows of its main file were
// the training rows and the test rows. It leaves s as it is, and makes no notes.
func PrepareAgain[T kernel.Float](ctx context.Context, s *Source, train, held []int32, preferSparse bool) (*Data[T], error) {
	again := *s
	again.test, again.notes = nil, notebook{}
	d, err := prepare[T](ctx, &again, train, held, preferSparse, noProgress)
	if err != nil {
		return nil, printableError{err}
	}
	return d, nil
}

// prepare takes the test rows from the test file if there is one.
func prepare[T kernel.Float](ctx context.Context, s *Source, train, test []int32,
	preferSparse bool, progress Progress,
) (*Data[T], error) {
	e, err := s.fit(ctx, train)
	if err != nil {
		return nil, err
	}
	if err := checkComponents(s.options.PCA, len(e.Features)); err != nil {
		return nil, err
	}
	rows := len(train) + len(test)
	var store storage
	if s.options.PCA == 0 {
		store = e.storage(rows, preferSparse)
	}
	if err := CheckMemory("the prepared data", int64(bytesPerRow[T](store, len(e.Features))*float64(rows))); err != nil {
		return nil, s.main.Errorf("%w", err)
	}
	encoder := e.encoder()
	main := encoder.bind(s.main, e.usedOf(s.main))
	tested := main
	if s.test != nil {
		tested = encoder.bind(s.test, e.usedOf(s.test))
	}
	s.noteUnseen(tested, test)

	d := &Data[T]{Info: Info{
		Task: s.task, Features: e.Features, Target: e.Target, Classes: e.Classes, Digest: s.digest(), Transform: e.Transform,
		FileRows: train,
	}}
	writers := []*writer[T]{newWriter(main, &d.Train, train, store), newWriter(tested, &d.Test, test, store)}
	if err := writeAll(ctx, writers, s.Lasting, progress); err != nil {
		return nil, err
	}
	if s.options.PCA > 0 {
		err = reduce(ctx, d, s.options.PCA, progress)
	}
	return d, err
}

// usedOf returns the columns of a file that give features.
func (e *encoding) usedOf(f *file) []input {
	columns := make([]input, len(e.used))
	for i, at := range e.used {
		columns[i] = f.inputs[at]
	}
	return columns
}

func checkComponents(components, features int) error {
	switch {
	case components > features:
		return usagef("--pca: %d components from only %s", components, countOf(features, "feature"))
	case components > 0 && features > maxPCAFeatures:
		return usagef("--pca: %s, and the limit is %s", countOf(features, "feature"), countOf(maxPCAFeatures, ""))
	}
	return nil
}

// writeAll goes through the files in stretches. Unless they are to be kept, it hands back
// the memory of each when it is done, so the raw and the prepared rows are never both whole.
func writeAll[T kernel.Float](ctx context.Context, writers []*writer[T], keep bool, progress Progress) error {
	const stretches, worthFreeing = 16, 24 << 20
	released := 0
	for stretch := 1; stretch <= stretches; stretch++ {
		for _, w := range writers {
			if err := w.writeBefore(ctx, w.Rows*stretch/stretches); err != nil {
				return err
			}
		}
		for _, w := range writers {
			if !keep {
				released += w.Release(w.Rows * stretch / stretches)
			}
		}
		if released >= worthFreeing {
			debug.FreeOSMemory()
			released = 0
		}
		progress("preparing", float64(stretch)/stretches)
	}
	return nil
}
