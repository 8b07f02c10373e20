package engine_test

import (
	"slices"
	"testing"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

var (
	someStops    = []problem.Budget{steps(1), epochs(2), epochs(2), epochs(7)}
	stepsAtStops = [][]int{{1, 1, 1}, {2, 128, 16}, {7, 448, 56}}
)

func TestARacePausesExactlyAtItsStopsOnAnyClock(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Budget: epochs(10)})
	for _, clock := range problem.Clocks {
		from := lineup(t, p, "gd", "sgd", "gd,batch=8")
		from.Stops, from.Clock, from.Speed = someStops, clock, engine.FullSpeed
		race := engine.Start(p, from, engine.Options{Watched: true})
		for _, want := range append(stepsAtStops, []int{10, 640, 80}) {
			if got := stepsOf(race.Rest()); !slices.Equal(got, want) {
				t.Errorf("on the clock %s, paused at %v, want %v", clock, got, want)
			}
			race.Send(engine.TogglePause())
		}
		race.Stop()
	}
}

func TestALaneThatCatchesUpRepeatsNoStop(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Budget: steps(30)})
	from := lineup(t, p, "gd")
	from.Stops, from.Speed = []problem.Budget{steps(5), steps(20)}, engine.FullSpeed
	race := engine.Start(p, from, engine.Options{Watched: true})
	defer race.Stop()
	add, err := race.Rest().Add("sgd")
	if err != nil {
		t.Fatal(err)
	}
	race.Send(add)
	race.Send(engine.TogglePause())
	if got := stepsOf(race.Rest()); !slices.Equal(got, []int{20, 20}) {
		t.Errorf("paused at %v", got)
	}
}

func TestRunShowsEachStopAndGoesOn(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Budget: epochs(10)})
	from := lineup(t, p, "gd", "sgd", "gd,batch=8")
	from.Stops = someStops
	var seen [][]int
	end := engine.Run(t.Context(), p, from, train.PerEpoch, func(s engine.Snapshot) {
		if s.Paused && s.Settled && s.Stepped() {
			seen = append(seen, stepsOf(s))
		}
	})
	if !end.Over() || !slices.EqualFunc(seen, stepsAtStops, slices.Equal) {
		t.Errorf("saw %v, and ended at %v", seen, stepsOf(end))
	}
}
