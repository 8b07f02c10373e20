package analyze_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/problem"
)

func optimumOf(t *testing.T, spec problem.Spec, stdin string) (*analyze.Optimum, *problem.Problem) {
	t.Helper()
	p, err := problem.Load(t.Context(), spec, strings.NewReader(stdin), nil)
	if err != nil {
		t.Fatal(err)
	}
	return analyze.FindOptimum(t.Context(), p), p
}

func allRowsOfStdin(precision int) problem.Spec {
	return problem.Spec{Problem: "-", Precision: precision, File: dataset.Options{Holdout: new(0.0)}}
}

func TestOptimaThatAreKnownExactly(t *testing.T) {
	for _, c := range []struct {
		name, text          string
		loss                float64
		attained, separable bool
	}{
		// r² is 0.64, and the target's variance 1.
		{"least squares", "x,y\n1,1.5\n2,3.5\n3,2.5\n4,4.5\n", 0.36 / 2, true, false},
		{"an exact fit", "x,y\n1,1.5\n2,3.5\n3,5.5\n5,9.5\n", 0, true, false},
		{"twin columns", "a,b,y\n1,-2,1.5\n2,-4,3.5\n3,-6,2.5\n4,-8,4.5\n", 0.36 / 2, true, false},
		{"logistic", "x,y\n0,a\n0,a\n0,a\n0,b\n1,a\n1,b\n1,b\n1,b\n", -0.75*math.Log(0.75) - 0.25*math.Log(0.25), true, false},
		{"separable", "x,y\n1,a\n2,a\n4,b\n7,b\n", 0, false, true},
		{"barely separable", "x,y\n-900,a\n2,a\n2.01,b\n700,b\n", 0, false, true},
		{"one class apart", "x,y\n0,a\n0,a\n5,b\n5,c\n", math.Ln2 / 2, false, false},
	} {
		for _, precision := range []int{32, 64} {
			o, _ := optimumOf(t, allRowsOfStdin(precision), c.text)
			if math.Abs(o.Loss-c.loss) > 1e-7 || o.Unfinished || o.Attained != c.attained || o.Separable != c.separable {
				t.Errorf("%s in float%d: %+v, want a loss of %v", c.name, precision, o, c.loss)
			}
		}
	}
}

func TestTheOptimumOfBadlyScaledData(t *testing.T) {
	raw := dataset.Options{Holdout: new(0.0), NoStandardize: true}
	for want, spec := range map[float64]problem.Spec{
		0.4033: {Problem: "testdata/two-temperatures.npz", Seed: problem.DefaultSeed}, // in Celsius, and again in Fahrenheit
		0.5000: {Problem: "testdata/timestamps.npz", File: raw, Precision: 32},
	} {
		if o, _ := optimumOf(t, spec, ""); math.Abs(o.Loss-want) > 5e-5 || !o.Attained || o.Separable {
			t.Errorf("%s: %+v, want a minimum of %v", spec.Problem, o, want)
		}
	}
}

// Each of many categories has its own share of one class, so the lowest loss is their mean entropy.
func TestTheOptimumOfSparseRows(t *testing.T) {
	for _, categories := range []int{60, 1100} { // whitened, and too many for that
		var text strings.Builder
		random, rows, entropy := rand.New(rand.NewPCG(1, 2)), 0.0, 0.0
		for category := range categories {
			counts := []float64{float64(1 + random.IntN(4)), float64(1 + random.IntN(4))}
			for class, count := range counts {
				text.WriteString(strings.Repeat(fmt.Sprintf("%d %d:1\n", class, category+1), int(count)))
				rows, entropy = rows+count, entropy-count*math.Log(count/(counts[0]+counts[1]))
			}
		}
		for _, precision := range []int{32, 64} {
			o, p := optimumOf(t, allRowsOfStdin(precision), text.String())
			there := p.At(t.Context(), o.Params).Score(p.Train).Loss
			if want := entropy / rows; math.Abs(o.Loss-want) > 1e-8 || math.Abs(there-want) > 1e-5 || !o.Attained {
				t.Errorf("%d categories in float%d: %v, and %v at its parameters; want %v", categories, precision, o.Loss, there, want)
			}
		}
	}
}

func TestASearchThatIsCalledOffClaimsNothing(t *testing.T) {
	_, p := optimumOf(t, problem.Spec{Problem: "sigmoid"}, "")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if o := analyze.FindOptimum(ctx, p); o != nil || len(p.Cores) > 0 {
		t.Errorf("got %+v, with %d cores still held", o, len(p.Cores))
	}
}

func TestRoundingIsNotShownAsALowestLoss(t *testing.T) {
	const table = "a,b,y\n0.1,0.7,0.8\n0.3,0.2,0.5\n1.1,0.6,1.7\n0.9,1.3,2.2\n0.4,0.9,1.3\n"
	if o, _ := optimumOf(t, allRowsOfStdin(64), table); o.Loss != 0 || !o.Attained {
		t.Errorf("%+v", o)
	}
}
