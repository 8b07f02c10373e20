package train

import (
	"fmt"
	"math"
	"testing"

	"descent/engine/internal/fixture"
	"descent/engine/kernel"
	"descent/engine/optim"
	"descent/engine/problem"
)

func lanes(t testing.TB, p *problem.Problem, texts ...string) (specs []problem.LaneSpec) {
	t.Helper()
	for _, text := range texts {
		spec, err := problem.ParseLane(text)
		if err == nil {
			spec, err = p.Fill(spec)
		}
		if err != nil {
			t.Fatal(err)
		}
		specs = append(specs, spec)
	}
	return specs
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(math.Abs(want), 0.01)
}

// matchesAlone holds each trial of a stack to the same lane run by itself.
func matchesAlone(t *testing.T, p *problem.Problem, specs []problem.LaneSpec, tolerance float64) {
	t.Helper()
	if stackable(p, specs) < min(len(specs), StackWidth(p, specs[0])) || StackWidth(p, specs[0]) == 1 {
		t.Fatalf("%s is not stacked", specs[0])
	}
	watch := Watch{Looks: 2, TrainLoss: true, Folds: 3}
	for i, got := range RunTrials(t.Context(), p, specs, watch) {
		want := RunTrials(t.Context(), p, specs[i:i+1], watch)[0]
		if got.Diverged != want.Diverged || got.End().Step != want.End().Step || len(got.Looks) != len(want.Looks) {
			t.Fatalf("%s: stacked %+v, alone %+v", specs[i], got, want)
		}
		if want.Diverged {
			continue
		}
		figures := func(r TrialResult) []float64 {
			first, end := r.Looks[0], r.End()
			return append([]float64{first.TrainLoss, end.TrainLoss, end.TestLoss, end.TestError, end.Folds[2], end.Passes}, r.Params...)
		}
		for j, figure := range figures(got) {
			if !near(figure, figures(want)[j], tolerance) {
				t.Fatalf("%s, %s: figure %d is %v, and alone %v", p.Spec.Model, specs[i], j, figure, figures(want)[j])
			}
		}
	}
}

func TestStackedTrialsAgreeWithLanesAlone(t *testing.T) {
	defer kernel.Use(kernel.Current())
	for _, level := range kernel.Levels()[1:] {
		kernel.Use(level)
		for _, table := range []string{"regression", "binary", "classes"} {
			for _, spec := range []problem.Spec{{}, {Model: "mlp:5,3"}, {Model: "mlp:6", Activation: "tanh", Reduction: "sum"}} {
				spec.Problem, spec.Budget = "../testdata/"+table+".csv", problem.ForEpochs(4)
				double := fixture.Load(t, spec)
				for _, o := range optim.All {
					if o.Stacks() {
						lane := o.Name + ",batch=7,l2=0.01,schedule=cosine,warmup=3,lr="
						matchesAlone(t, double, lanes(t, double, lane+"0.001", lane+"0.003", lane+"0.01"), 1e-7)
					}
				}
				spec.Precision = 32
				single := fixture.Load(t, spec)
				var texts []string
				for i := range 19 {
					texts = append(texts, fmt.Sprint("momentum,batch=full,lr=0.002,gamma=", float64(i)/20))
				}
				matchesAlone(t, single, lanes(t, single, texts...), 1e-3)
			}
		}
	}
}

func TestADivergedTrialSpoilsNoNeighbour(t *testing.T) {
	if kernel.Current() == kernel.Plain {
		t.Skip("plain Go stacks nothing")
	}
	p := fixture.Load(t, problem.Spec{Problem: "../testdata/regression.csv", Budget: problem.ForEpochs(40)})
	specs := lanes(t, p, "sgd,lr=1e200", "sgd,lr=0.01", "sgd,lr=3", "sgd,lr=1e-320", "sgd,lr=0.02")
	matchesAlone(t, p, specs, 1e-9)
	for i, result := range RunTrials(t.Context(), p, specs, Watch{}) {
		if want := i == 0 || i == 2; result.Diverged != want {
			t.Errorf("%s: diverged is %v", specs[i], result.Diverged)
		}
	}
}

func TestOnlyLikeTrialsShareAStack(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "../testdata/binary.csv"})
	for _, other := range []string{"adam,batch=4", "adam,l2=0.1", "adamw", "adam,schedule=linear", "adam,stop=5", "adam,warmup=5", "adam,clip=1"} {
		if n := stackable(p, lanes(t, p, "adam,lr=0.1", other+",lr=0.1")); n != 1 {
			t.Errorf("%s shares a stack with adam", other)
		}
	}
}
