package analyze

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"descent/engine/kernel"
	"descent/engine/model"
	"descent/engine/problem"
)

// A whitening gives a linear model other coordinates: the weights that it would have
// if its features were centred, of variance 1 and uncorrelated. There a search is
// quick and a short gradient means a minimum, whatever the features' units.
type whitening struct {
	mean, factor []float64 // a feature is standardised as (x − mean)·factor

	// The correlations of the features in order are UᵀU. The others, which add
	// nothing to those, get no weight. With too many features U is left out.
	order []int
	u     blas64.Triangular
	work  []float64
}

const (
	mostCorrelated  = 1024    // features
	correlationWork = 1 << 36 // multiplications
)

func whiteningOf(core *turn, p *problem.Problem) *whitening {
	features, rows := len(p.Features), exactSweep(core, p)
	w := &whitening{mean: make([]float64, features), factor: make([]float64, features), work: make([]float64, features)}
	w.standardise(rows, p.TrainRows)
	if features == 0 || features > mostCorrelated || features*features*p.TrainRows > correlationWork {
		return w
	}
	// A feature adds nothing if the others explain all of its variance but for rounding.
	unexplained := 1e-14
	if p.Spec.Precision == 32 {
		unexplained = 1e-13
	}
	w.order = make([]int, features)
	u, rank, _ := lapack64.Pstrf(w.correlations(rows, p.TrainRows), w.order, unexplained*float64(features), make([]float64, 2*features))
	w.u, w.u.N, w.order = u, rank, w.order[:rank]
	return w
}

// eachStored calls do with the features that a batch's rows store, before any shift.
func (w *whitening) eachStored(batch *model.Batch[float64], do func(i, feature int, x float64)) {
	for i, row := range batch.Rows[:batch.N] {
		if !batch.Set.IsSparse() {
			for j, x := range batch.Set.Dense.Row(int(row))[:len(w.mean)] {
				do(i, j, x)
			}
			continue
		}
		columns, values := batch.Set.Sparse.Row(int(row))
		for k, j := range columns {
			if int(j) < len(w.mean) {
				do(i, int(j), values[k])
			}
		}
	}
}

func (w *whitening) standardise(rows sweep[float64], count int) {
	n, stored, squares := float64(count), make([]float64, len(w.mean)), make([]float64, len(w.mean))
	var shift []float64
	rows(func(batch *model.Batch[float64]) {
		shift = batch.Set.Shift
		w.eachStored(batch, func(_, j int, x float64) { // Welford's method, which large means don't upset
			stored[j]++
			before := x - w.mean[j]
			w.mean[j] += before / stored[j]
			squares[j] += before * (x - w.mean[j])
		})
	})
	for j, mean := range w.mean {
		squares[j] += mean * mean * stored[j] * (n - stored[j]) / n // for the zeros that aren't stored
		w.mean[j] = mean * (stored[j] / n)
		if shift != nil {
			w.mean[j] += shift[j]
		}
		if squares[j] > 0 {
			w.factor[j] = 1 / math.Sqrt(squares[j]/n)
		}
	}
}

func (w *whitening) correlations(rows sweep[float64], count int) blas64.Symmetric {
	const block = 64 // rows
	features, sequence := len(w.mean), kernel.Sequence(block)
	sums, z := kernel.NewMatrix[float64](features, features), kernel.NewMatrix[float64](block, features)
	ofZero := make([]float64, features) // a row that stores nothing, standardised
	rows(func(batch *model.Batch[float64]) {
		centre := floats.ScaleTo(w.work, 1, w.mean)
		if shift := batch.Set.Shift; shift != nil {
			floats.Sub(centre, shift[:features])
		}
		floats.Scale(-1, floats.MulTo(ofZero, centre, w.factor))
		for from := 0; from < batch.N; from += block {
			part := batch.Part(from, block)
			for i := range part.N {
				copy(z.Row(i), ofZero)
			}
			w.eachStored(part, func(i, j int, x float64) { z.Data[i*z.Stride+j] = (x - centre[j]) * w.factor[j] })
			transposed := kernel.Weights[float64]{Data: z.Data, Stride: 1, Step: z.Stride}
			kernel.Combine(&sums, kernel.Write{Keep: true}, &transposed, &z, sequence[:part.N])
		}
	})
	floats.Scale(1/float64(count), sums.Data)
	return blas64.Symmetric{Uplo: blas.Upper, N: features, Stride: sums.Stride, Data: sums.Data}
}

// eachOutput calls do with the weights and the bias of each of a linear model's outputs.
func (w *whitening) eachOutput(params []float64, do func(weights []float64, bias *float64)) {
	features := len(w.mean)
	outputs := len(params) / (features + 1)
	for k := range outputs {
		do(params[k*features:][:features], &params[outputs*features+k])
	}
}

// toParams gives the model's parameters at a point in whitened coordinates.
func (w *whitening) toParams(params, at []float64) {
	copy(params, at)
	w.eachOutput(params, func(weights []float64, bias *float64) {
		if w.order != nil {
			copy(w.work, weights)
			blas64.Trsv(blas.NoTrans, w.u, blas64.Vector{N: w.u.N, Data: w.work, Inc: 1})
			clear(weights)
			for i, j := range w.order {
				weights[j] = w.work[i]
			}
		}
		floats.Mul(weights, w.factor)
		*bias -= floats.Dot(weights, w.mean)
	})
}

// whitenGradient turns a gradient by the model's parameters into one by the whitened coordinates.
func (w *whitening) whitenGradient(gradient []float64) {
	w.eachOutput(gradient, func(weights []float64, bias *float64) {
		floats.AddScaled(weights, -*bias, w.mean)
		floats.Mul(weights, w.factor)
		if w.order != nil {
			clear(w.work)
			for i, j := range w.order {
				w.work[i] = weights[j]
			}
			blas64.Trsv(blas.Trans, w.u, blas64.Vector{N: w.u.N, Data: w.work, Inc: 1})
			copy(weights, w.work)
		}
	})
}
