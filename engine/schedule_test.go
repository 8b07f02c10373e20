package engine_test

import (
	"testing"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestAScheduleEndsAtTheStop(t *testing.T) {
	const lane = "gd,lr=0.1,schedule=linear,stop=4"
	// On the ravine, a step multiplies x by 1 − η.
	for _, budget := range []problem.Budget{steps(100), epochs(100), steps(4)} {
		p := fixture.Load(t, problem.Spec{Problem: "ravine", Init: "1,0", Budget: budget})
		if got, want := run(t, p, train.AtEnd, lane)[0].Now.Values.Params()[0], 0.9*0.925*0.95*0.975; !near(got, want, 1e-12) {
			t.Errorf("%v: x is %v, want %v", budget, got, want)
		}
	}

	p := fixture.Load(t, problem.Spec{Problem: "ravine", Init: "1,0", Budget: steps(100)})
	old := lineup(t, p, lane)
	old.Lanes[0].Edits[0].PastStop = true
	got := engine.Run(t.Context(), p, old, train.AtEnd, nil).Lanes[0].Now.Values.Params()[0]
	if want := 0.9 * 0.901 * 0.902 * 0.903; !near(got, want, 1e-12) {
		t.Errorf("as in version 1, x is %v, want %v", got, want)
	}
}
