package analyze

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/train"
)

// loadTable loads a spec whose problem, if it is "-", is the given text.
func loadTable(t testing.TB, spec problem.Spec, text string) *problem.Problem {
	t.Helper()
	p, err := problem.Load(t.Context(), spec, strings.NewReader(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func startLane(t testing.TB, p *problem.Problem, text string) train.Lane {
	t.Helper()
	spec, err := problem.ParseLane(text)
	if err == nil {
		spec, err = p.Fill(spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	return train.NewLane(p, spec)
}

func runOut(t testing.TB, p *problem.Problem, l train.Lane, detail train.Detail) train.Lane {
	train.NewRunner(t.Context(), p, l.Spec, detail).Advance(&l, train.NoLimit, time.Time{})
	return l
}

func within(got, want, share float64) bool { return math.Abs(got-want) <= share*math.Abs(want) }

func TestCurvatureAtAPoint(t *testing.T) {
	root := math.Sqrt(501*501 - 400) // of Rosenbrock's Hessian at its minimum, (802, −400; −400, 200)
	for _, c := range []struct {
		problem string
		at      []float64
		want    Curvature
	}{
		{"ravine", []float64{-4, 1}, Curvature{50, 1}},
		{"rosenbrock", []float64{1, 1}, Curvature{501 + root, 501 - root}},
		// From torch.autograd.functional.hessian.
		{"two-points", []float64{1, -1}, Curvature{0.1353092193279713, 0.014535753003950196}},
		{"two-points", []float64{-2, -2}, Curvature{-0.0007020218290657883, -0.0048799510280247045}},
	} {
		got := CurvatureAt(t.Context(), loadTable(t, problem.Spec{Problem: c.problem}, ""), c.at)
		if !within(got.Steepest, c.want.Steepest, 1e-6) || !within(got.Flattest, c.want.Flattest, 1e-6) {
			t.Errorf("%s at %v: %v, want %v", c.problem, c.at, got, c.want)
		}
		if bowl := c.want.Flattest > 0; bowl == math.IsNaN(got.Condition()) {
			t.Errorf("%s at %v has the condition number %v", c.problem, c.at, got.Condition())
		}
	}
}

// randomTable has 200 rows of correlated columns, and last a column of ones for the bias.
func randomTable(columns int, scale float64) *mat.Dense {
	const rows = 200
	random, x := rand.New(rand.NewPCG(1, 2)), mat.NewDense(rows, columns+1, nil)
	for i := range rows {
		shared := random.NormFloat64() / 3
		for j := range columns {
			x.Set(i, j, scale*(shared+random.NormFloat64()))
		}
		x.Set(i, columns, 1)
	}
	return x
}

// unscaled is the problem of predicting a row's number modulo classes from x, or for 0 a number.
func unscaled(t testing.TB, x *mat.Dense, classes int, spec problem.Spec) *problem.Problem {
	var text strings.Builder
	rows, columns := x.Dims()
	for j := range columns - 1 {
		fmt.Fprint(&text, "c", j, ",")
	}
	text.WriteString("y\n")
	for i := range rows {
		for _, value := range x.RawRowView(i)[:columns-1] {
			fmt.Fprint(&text, value, ",")
		}
		if classes > 0 {
			fmt.Fprint(&text, "class", i%classes, "\n")
		} else {
			fmt.Fprintln(&text, x.At(i, 0)/3+math.Sin(float64(i)))
		}
	}
	spec.Problem, spec.Init, spec.Seed = "-", "zeros", 1
	spec.File.Scale, spec.File.Holdout = dataset.ScaleNone, cmp.Or(spec.File.Holdout, new(0.0))
	return loadTable(t, spec, text.String())
}

// At zero, a linear model's Hessian is XᵀX/N times 1, or ¼ for two classes, or 1/K for K.
func TestSteepestCurvatureOfLinearModels(t *testing.T) {
	for _, scale := range []float64{1, 1000} {
		x := randomTable(60, scale)
		var svd mat.SVD
		svd.Factorize(x, mat.SVDNone)
		top := svd.Values(nil)[0]
		for classes, factor := range map[int]float64{0: 1, 2: 0.25, 5: 0.2} {
			for _, precision := range []int{32, 64} {
				p := unscaled(t, x, classes, problem.Spec{Precision: precision})
				got, want := SteepestCurvature(t.Context(), p, p.Origin, p.Train.Rows), factor*top*top/200
				if !within(got, want, map[int]float64{32: 5e-3, 64: 1e-5}[precision]) {
					t.Errorf("%d classes in float%d at scale %v: %v, want %v", classes, precision, scale, got, want)
				}
			}
		}
	}
}

func TestLanesDivergeJustAboveTheirStableRates(t *testing.T) {
	for _, reduction := range []string{"mean", "sum"} {
		p := unscaled(t, randomTable(3, 1), 0, problem.Spec{Reduction: reduction, Budget: problem.ForEpochs(3000)})
		steepest := SteepestCurvature(t.Context(), p, p.Origin, p.Train.Rows)
		for _, text := range []string{"gd", "gd,l2=1", "momentum,l2=1", "momentum,gamma=0.5", "nesterov", "nesterov,gamma=0.5,l2=1"} {
			spec := startLane(t, p, text+",batch=full").Spec
			stable := StableRate(&p.Setup, spec, steepest)
			for share, diverges := range map[float64]bool{0.99: false, 1.01: true} {
				if l := runOut(t, p, train.NewLane(p, spec.WithRate(share*stable)), train.PerEpoch); l.Diverged != diverges {
					t.Errorf("%s, %s, at %v of %v: diverged is %v", text, reduction, share, stable, l.Diverged)
				}
			}
		}
	}
}
