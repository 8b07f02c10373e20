package engine_test

import (
	"testing"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/internal/fixture"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestOnMNISTFullBatchNeedsTheMostEpochsAndStochasticTheMostSteps(t *testing.T) {
	if testing.Short() || kernel.Current() == kernel.Plain {
		t.Skip("too slow")
	}
	p := fixture.Load(t, problem.Spec{Problem: "mnist-pca", Seed: problem.DefaultSeed, Budget: epochs(30)})
	lanes := engine.Run(t.Context(), p, lineup(t, p), train.PerEpoch, nil).Lanes
	for i, share := range []float64{1, 1.0 / 41_000, 500.0 / 41_000} {
		if l := lanes[i]; !near(l.Spec.L2()/share, 0.01, 1e-12) || l.Curve.Last().TrainLoss > 0.275 {
			t.Errorf("%s ends at %v", l.Spec, l.Curve.Last().TrainLoss)
		}
	}
	// An epoch costs the two batched lanes about the same, so fewer epochs is less time.
	reached := analyze.StandingsOf(lanes).Reached
	full, stochastic, mini := reached[0], reached[1], reached[2]
	if len(reached) != 3 || full.Epoch < 3*max(mini.Epoch, stochastic.Epoch) || stochastic.Step < 100*mini.Step || mini.Step < full.Step {
		t.Errorf("%+v", reached)
	}
}
