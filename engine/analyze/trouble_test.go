package analyze

import (
	"math"
	"slices"
	"testing"
	"time"

	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/train"
)

func diagnosed(t *testing.T, p *problem.Problem, l train.Lane, detail train.Detail) (*Inspection, Trouble) {
	t.Helper()
	l = runOut(t, p, l, detail)
	if !l.Diverged {
		t.Fatal(l.Spec, "didn't diverge")
	}
	return Diagnose(t.Context(), p, l)
}

func TestTroubleBeginsWhereTheLossTurnsUp(t *testing.T) {
	// At this rate the ravine's x shrinks by 0.959 a step, and its y grows by 1.05.
	p := loadTable(t, problem.Spec{Problem: "ravine", Init: "-4,0.01", Budget: problem.ForEpochs(2000)}, "")
	loss := func(step int) float64 {
		return 8*math.Pow(0.959, float64(2*step)) + 0.0025*math.Pow(1.05, float64(2*step))
	}
	turn := 1
	for loss(turn) < loss(turn-1) {
		turn++
	}
	in, trouble := diagnosed(t, p, startLane(t, p, "gd,lr=0.041"), train.PerStep)
	if in.Step != turn || trouble.Outlier != nil || !within(trouble.Stable, 0.04, 1e-6) {
		t.Errorf("step %d, want %d: %+v", in.Step, turn, trouble)
	}
}

func TestTroubleBeginsNoSoonerThanTheEditThatCausedIt(t *testing.T) {
	p := loadTable(t, problem.Spec{Problem: "ravine", Budget: problem.ForEpochs(2000)}, "")
	l := startLane(t, p, "gd,lr=0.039")
	train.NewRunner(t.Context(), p, l.Spec, train.PerStep).Advance(&l, train.UntilStep(20), time.Time{})
	l.Edit(func(e *train.Edit) { e.Factor = 2 })
	if in, _ := diagnosed(t, p, l, train.PerStep); in.Step != 21 || in.Spec.Rate() != 0.078 {
		t.Errorf("step %d at the rate %v", in.Step, in.Spec.Rate())
	}
}

func TestAFarRowIsBlamedOnlyIfTheRateSuitsTheOthers(t *testing.T) {
	const row, column = 137, 2
	x := randomTable(4, 1)
	x.Set(row, column, -999)
	spec := problem.Spec{Budget: problem.ForEpochs(100), File: dataset.Options{Holdout: new(0.05), NA: []string{"none"}}}
	p := unscaled(t, x, 0, spec)
	for _, detail := range []train.Detail{train.PerStep, train.PerEpoch} {
		for _, lane := range []string{"sgd,lr=0.01", "momentum,batch=8,lr=0.01", "gd,lr=0.1"} {
			in, trouble := diagnosed(t, p, startLane(t, p, lane), detail)
			found := trouble.Outlier
			if found == nil || p.FileRows[found.Row] != row || found.Column != column || found.Value != -999 || !slices.Contains(in.Rows, found.Row) {
				t.Errorf("%s, at step %d: %+v", lane, in.Step, trouble)
			}
		}
		for _, lane := range []string{"sgd,lr=3", "gd,lr=3"} {
			if _, trouble := diagnosed(t, p, startLane(t, p, lane), detail); trouble.Outlier != nil {
				t.Errorf("%s: %+v", lane, trouble)
			}
		}
	}
}

func TestTraceEndsWhereTheRaceDoes(t *testing.T) {
	p := loadTable(t, problem.Spec{Problem: "sigmoid", Seed: 1, Budget: problem.ForEpochs(30)}, "")
	lanes := []train.Lane{startLane(t, p, "gd"), startLane(t, p, "nesterov,batch=1,schedule=cosine")}
	for i, got := range Trace(t.Context(), p, lanes, time.Now().Add(time.Minute)) {
		want := runOut(t, p, lanes[i], train.PerStep)
		if !got.Finished() || got.Curve.Last().At != want.Curve.Last().At || got.Curve[30].At != want.Curve[30].At {
			t.Errorf("%s ends at %+v, want %+v", got.Spec, got.Curve.Last(), want.Curve.Last())
		}
	}
}
