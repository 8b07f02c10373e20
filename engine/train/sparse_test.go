package train

import (
	"slices"
	"testing"
	"time"

	"descent/engine/internal/fixture"
	"descent/engine/kernel"
	"descent/engine/problem"
)

func TestSparseStepsHaveTheDenseRulesValues(t *testing.T) {
	defer kernel.Use(kernel.Current())
	for i, c := range []struct {
		classes int
		model   string
	}{{2, "linear"}, {3, "linear"}, {3, "mlp:3,2"}} {
		levels := kernel.Levels()
		kernel.Use(levels[(i+2)%len(levels)])
		p := fixture.Load(t, problem.Spec{Problem: fixture.SparseFile(t, 400, 6000, 6, c.classes), Model: c.model, Precision: 64, Budget: problem.ForEpochs(2)})
		for _, spec := range lanes(t, p,
			"sgd,lr=0.1,l2=0.01", "sgd,lr=0.5,l2=1", "gd,batch=3,lr=1,l2=1", "gd,batch=150,lr=0.5,l2=0.01,schedule=linear",
			"gd,lr=0.5", "adagrad,batch=1,lr=0.1", "adagrad,batch=70,lr=0.1") {
			sparse, dense := NewLane(p, spec), NewLane(p, spec)
			r := NewRunner(t.Context(), p, spec, PerEpoch)
			if _, isDense := r.learner.(*typedLearner[float64]); isDense {
				t.Fatalf("%s takes dense steps", spec)
			}
			r.Advance(&sparse, NoLimit, time.Time{})
			plain := newTypedLearner(t.Context(), p, p.Backend.(*problem.Typed[float64]), spec)
			newRunner(t.Context(), p, plain, PerEpoch).Advance(&dense, NoLimit, time.Time{})
			want := append(dense.Now.Values.Params(), dense.Epochs[1].TrainLoss)
			for j, got := range append(sparse.Now.Values.Params(), sparse.Epochs[1].TrainLoss) {
				if !near(got, want[j], 1e-8) {
					t.Fatalf("%s, %s: figure %d is %v, want %v", c.model, spec, j, got, want[j])
				}
			}
		}
	}
}

func TestPausingASparseLaneChangesNoBit(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: fixture.SparseFile(t, 400, 6000, 6, 2), Precision: 32, Budget: problem.ForSteps(700)})
	for _, spec := range lanes(t, p, "sgd,lr=0.1,l2=0.01", "adagrad,batch=2,lr=0.1") {
		straight, paused := NewLane(p, spec), NewLane(p, spec)
		NewRunner(t.Context(), p, spec, AtEnd).Advance(&straight, NoLimit, time.Time{})
		for _, step := range []int{7, 100, 333, 700} {
			r := NewRunner(t.Context(), p, spec, PerEpoch)
			r.Advance(&paused, UntilStep(step), time.Time{})
			r.Settle(&paused)
			if got, want := paused.Curve.Last().TrainLoss, p.At(t.Context(), paused.Now.Values.Params()).Measure().TrainLoss; got != want {
				t.Errorf("%s is measured at %v, and its parameters give %v", spec, got, want)
			}
			r.Rewind(&paused, step-3)
			r.Advance(&paused, UntilStep(step), time.Time{})
			paused.Now = &Checkpoint{Position: paused.Now.Position, Values: paused.Now.Values.Floats()} // as after a save
		}
		if !slices.Equal(paused.Now.Values.Params(), straight.Now.Values.Params()) {
			t.Errorf("%s ends elsewhere", spec)
		}
	}
}
