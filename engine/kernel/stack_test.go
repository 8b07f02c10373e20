package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// agreesWithPlain runs work on the same random numbers at every level.
func agreesWithPlain[T Float](t *testing.T, work func(rng *rand.Rand, matrix func(rows, columns int) *Matrix[T]) []T) {
	t.Helper()
	defer Use(Current())
	tolerance := map[int]float64{4: 2e-4, 8: 1e-12}[Size[T]()]
	for seed := range uint64(150) {
		var want []T
		for _, l := range Levels() {
			Use(l)
			rng := rand.New(rand.NewPCG(seed, 3))
			got := work(rng, func(rows, columns int) *Matrix[T] {
				m := NewMatrix[T](rows, columns)
				for i := range m.Data {
					m.Data[i] = T(rng.NormFloat64())
				}
				return &m
			})
			if l == Plain {
				want = got
			}
			for i := range want {
				if !(math.Abs(float64(got[i]-want[i])) <= tolerance*max(1, math.Abs(float64(want[i])))) {
					t.Fatalf("%s, seed %d: element %d is %v, want %v", l, seed, i, got[i], want[i])
				}
			}
		}
	}
}

func someRows(rng *rand.Rand, n, of int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = rng.Int32N(int32(of))
	}
	return rows
}

func testStackKernels[T Float](t *testing.T) {
	lanes := Lanes[T]()
	agreesWithPlain(t, func(rng *rand.Rand, matrix func(int, int) *Matrix[T]) []T {
		x, rows := matrix(30, 1+rng.IntN(40)), someRows(rng, lanes*(1+rng.IntN(3)), 30)
		out := matrix(x.Stride, len(rows)+lanes)
		Transpose(out, x, rows, nil)
		return out.Data
	})
	agreesWithPlain(t, func(rng *rand.Rand, matrix func(int, int) *Matrix[T]) []T {
		inputs, width, rows := 1+rng.IntN(40), lanes*(1+rng.IntN(9)), someRows(rng, 1+rng.IntN(20), 30)
		x, z, g := matrix(30, inputs), matrix(len(rows), width+lanes), matrix(inputs, width)
		Project(z, x, rows, matrix(inputs, width))
		Accumulate(g, rng.IntN(2) == 0, x, rows, nil, z)
		return slices.Concat(z.Data, g.Data)
	})
	agreesWithPlain(t, func(rng *rand.Rand, matrix func(int, int) *Matrix[T]) []T {
		m, n, k := 1+rng.IntN(9), 1+rng.IntN(9), 1+rng.IntN(9)
		c := matrix(m, (n+1)*lanes)
		LineProduct(c, false, LinesOf(matrix(m, k*lanes)), LinesOf(matrix(n, k*lanes)).Transposed(), m, n, k)
		LineProduct(c, true, LinesOf(matrix(k, m*lanes)).Transposed(), LinesOf(matrix(k, n*lanes)), m, n, k)
		return c.Data
	})
	agreesWithPlain(t, func(rng *rand.Rand, matrix func(int, int) *Matrix[T]) []T {
		loss, outputs, y := StackLoss(rng.IntN(3)), 1, make([]T, 30)
		if loss == StackSoftmax {
			outputs = 3 + rng.IntN(5)
		}
		for i := range y {
			y[i] = T(rng.IntN(max(2, outputs)))
		}
		rows := someRows(rng, 1+rng.IntN(20), len(y))
		trained, scored, z := NewTally[T](loss), NewTally[T](loss), matrix(len(rows), outputs*lanes)
		z.Data[0], z.Data[1] = 800, -800
		scored.Score(&Matrix[T]{slices.Clone(z.Data), z.Rows, z.Stride}, y, rows)
		trained.Slopes(z, y, rows, 0.25)
		return slices.Concat(z.Data, trained.Gaps, scored.all)
	})
}

func TestStackKernelsAgreeWithPlainGo(t *testing.T) {
	t.Run("float32", testStackKernels[float32])
	t.Run("float64", testStackKernels[float64])
}

func TestDenormalsAreZeroOnlyMeanwhile(t *testing.T) {
	if Current() == Plain {
		t.Skip("plain Go has no such setting")
	}
	shrunk := func() float32 {
		x := Alloc[float32](Lanes[float32]())
		x[0] = 1e-30
		Mix(x, 1e-10, x, 0, x)
		return x[0]
	}
	var meanwhile float32
	WithoutDenormals(func() { meanwhile = shrunk() })
	if after := shrunk(); meanwhile != 0 || after == 0 {
		t.Errorf("1e-40 was %v, and afterwards %v", meanwhile, after)
	}
}
