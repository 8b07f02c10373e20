package problem

import (
	"context"
	"errors"
	"fmt"

	"descent/engine/dataset"
	"descent/engine/kernel"
)

// Validations returns the problem with a fifth of its training rows in place of
// the test rows: once, or with all set, once for each fifth that can serve. Rows
// that are split by time have only their latest fifth.
//
// Each is prepared afresh without the rows that it holds out, so it may have
// fewer categories, and so fewer parameters, than p. A large file must have been
// loaded with [LoadToValidate].
func (p *Problem) Validations(ctx context.Context, all bool) ([]*Problem, error) {
	folds, err := p.Backend.folds(p)
	if err != nil {
		return nil, err
	}
	validations := make([]*Problem, 1)
	if all {
		validations = make([]*Problem, folds.Len())
	}
	for k := range validations {
		train, held := folds.Rows(k)
		validations[k], err = p.Backend.validation(ctx, p, train, held)
		if err != nil {
			return nil, fmt.Errorf("without the validation rows, %w", err)
		}
	}
	return validations, nil
}

func (b *Typed[T]) folds(p *Problem) (dataset.Folds, error) {
	switch {
	case p.TrainRows < 2:
		return dataset.Folds{}, errors.New("too few training rows to validate on")
	case p.source != nil:
		return p.source.Folds(p.Spec.Seed)
	case p.IsFile():
		return dataset.Folds{}, errors.New("the table wasn't kept for validation: load it with LoadToValidate")
	}
	return dataset.RandomFolds(b.Data, p.Spec.Seed)
}

func (b *Typed[T]) validation(ctx context.Context, p *Problem, train, held []int32) (*Problem, error) {
	var data *dataset.Data[T]
	var err error
	switch {
	case p.source != nil:
		data, err = dataset.PrepareAgain[T](ctx, p.source, train, held, p.prefersSparse())
	case p.Spec.Problem == mnistPCA:
		data, err = dataset.MNISTComponentsOf[T](ctx, train, held)
	default: // nothing was learnt from the rows, so they can be shared
		return p.On(train, Subset{Rows: held}), nil
	}
	if err != nil {
		return nil, err
	}
	return withData(p, data)
}

func withData[T kernel.Float](p *Problem, data *dataset.Data[T]) (*Problem, error) {
	network, err := networkFor(data, p.Spec)
	if err != nil {
		return nil, err
	}
	q := *p
	q.source = nil
	return &q, adopt(&q, &Typed[T]{Data: data, Model: network})
}
