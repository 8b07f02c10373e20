package dataset

import (
	"context"
	"runtime/debug"

	"descent/engine/kernel"
)

const maxPCAFeatures = 4096

// Prepare splits the rows, fits an encoding on the training ones and applies it
// to all. It uses up s. preferSparse is for models that gain more from skipping
// zeros. progress may be nil.
func Prepare[T kernel.Float](ctx context.Context, s *Source, seed uint64, preferSparse bool, progress Progress) (*Data[T], error) {
	if progress == nil {
		progress = func(string, float64) {}
	}
	d, err := prepare[T](ctx, s, seed, preferSparse, progress)
	if err != nil {
		return nil, printableError{err}
	}
	return d, nil
}

func prepare[T kernel.Float](ctx context.Context, s *Source, seed uint64, preferSparse bool, progress Progress) (*Data[T], error) {
	progress("preparing", 0)
	groups, groupOf := 1, func(int32) int { return 0 }
	if s.task == Classification {
		groups, groupOf = len(s.classes), func(row int32) int { return int(s.main.y[row]) }
	}
	train, test := splitRows(s.main.rows, groups, groupOf, s.options.holdout(), seed)
	e, err := s.fit(ctx, train)
	if err != nil {
		return nil, err
	}
	main := e.bind(s.main)
	tested := main
	if s.test != nil {
		tested, test = e.bind(s.test), s.test.rows
	}
	if err := checkComponents(s.options.PCA, len(e.features)); err != nil {
		return nil, err
	}
	rows := len(train) + len(test)
	sparse := s.options.PCA == 0 && e.suitsSparse(rows, preferSparse)
	rowBytes := float64(kernel.Pad[T](len(e.features)+1) * kernel.Size[T]())
	if sparse {
		rowBytes = e.storedPerRow() * float64(4+kernel.Size[T]())
	}
	if err := CheckMemory("the prepared data", int64(rowBytes*float64(rows))); err != nil {
		return nil, s.main.Errorf("%w", err)
	}

	d := &Data[T]{Info: Info{
		Task: s.task, Features: e.features, Target: e.target, Digest: s.digest(), Notes: s.describe(len(train), len(test)),
	}}
	for _, class := range s.classes {
		d.Classes = append(d.Classes, Printable(class))
	}
	writers := []*writer[T]{newWriter(main, &d.Train, train, sparse), newWriter(tested, &d.Test, test, sparse)}
	if err := writeAll(ctx, writers, progress); err != nil {
		return nil, err
	}
	if s.options.PCA > 0 {
		err = reduce(ctx, d, s.options.PCA, progress)
	}
	return d, err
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

func (e *encoding) suitsSparse(rows int, preferSparse bool) bool {
	features := len(e.features)
	density := e.storedPerRow() / float64(features+1)
	return features >= 100 && (preferSparse && density < 0.3 || density < 0.1 && rows*features >= 1<<20)
}

// writeAll goes through the files in stretches and hands back the memory of
// each when it is done, so the raw and the prepared rows are never both whole.
func writeAll[T kernel.Float](ctx context.Context, writers []*writer[T], progress Progress) error {
	const stretches, worthFreeing = 16, 24 << 20
	released := 0
	for stretch := 1; stretch <= stretches; stretch++ {
		for _, w := range writers {
			if err := w.writeBefore(ctx, w.Rows*stretch/stretches); err != nil {
				return err
			}
		}
		for _, w := range writers {
			released += w.Release(w.Rows * stretch / stretches)
		}
		if released >= worthFreeing {
			debug.FreeOSMemory()
			released = 0
		}
		progress("preparing", float64(stretch)/stretches)
	}
	return nil
}
