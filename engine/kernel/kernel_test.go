package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random[T Float](rng *rand.Rand, n int) []T {
	x := Alloc[T](n)
	for i := range x {
		x[i] = T(rng.NormFloat64())
	}
	return x
}

func randomMatrix[T Float](rng *rand.Rand, rows, cols int) *Matrix[T] {
	return &Matrix[T]{Data: random[T](rng, rows*Pad[T](cols)), Rows: rows, Stride: Pad[T](cols)}
}

func randomRows(rng *rand.Rand, n, of int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = rng.Int32N(int32(of))
	}
	return rows
}

func squares[T Float](x []T) []T {
	for i := range x {
		x[i] *= x[i]
	}
	return x
}

// A call runs a kernel on m × n rows of the given width, and returns all the
// memory that the kernel might have written, rightly or not.
type call[T Float] func(rng *rand.Rand, m, n, width int) []T

func products[T Float]() map[string]call[T] {
	combine := func(write Write, transposed bool) call[T] {
		return func(rng *rand.Rand, m, n, width int) []T {
			c, a := randomMatrix[T](rng, m+1, width+16), &Weights[T]{random[T](rng, m*n), n, 1}
			if c.Rows = m; transposed {
				a.Stride, a.Step = 1, m
			}
			Combine(c, write, a, randomMatrix[T](rng, 7, width), randomRows(rng, n, 7))
			return c.Data
		}
	}
	return map[string]call[T]{
		"Dots": func(rng *rand.Rand, m, n, width int) []T {
			out := randomMatrix[T](rng, m+1, n)
			Dots(out, randomMatrix[T](rng, m, width), randomMatrix[T](rng, 7, width), randomRows(rng, n, 7), randomRows(rng, m%3*n, 7))
			return out.Data
		},
		"Combine":        combine(Write{}, false),
		"Combine, decay": combine(Write{Keep: true, Growth: -0.25}, true),
		"SparseBlock": func(rng *rand.Rand, m, n, width int) []T {
			columns, s := n*n*2, &Sparse[T]{Start: []int{0}}
			for range 7 {
				for column := range int32(columns) {
					if column == 0 || rng.IntN(2) == 0 {
						s.Column, s.Value = append(s.Column, column), append(s.Value, T(rng.NormFloat64()))
					}
				}
				s.Start = append(s.Start, len(s.Value))
			}
			var x SparseBlock[T]
			x.Select(s, randomRows(rng, m, 7), randomRows(rng, 3, 7))
			h, w := randomMatrix[T](rng, m+1, width+16), randomMatrix[T](rng, columns, width)
			x.Forward(h, w)
			x.Backward(w, randomMatrix[T](rng, m, width))
			return slices.Concat(h.Data, w.Data)
		},
		"RowSoftmax": func(rng *rand.Rand, m, n, width int) []T {
			m += n / 2 * 7
			c := &Target[T]{random[T](rng, (m+1)*width), Write{Keep: n%2 == 0, Growth: -0.25}, 0.5}
			x := random[T](rng, width)
			gap := NewRowSoftmax[T](m).Gradient(c, random[T](rng, m*width), x, x, rng.IntN(max(2, m)))
			return append(c.Data, T(gap))
		},
		"Softmax": func(rng *rand.Rand, m, n, width int) []T {
			n = min(n*n, width)
			p, z, top, sum := NewMatrix[T](m, width), randomMatrix[T](rng, m, width), Alloc[T](width), Alloc[T](width)
			Mix(z.Data, float64(n), z.Data, 0, z.Data)
			Softmax(&p, z, top, sum, n, 0.5)
			out := slices.Concat(top[:n], sum[:n])
			for i := range m {
				out = append(out, p.Row(i)[:n]...)
			}
			return out
		},
	}
}

func elementwise[T Float]() map[string]call[T] {
	on := func(kernel func(a, b, c, d []T)) call[T] {
		return func(rng *rand.Rand, _, _, width int) []T {
			all := randomMatrix[T](rng, 4, width+16)
			kernel(all.Row(0)[:width], all.Row(1)[:width], all.Row(2)[:width], all.Row(3)[:width])
			return all.Data
		}
	}
	return map[string]call[T]{
		"Mix":       on(func(a, b, c, _ []T) { Mix(a, 0.3, b, -2, c) }),
		"ReLU":      on(func(a, _, _, _ []T) { ReLU(a) }),
		"Tanh":      on(func(a, b, _, _ []T) { Tanh(a); Tanh(squares(squares(squares(b)))) }),
		"ReLUSlope": on(func(a, b, _, _ []T) { ReLU(b); ReLUSlope(a, b) }),
		"TanhSlope": on(func(a, b, _, _ []T) { TanhSlope(a, b) }),
		"Adapt":     on(func(a, b, c, d []T) { Adapt(a, b, squares(c), d, Adaptive{0.9, 0.8, 0.3, 0.1, 0.2, 1e-3, 0.01, 0.5}) }),
		"Adadelta":  on(func(a, b, c, d []T) { Adadelta(a, squares(b), squares(c), d, 0.9, 1e-3, 0.5) }),
	}
}

func atEveryLevel(t *testing.T, test func(t *testing.T)) {
	defer Use(Current())
	for _, l := range Levels() {
		Use(l)
		t.Run(l.String(), test)
	}
}

func matchTwins[T Float](t *testing.T, calls map[string]call[T], rows int, tolerance float64) {
	defer Use(Current())
	for name, call := range calls {
		for shape := range rows * rows * 19 {
			m, n, width := 1+shape%rows, 1+shape/rows%rows, (1+shape/rows/rows)*Lanes[T]()
			var want []T
			for _, l := range Levels() {
				Use(l)
				got := call(rand.New(rand.NewPCG(1, uint64(shape))), m, n, width)
				if l == Plain {
					want = got
				}
				for i := range want {
					if !(math.Abs(float64(got[i]-want[i])) <= tolerance*(1+math.Abs(float64(want[i])))) {
						t.Fatalf("%s, %v, %T, %d × %d × %d: element %d is %v, want %v", name, l, got, m, n, width, i, got[i], want[i])
					}
				}
			}
		}
	}
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	matchTwins(t, products[float32](), 11, 5e-5)
	matchTwins(t, products[float64](), 11, 1e-13)
	matchTwins(t, elementwise[float32](), 1, 1e-6)
	matchTwins(t, elementwise[float64](), 1, 1e-14)
}

func TestProductsMatchTheirDefinitions(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		a, b, rows := randomMatrix[float64](rng, 5, 24), randomMatrix[float64](rng, 9, 24), randomRows(rng, 7, 9)
		dots, sums := NewMatrix[float64](5, 7), NewMatrix[float64](5, 24)
		Dots(&dots, a, b, rows, nil)
		Combine(&sums, Write{}, &Weights[float64]{a.Data, a.Stride, 1}, b, rows)
		for i := range 5 {
			for j, row := range rows {
				for k, x := range b.Row(int(row)) {
					dots.Row(i)[j] -= a.Row(i)[k] * x
					sums.Row(i)[k] -= a.Row(i)[j] * x
				}
			}
		}
		if left := slices.Max(squares(slices.Concat(dots.Data, sums.Data))); left > 1e-26 {
			t.Errorf("squared error %g", left)
		}
	})
}

func TestFlushClearsOnlyTheTiny(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		x := Alloc[float32](16)
		copy(x, []float32{1e-31, -1e-40, 1e-29, -1, float32(math.NaN())})
		Flush(x)
		if got := fmt.Sprint(x[:5]); got != "[0 0 1e-29 -1 NaN]" {
			t.Error(got)
		}
	})
}

func TestTanhIsExactNearZero(t *testing.T) {
	atEveryLevel(t, func(t *testing.T) {
		x := Alloc[float32](16)
		x[0] = 1e-12
		if Tanh(x); math.Abs(float64(x[0])/1e-12-1) > 1e-6 {
			t.Error(x[0])
		}
	})
}
