package engine_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"testing"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/internal/fixture"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
)

func readJSON(t *testing.T, path string, into any) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func atEveryLevel(t *testing.T, test func(t *testing.T)) {
	defer kernel.Use(kernel.Current())
	for _, level := range kernel.Levels() {
		kernel.Use(level)
		t.Run(level.String(), test)
	}
}

func specOf(t *testing.T, args []string) problem.Spec {
	s := problem.Spec{Problem: args[0], Budget: epochs(0)}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.StringVar(&s.File.Target, "target", "", "")
	flags.StringVar((*string)(&s.File.Task), "task", "", "")
	flags.StringVar(&s.Reduction, "reduction", "", "")
	flags.StringVar(&s.Init, "init", "", "")
	flags.StringVar(&s.Model, "model", "", "")
	flags.StringVar(&s.Activation, "activation", "", "")
	flags.BoolVar(&s.NoShuffle, "no-shuffle", false, "")
	flags.IntVar(&s.Precision, "precision", 0, "")
	flags.Float64Var(&s.Budget.Amount, "epochs", 0, "")
	flags.Func("holdout", "", func(string) error { s.File.Holdout = new(0.0); return nil })
	flags.Func("lane", "", func(lane string) error { s.Lanes = append(s.Lanes, lane); return nil })
	if err := flags.Parse(args[1:]); err != nil {
		t.Fatal(err)
	}
	return s
}

type referenceCase struct {
	Name  string
	Args  []string
	Lanes []struct {
		StepsPerEpoch int       `json:"steps_per_epoch"`
		TrainLoss     []float64 `json:"train_loss"`
		Params        []float64
	}
}

func TestLanesMatchPyTorch(t *testing.T) { matchReference(t, "cases.json", 1e-9, 1e-3) }

// Prodigy's first steps are near the rounding of float32, so it strays further there.
func TestNewerRulesMatchOptaxAndTheirEquations(t *testing.T) {
	matchReference(t, "rules.json", 1e-8, 1e-2)
}

func matchReference(t *testing.T, file string, doubleTolerance, singleTolerance float64) {
	t.Chdir("testdata")
	var cases []referenceCase
	readJSON(t, file, &cases)
	atEveryLevel(t, func(t *testing.T) {
		for _, c := range cases {
			for precision, tolerance := range map[int]float64{64: doubleTolerance, 32: singleTolerance} {
				spec := specOf(t, c.Args)
				spec.Precision = precision
				for i, l := range run(t, fixture.Load(t, spec), train.PerEpoch) {
					want, name := c.Lanes[i], fmt.Sprintf("%s, float%d, %s", c.Name, precision, spec.Lanes[i])
					if l.StepsPerEpoch() != want.StepsPerEpoch || len(l.Epochs) != len(want.TrainLoss) {
						t.Fatalf("%s: %d epochs of %d steps", name, len(l.Epochs)-1, l.StepsPerEpoch())
					}
					for epoch, loss := range want.TrainLoss {
						if got := l.Epochs[epoch].TrainLoss; !near(got, loss, tolerance) {
							t.Errorf("%s: loss %v at epoch %d, want %v", name, got, epoch, loss)
						}
					}
					for j, got := range l.Now.Values.Params() {
						if precision == 64 && !near(got, want.Params[j], tolerance) {
							t.Errorf("%s: parameter %d is %v, want %v", name, j, got, want.Params[j])
						}
					}
				}
			}
		}
	})
}

func TestMNISTPCAMatchesNumPy(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	var reference map[string][]struct {
		Epoch     int
		TrainLoss float64 `json:"train_loss"`
		TestLoss  float64 `json:"test_loss"`
		TestError float64 `json:"test_error"`
	}
	readJSON(t, "testdata/mnist-pca.json", &reference)
	p := fixture.Load(t, problem.Spec{Problem: "mnist-pca", Init: "zeros", NoShuffle: true})
	atEveryLevel(t, func(t *testing.T) {
		for batch, points := range reference {
			last := points[len(points)-1].Epoch
			if kernel.Current() == kernel.Plain {
				last = 5 // it is twenty times slower
			}
			l := run(t, p.WithBudget(epochs(float64(last))), train.PerEpoch, "gd,lr=1e-4,l2=0.01,batch="+batch)[0]
			for _, want := range points {
				if want.Epoch > last {
					break
				}
				if got := l.Epochs[want.Epoch]; !near(got.TrainLoss, want.TrainLoss, 1e-3) || !near(got.TestLoss, want.TestLoss, 1e-3) ||
					math.Abs(got.TestError-want.TestError) > 0.001 {
					t.Errorf("batch %s: %+v, want %+v", batch, got, want)
				}
			}
		}
	})
}

func TestStepsPerEpochAreOneNAndNOverB(t *testing.T) {
	for i, l := range run(t, fixture.Load(t, problem.Spec{Budget: epochs(3)}), train.PerEpoch, "gd", "sgd", "gd,batch=10") {
		if want := []int{1, 64, 7}[i]; l.StepsPerEpoch() != want || l.Now.Step != 3*want {
			t.Errorf("%s took %d steps, at %d an epoch", l.Spec.Name, l.Now.Step, l.StepsPerEpoch())
		}
	}
}

func TestOnlyStochasticStepsRaiseTheLoss(t *testing.T) {
	lanes := run(t, fixture.Load(t, problem.Spec{Budget: epochs(100)}), train.PerStep, "gd,lr=0.5", "sgd,lr=0.5")
	if rises, of := lanes[0].Rises(); rises != 0 || of != 100 {
		t.Errorf("%d of %d full steps raised the loss", rises, of)
	}
	if rises, of := lanes[1].Rises(); rises < 1000 || of != 6400 {
		t.Errorf("%d of %d stochastic steps raised the loss", rises, of)
	}
}

func TestSixtyStochasticSteps(t *testing.T) {
	lanes := run(t, fixture.Load(t, problem.Spec{Problem: "two-points", Budget: steps(60)}), train.AtEnd, "sgd", "momentum,batch=1", "nesterov,batch=1")
	for i, want := range []float64{0.2060, 0.00539, 0.00236} {
		if got := lanes[i].Curve.Last().TrainLoss; !near(got, want, 2.5e-3) {
			t.Errorf("%s: loss %v, want %v", lanes[i].Spec.Name, got, want)
		}
	}
}

func TestNoBuiltinLaneDiverges(t *testing.T) {
	for _, b := range problem.Builtins {
		spec := problem.Spec{Problem: b.Name, Seed: problem.DefaultSeed}
		if b.Name == "mnist" || b.Name == "mnist-pca" {
			if spec.Budget = epochs(3); testing.Short() || kernel.Current() == kernel.Plain {
				continue
			}
		}
		p := fixture.Load(t, spec)
		from := lineup(t, p)
		for i := range from.Lanes {
			from.Lanes[i].On = true
		}
		for _, l := range engine.Run(t.Context(), p, from, train.PerEpoch, nil).Lanes {
			if l.Diverged || l.Curve.Last().TrainLoss >= l.Curve[0].TrainLoss {
				t.Errorf("%s, %s: the loss went from %v to %v", b.Name, l.Spec, l.Curve[0].TrainLoss, l.Curve.Last().TrainLoss)
			}
		}
	}
}

// table is a reference file, with every row trained on.
func table(name string) problem.Spec {
	return problem.Spec{Problem: "testdata/" + name + ".csv", File: dataset.Options{Holdout: new(0.0)}}
}
