package engine_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine"
	"descent/engine/formula"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestAFormulaGetsAStartAndItsMinima(t *testing.T) {
	none := math.NaN()
	for text, want := range map[string]struct {
		floor  float64
		minima [][2]float64
	}{
		"x^2 + 10*y^2":                       {0, [][2]float64{{0, 0}}},
		"(x - 100)^2 + (y + 30)^2 - 7":       {-7, [][2]float64{{100, -30}}},
		"(1 - x)^2 + 100*(y - x^2)^2":        {0, [][2]float64{{1, 1}}},
		"abs(x - 1) + abs(y)":                {0, [][2]float64{{1, 0}}},
		"-exp(-x^2 - y^2)":                   {-1, [][2]float64{{0, 0}}},
		"x^4 - 2*x^2":                        {-1, [][2]float64{{-1, 0}, {1, 0}}},
		"x*log(x)":                           {-1 / math.E, [][2]float64{{1 / math.E, 0}}},
		"x - log(x - 50)":                    {51, [][2]float64{{51, 0}}},
		"x^3 - 3*x":                          {none, [][2]float64{{1, 0}}},
		"-x*y":                               {none, nil},
		"exp(x)":                             {none, nil},
		"tanh(x)":                            {none, nil},
		"1/x":                                {none, nil},
		"log(x^2 + y^2)":                     {none, nil},
		"sqrt(1 - x^2 - y^2)":                {none, nil},
		"(x^2 + y - 11)^2 + (x + y^2 - 7)^2": {0, [][2]float64{{3, 2}}},
	} {
		p := fixture.Load(t, problem.Spec{Problem: text})
		if math.IsNaN(p.Floor) != math.IsNaN(want.floor) || math.Abs(p.Floor-want.floor) > 1e-9 || want.minima == nil && p.Minima != nil {
			t.Errorf("%s: the floor is %v, and the minima %v", text, p.Floor, p.Minima)
		}
		for _, at := range want.minima {
			if !slices.ContainsFunc(p.Minima, func(m [2]float64) bool { return floats.Distance(m[:], at[:], 2) < 1e-4 }) {
				t.Errorf("%s: %v is not among %v", text, at, p.Minima)
			}
		}
		if l := run(t, p.WithBudget(steps(1)), train.PerStep, "gd,lr=1e-4")[0]; !(l.Curve.Last().TrainLoss < p.Start.TrainLoss) {
			t.Errorf("%s: there is no way down from %v", text, p.Origin)
		}
	}
}

func TestALaneOnAFormulaCanEndInThreeWays(t *testing.T) {
	for _, c := range []struct{ formula, start, lane, want string }{
		{"x^2 - 1e12", "1", "gd,lr=0.1", ""},
		{"x^2 - 2e6*x", "0", "gd,lr=0.1", ""}, // it falls from 0 to −1e12
		{"x", "0", "gd,lr=0.1", ""},
		{"x^2 - 5", "1", "gd,lr=2", "diverged"},
		{"f=-x^2", "1", "gd,lr=0.5", "unbounded"},
		{"sqrt(x)", "1", "gd,lr=0.3", "undefined"},
		{"sqrt(x)", "1", "nesterov,lr=0.1", "undefined"},
	} {
		l, got := run(t, fixture.Load(t, problem.Spec{Problem: c.formula, Init: c.start}), train.PerEpoch, c.lane)[0], ""
		if l.Diverged {
			got = l.Fate().Word
		}
		if got != c.want {
			t.Errorf("%s on %s: got %q, want %q", c.lane, c.formula, got, c.want)
		}
	}
}

func TestANameOrAFileComesBeforeAFormula(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("x", []byte("a,b\n1,2.5\n2,3.5\n3,5.5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{"x": "", "f=x": "x", "f(x, y) = x/y": "x/y", "x/y": "x/y"} {
		if p := fixture.Load(t, problem.Spec{Problem: text}); p.Formula != want {
			t.Errorf("%s is the formula %q, want %q", text, p.Formula, want)
		}
	}
	for text, meantAsFormula := range map[string]bool{
		"2x": true, "x + z": true, "sin(x": true, "x^2 +": true, "f=data.csv": true, "x - w": true,
		"data.csv": false, "sales (1).csv": false, "data/x/train": false, "rosenbrok": false, "./x+y": false, "x-ray.npz": false,
	} {
		_, err := problem.Load(t.Context(), problem.Spec{Problem: text}, nil, nil)
		if _, isMistake := errors.AsType[*formula.Mistake](err); err == nil || isMistake != meantAsFormula {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestMomentumEscapesTheTrap(t *testing.T) {
	lanes := run(t, fixture.Load(t, problem.Spec{Problem: "trap"}), train.AtEnd, "gd", "momentum", "nesterov")
	for i, want := range []float64{-1, 1, 1} {
		if x := lanes[i].Now.Values.Params()[0]; !near(x, want, 1e-2) {
			t.Errorf("%s ends at x = %v, want %v", lanes[i].Spec.Name, x, want)
		}
	}
}

func TestOnAFormulaStepsExtendABudgetOfEpochs(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "x^2"})
	race := engine.Snapshot{Setup: &p.Setup}
	longer, err := race.Extended(problem.Budget{Clock: problem.Steps, Amount: 300})
	if err != nil || longer.Spec.Budget != problem.ForEpochs(300) {
		t.Errorf("%v, %v", longer.Spec.Budget, err)
	}
}
