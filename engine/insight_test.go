package engine_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func csvProblem(t *testing.T, text string) *problem.Problem {
	path := filepath.Join(t.TempDir(), "data.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return fixture.Load(t, problem.Spec{Problem: path, File: dataset.Options{Holdout: new(0.0)}})
}

// slope is the textbook gradient for one point.
func slope(at []float64, x, y float64) []float64 {
	f := 1 / (1 + math.Exp(-(at[0]*x + at[1])))
	return []float64{(f - y) * f * (1 - f) * x, (f - y) * f * (1 - f)}
}

func TestAnInspectionHasTheTextbooksNumbers(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "two-points", Budget: steps(4)})
	l := run(t, p, train.AtEnd, "nesterov,batch=1")[0]
	in := analyze.Inspect(t.Context(), p, l)
	ahead := floats.AddScaledTo(make([]float64, 2), in.Before.Theta, -0.9, in.Before.State["v"])
	own, other := slope(ahead, 2.5, 0.9), slope(ahead, 0.5, 0.2)
	truth := []float64{(own[0] + other[0]) / 2, (own[1] + other[1]) / 2}
	angle := math.Abs(math.Atan2(own[1], own[0])-math.Atan2(truth[1], truth[0])) * 180 / math.Pi
	for name, ok := range map[string]bool{
		"rows":          slices.Equal(in.Rows, []int32{1}) && in.Epoch == 2,
		"look-ahead":    floats.EqualApprox(in.LookAhead, ahead, 1e-14),
		"gradient":      floats.EqualApprox(in.Gradient, own, 1e-14),
		"true gradient": floats.EqualApprox(in.TrueGradient, truth, 1e-14) && near(in.Angle(), angle, 1e-9),
		"result":        slices.Equal(in.After.Theta, l.Now.Values.Params()) && in.LossAfter == l.Curve.Last().TrainLoss,
		"rows helped":   in.Better == 2 && in.Worse == 0,
		"recent steps":  len(in.Recent) == 5 && in.Recent[3].TrainLoss == in.LossBefore,
	} {
		if !ok {
			t.Errorf("wrong %s in %+v", name, in)
		}
	}
}

func TestAProbedRateReachesTheOptimum(t *testing.T) {
	for _, name := range []string{"regression", "binary", "classes"} {
		p := fixture.Load(t, table(name)).WithBudget(epochs(1000))
		l, best := run(t, p, train.AtEnd, "nesterov,batch=full")[0], analyze.FindOptimum(t.Context(), p)
		if got := l.Curve.Last().TrainLoss; !l.AutoRate || got > 1.02*best.Loss && !best.Separable {
			t.Errorf("%s: %s ends at %v, and the optimum is %v", name, l.Spec, got, best.Loss)
		}
	}
}

func TestAProbedRateSurvivesARareHugeRow(t *testing.T) {
	var text strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&text, "%v,%v,%v\n", math.Sin(float64(i)), 1-min(1, i%7001), math.Sin(float64(i))+math.Cos(float64(3*i)))
	}
	for _, l := range run(t, csvProblem(t, text.String()).WithBudget(epochs(20)), train.PerEpoch, "sgd", "momentum,batch=1", "nesterov") {
		if l.Diverged || l.Curve.Last().TrainLoss > 0.3 {
			t.Errorf("%s ends at %v", l.Spec, l.Curve.Last().TrainLoss)
		}
	}
}

func TestTheWinnerDependsOnTheClock(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Seed: problem.DefaultSeed})
	st := analyze.StandingsOf(run(t, p, train.PerEpoch, "gd", "sgd"))
	if !st.Leads(1, problem.Epochs) || st.Leads(0, problem.Epochs) || !st.Leads(0, problem.Steps) || st.Leads(1, problem.Steps) {
		t.Errorf("%+v", st)
	}
}

func TestLaneSpecs(t *testing.T) {
	for text, want := range map[string]string{
		"sgd":                         "gd,batch=1,schedule=constant",
		"AdamW, lr=1e-3, batch=full":  "adamw,batch=full,lr=0.001,beta1=0.9,beta2=0.999,eps=1e-08,decay=0.01,schedule=constant",
		"gd,name=a=\x1b[2J,stop=5":    `gd,schedule=constant,stop=5,name=a=` + dataset.Printable("\x1b[2J"),
		"adma":                        `unknown optimizer "adma": want sgd, gd,`,
		"gd,batch=0":                  "batch=0 in lane gd: want a whole number from 1, or full",
		"gd,lr=-1":                    "lr=-1 in lane gd: want",
		"gd,lr=NaN":                   "lr=NaN in lane gd: want",
		"gd,gamma=0.5":                `gd has no key "gamma": want batch, lr,`,
		"momentum,gamma=1":            "gamma=1 in lane momentum: want a number from 0 to below 1",
		"rmsprop,lr=1,lr=2":           "lane rmsprop,lr=1,lr=2 gives lr twice",
		"nesterov,schedule=sometimes": "schedule=sometimes in lane nesterov: want constant, cosine or linear",
	} {
		spec, err := problem.ParseLane(text)
		if err != nil && !strings.HasPrefix(err.Error(), want) || err == nil && spec.String() != want {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
