package engine_test

import (
	"slices"
	"testing"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestEditsCopiesAndStepsHoldOnEverySeed(t *testing.T) {
	play := func(spec problem.Spec) engine.Snapshot {
		spec.Problem, spec.Model, spec.Budget = "spiral", "mlp:4", epochs(3)
		race := watch(t, fixture.Load(t, spec), "momentum,batch=16,lr=0.1")
		send(race, 5, engine.Step())
		send(race, 1, engine.Copy(0), engine.ScaleRate(1, 1), engine.Step(), engine.ScaleBatch(1, -1), engine.FinishEpoch())
		send(race, 3, engine.StepBack())
		return finish(race)
	}
	together := play(problem.Spec{Seed: 4, Seeds: 3})
	for k := range 3 {
		for i, want := range play(problem.Spec{Seed: 4 + uint64(k)}).Lanes {
			if got := *together.Lanes[i].OnSeed(k); bits(got) != bits(want) || !slices.Equal(losses(got), losses(want)) {
				t.Errorf("lane %d on seed %d has losses %v, want %v", i+1, k, losses(got), losses(want))
			}
		}
	}
}

func TestAnEditWhileRunningIsAtOneStepForAllSeeds(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "spiral", Model: "mlp:4", Seeds: 3, Budget: epochs(400)})
	race := watch(t, p, "gd,batch=8,lr=0.01")
	race.Send(engine.TogglePause())
	for edits := 0; edits < 6 && !race.Snapshot().Over(); edits++ {
		<-race.Changed()
		race.Send(engine.ScaleRate(0, 1-2*(edits%2)))
	}
	got := race.Rest().Lanes[0]

	again := lineup(t, p, "gd,batch=8,lr=0.01")
	again.Lanes[0].Edits = got.Edits
	for k, want := range engine.Run(t.Context(), p, again, train.AtEnd, nil).Lanes[0].Seeds() {
		if bits(*got.OnSeed(k)) != bits(*want) {
			t.Errorf("seed %d didn't follow the edits %v", k, got.Edits)
		}
	}
}

func TestSeedsThatDivergedCanBeRescued(t *testing.T) {
	race := watch(t, fixture.Load(t, problem.Spec{Problem: "ravine", Seeds: 3}), "gd,lr=0.1")
	finish(race)
	send(race, 1, engine.ScaleRate(0, -2), engine.StepBack(), engine.StepBack())
	for k, run := range finish(race).Lanes[0].Seeds() {
		if !run.Finished() || len(run.Edits) != 2 || run.Edits[1].Step != 6 {
			t.Errorf("seed %d: finished %v with edits %v", k, run.Finished(), run.Edits)
		}
	}
}
