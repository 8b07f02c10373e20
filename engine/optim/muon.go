package optim

import (
	"math"

	"descent/engine/kernel"
	"descent/engine/tensor"
)

// Muon gives each layer's weights a step that is equally long in every direction
// of the layer: their momentum, with its singular values brought near to 1. The
// step is scaled to the size of AdamW's, which moves all the other parameters.
var Muon = Optimizer{
	Name:  "muon",
	About: "orthogonalises each layer's momentum",
	Paper: "Jordan et al., 2024; scaled as by Liu et al., 2025",
	Equation: []string{
		"B ← γ B + (1 − γ) g",
		"X = (1 − γ) g + γ B, orthogonalised",
		"θ ← θ − η (0.2 √max(r, c) X + λ θ)",
		"all but the r × c weights take AdamW's step",
	},
	Sets: map[int]string{0: "B"},
	Keys: []Key{
		{Name: "gamma", Symbol: "γ", Default: 0.95, Range: Share},
		{Name: "decay", Symbol: "λ", Default: 0, Range: NonNegative},
	},
	Padded:      Padded{muon[float32], muon[float64]},
	HighestRate: 1,
	StepWork:    300,
	Adaptive:    true,
	Momentum:    "gamma",
	InsteadOfTorch: `give the weight matrices to torch.optim.Muon(…, adjust_lr_fn="match_rms_adamw") and the rest to torch.optim.AdamW, ` +
		"both with this lr and with decay as weight_decay; gamma is its momentum",
}

const (
	adamWSize = 0.2  // the root mean square of a usual step of AdamW's, at a rate of 1
	leastNorm = 1e-7 // that a layer's X is divided by

	// Each Newton–Schulz round takes a singular value σ to aσ + bσ³ + cσ⁵.
	schulzRounds              = 5
	schulzA, schulzB, schulzC = 3.4445, -4.775, 2.0315
)

func muon[T kernel.Float](s *State[T], keys Values) Step[T] {
	theta, b, m, v := s.Theta, s.Vector("B"), s.Vector("m"), s.Vector("v")
	gamma, decay, adam := keys["gamma"], keys["decay"], AdamW.WithDefaults(nil)
	beta1, beta2, eps := adam["beta1"], adam["beta2"], adam["eps"]
	var layers []*muonLayer[T]
	for _, t := range s.Layout {
		if t.Rows > 1 && t.Columns > 1 {
			layers = append(layers, newMuonLayer[T](t))
		}
	}
	return func(f Objective[T], rate float64) {
		g := f.Gradient(theta)
		for _, layer := range layers {
			layer.take(g, b, T(gamma))
			layer.orthogonalise()
		}
		// The layers' g is zero by now, so all that AdamW does to them is the decay.
		t := float64(s.Step)
		root := math.Sqrt(1 - math.Pow(beta2, t))
		kernel.Adapt(theta, m, v, g, kernel.Adaptive{
			Beta1: beta1, Beta2: beta2, Gain2: 1 - beta2,
			RateM: rate * root / (1 - math.Pow(beta1, t)), Eps: eps * root, Decay: rate * decay,
		})
		for _, layer := range layers {
			layer.move(theta, rate)
		}
	}
}

// A muonLayer is one matrix of weights, turned if need be so that it is no taller
// than it is wide. That changes no result, and keeps XXᵀ small.
type muonLayer[T kernel.Float] struct {
	tensor.Tensor
	x, next      kernel.Matrix[T]
	gram, factor kernel.Matrix[T] // A = XXᵀ, and what a round multiplies X by
	rows         []int32
}

func newMuonLayer[T kernel.Float](t tensor.Tensor) *muonLayer[T] {
	if t.Rows > t.Columns {
		t.Rows, t.Columns = t.Columns, t.Rows
		t.RowStride, t.ColumnStride = t.ColumnStride, t.RowStride
	}
	return &muonLayer[T]{
		Tensor: t, rows: kernel.Sequence(t.Rows),
		x: kernel.NewMatrix[T](t.Rows, t.Columns), next: kernel.NewMatrix[T](t.Rows, t.Columns),
		gram: kernel.NewMatrix[T](t.Rows, t.Rows), factor: kernel.NewMatrix[T](t.Rows, t.Rows),
	}
}

// take moves the layer's part of g into its momentum b and into X, and leaves zeros in its place.
func (l *muonLayer[T]) take(g, b []T, gamma T) {
	for row := range l.Rows {
		x := l.x.Row(row)[:l.Columns]
		for column := range x {
			i := l.At(row, column)
			fresh := (1 - gamma) * g[i]
			b[i] = gamma*b[i] + fresh
			x[column], g[i] = fresh+gamma*b[i], 0
		}
	}
}

func (l *muonLayer[T]) orthogonalise() {
	norm := math.Sqrt(kernel.Dot(l.x.Data, l.x.Data))
	kernel.Mix(l.x.Data, 1/max(norm, leastNorm), l.x.Data, 0, l.x.Data)
	for range schulzRounds {
		kernel.Flush(l.x.Data) // a dead unit's momentum fades for ever, and its products would be denormal
		kernel.Dots(&l.gram, &l.x, &l.x, l.rows, nil)
		l.multiply(&l.factor, &l.gram, &l.gram)
		kernel.Mix(l.factor.Data, schulzC, l.factor.Data, schulzB, l.gram.Data)
		for i := range l.Rows {
			l.factor.Row(i)[i] += schulzA
		}
		l.multiply(&l.next, &l.factor, &l.x)
		l.x, l.next = l.next, l.x
	}
}

func (l *muonLayer[T]) multiply(product, left, right *kernel.Matrix[T]) {
	kernel.Combine(product, kernel.Write{}, &kernel.Weights[T]{Data: left.Data, Stride: left.Stride, Step: 1}, right, l.rows)
}

func (l *muonLayer[T]) move(theta []T, rate float64) {
	size := T(rate * adamWSize * math.Sqrt(float64(l.Columns)))
	for row := range l.Rows {
		for column, x := range l.x.Row(row)[:l.Columns] {
			theta[l.At(row, column)] -= size * x
		}
	}
}
