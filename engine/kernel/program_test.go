package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

func TestProgramsMatchTheirPlainForm(t *testing.T) {
	t.Run("float32", testPrograms[float32])
	t.Run("float64", testPrograms[float64])
}

// Each operation goes through scratch room, on values that include ties, zeros and NaN.
func testPrograms[T Float](t *testing.T) {
	defer Use(Current())
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, special ...float64) []T {
		values := Alloc[T](n)
		for i := range values {
			values[i] = T(random.NormFloat64())
			if len(special) > 0 && random.IntN(3) == 0 {
				values[i] = T(special[random.IntN(len(special))])
			}
		}
		return values
	}
	for op := range OpCall + 1 {
		for _, lines := range []int{1, 13, 16, 37} {
			n, special := lines*Lanes[T](), []float64{0, 1, math.NaN(), math.Inf(-1)}
			x, y, z := draw(n, special...), draw(n, special...), draw(n, special...)
			a, b := draw(Lanes[T]()), draw(Lanes[T]())
			if op == OpSum {
				for i := range y {
					y[i] = choose[T](math.Abs(float64(x[i])) < 1, 1, 0)
				}
			}
			var want []T
			for _, l := range Levels() {
				Use(l)
				scratch, out, total := NewScratch[T](), Alloc[T](n), slices.Clone(a)
				var p Program[T]
				p.Append(Instruction[T]{
					Op: op, Dst: scratch, X: NewOperand(x), Y: NewOperand(y), Z: NewOperand(z), A: total, B: b, Func: math.Hypot,
				})
				p.Append(Instruction[T]{Op: OpAffine, Dst: NewOperand(out), X: scratch, A: b, B: a})
				p.Run(n)
				got := slices.Concat(out, total)
				if l == Plain {
					want = got
				}
				for i := range got {
					g, w := float64(got[i]), float64(want[i])
					if !scalar.Same(g, w) && !scalar.EqualWithinAbsOrRel(g, w, 1e-5, 1e-5) {
						t.Fatalf("operation %d on %d lines, %v: element %d is %v, want %v", op, lines, l, i, g, w)
					}
				}
			}
		}
	}
}
