package dataset

import (
	"context"
	"errors"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"descent/engine/kernel"
)

// Products are taken over this many rows and columns at a time, which keeps
// both sides in the cache.
const (
	pcaRows    = 120
	pcaColumns = 64
	pcaParts   = 8 // fixed, so that sums don't depend on the number of cores
)

// reduce replaces d's dense features by their leading principal components,
// standardised. It is fitted on the training rows alone.
func reduce[T kernel.Float](ctx context.Context, d *Data[T], components int, progress Progress) error {
	const stage = "finding principal components"
	progress(stage, 0)
	mean := centre(d)
	covariance, err := lowerCovariance(ctx, &d.Train.Dense, len(d.Features))
	if err != nil {
		return err
	}
	progress(stage, 0.25)
	axes, err := principalAxes[T](ctx, covariance, components)
	if err != nil {
		return err
	}
	progress(stage, 0.85)
	for _, set := range []*Set[T]{&d.Train, &d.Test} {
		set.Dense, err = project(ctx, &set.Dense, axes, components)
		if err != nil {
			return err
		}
	}
	d.Transform.PCA = projectionOf(mean[:len(d.Features)], axes, components)
	d.Features = d.Transform.Outputs()
	return nil
}

func projectionOf[T kernel.Float](mean []T, axes []kernel.Matrix[T], components int) *Projection {
	p := &Projection{Axes: make([][]float64, components)}
	for feature, centre := range mean {
		p.Mean = append(p.Mean, float64(centre))
		for c := range p.Axes {
			p.Axes[c] = append(p.Axes[c], float64(axes[c/pcaColumns].Row(feature)[c%pcaColumns]))
		}
	}
	return p
}

// inBlocks calls do on every block of rows, each part's blocks in order.
func inBlocks(ctx context.Context, rows int, do func(part, from, to int)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for part := range pcaParts {
		group.Go(func() error {
			end := rows * (part + 1) / pcaParts
			for from := rows * part / pcaParts; from < end && ctx.Err() == nil; from += pcaRows {
				do(part, from, min(from+pcaRows, end))
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// centre subtracts the mean of the training rows from every row, and returns it.
func centre[T kernel.Float](d *Data[T]) []T {
	train := &d.Train.Dense
	sums, mean := make([]float64, len(d.Features)), kernel.Alloc[T](train.Stride)
	for i := range train.Rows {
		for j, x := range train.Row(i)[:len(sums)] {
			sums[j] += float64(x)
		}
	}
	for j, sum := range sums {
		mean[j] = T(sum / float64(train.Rows))
	}
	for _, x := range []*kernel.Matrix[T]{train, &d.Test.Dense} {
		for i := range x.Rows {
			kernel.Mix(x.Row(i), 1, x.Row(i), -1, mean)
		}
	}
	return mean
}

// lowerCovariance returns the rows of xᵀx/n, each as far as the diagonal.
func lowerCovariance[T kernel.Float](ctx context.Context, x *kernel.Matrix[T], features int) ([][]float64, error) {
	var panels [pcaParts][]kernel.Matrix[T]
	for part := range panels {
		for first := 0; first < features; first += pcaColumns {
			end := min(first+pcaColumns, features)
			panels[part] = append(panels[part], kernel.NewMatrix[T](end-first, end))
		}
	}
	rows := kernel.Sequence(x.Rows)
	err := inBlocks(ctx, x.Rows, func(part, from, to int) {
		for p := range panels[part] {
			transposed := kernel.Weights[T]{Data: x.Data[from*x.Stride+p*pcaColumns:], Stride: 1, Step: x.Stride}
			kernel.Combine(&panels[part][p], kernel.Write{Keep: true}, &transposed, x, rows[from:to])
		}
	})
	covariance := make([][]float64, features)
	for i := range covariance {
		covariance[i] = make([]float64, i+1)
		for part := range panels {
			for j, sum := range panels[part][i/pcaColumns].Row(i % pcaColumns)[:i+1] {
				covariance[i][j] += float64(sum) / float64(x.Rows)
			}
		}
	}
	return covariance, err
}

// principalAxes returns the leading eigenvectors as columns, in panels, each
// divided by its standard deviation. One with no variance is left as zeros.
func principalAxes[T kernel.Float](ctx context.Context, covariance [][]float64, components int) ([]kernel.Matrix[T], error) {
	var varying []int // the solver's time is cubic, so constant columns stay out
	for i, row := range covariance {
		if row[i] > 0 {
			varying = append(varying, i)
		}
	}
	if len(varying) == 0 {
		return nil, errors.New("no column varies, so there are no principal components")
	}
	symmetric := mat.NewSymDense(len(varying), nil)
	for a, i := range varying {
		for b, j := range varying[:a+1] {
			symmetric.SetSym(a, b, covariance[i][j])
		}
	}
	var eigen mat.EigenSym
	solved := make(chan bool, 1) // the solver can't be interrupted, only left behind
	go func() { solved <- eigen.Factorize(symmetric, true) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case ok := <-solved:
		if !ok {
			return nil, errors.New("the principal components did not converge")
		}
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil) // ascending
	rounding := values[len(values)-1] * negligibleVariance[T]()
	var axes []kernel.Matrix[T]
	for c := range components {
		if c%pcaColumns == 0 {
			axes = append(axes, kernel.NewMatrix[T](len(covariance), min(pcaColumns, components-c)))
		}
		if at := len(values) - 1 - c; at >= 0 && values[at] > rounding {
			for a, i := range varying {
				axes[c/pcaColumns].Row(i)[c%pcaColumns] = T(vectors.At(a, at) / math.Sqrt(values[at]))
			}
		}
	}
	return axes, nil
}

// negligibleVariance is the share of the largest variance that rounding alone can make.
func negligibleVariance[T kernel.Float]() float64 {
	if kernel.Size[T]() == 4 {
		return 1e-6
	}
	return 1e-13
}

func project[T kernel.Float](ctx context.Context, x *kernel.Matrix[T], axes []kernel.Matrix[T], components int) (kernel.Matrix[T], error) {
	out, features := kernel.NewMatrix[T](x.Rows, components+1), kernel.Sequence(axes[0].Rows)
	return out, inBlocks(ctx, x.Rows, func(_, from, to int) {
		rows := kernel.Weights[T]{Data: x.Data[from*x.Stride:], Stride: x.Stride, Step: 1}
		for p := range axes {
			panel := kernel.Matrix[T]{Data: out.Data[from*out.Stride+p*pcaColumns:], Rows: to - from, Stride: out.Stride}
			kernel.Combine(&panel, kernel.Write{}, &rows, &axes[p], features)
		}
		for i := from; i < to; i++ {
			out.Row(i)[components] = 1
		}
	})
}
