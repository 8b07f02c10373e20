package store_test

import (
	"fmt"
	"os"
	"testing"

	"descent/engine"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
)

func TestASaveCarriesItsRuleFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(source string) {
		if err := os.WriteFile("my.rule", []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(optim.Prodigy.File.Source)
	p := must(problem.Load(t.Context(), problem.Spec{
		Problem: "spiral", Model: "mlp:3", Budget: problem.Budget{Clock: problem.Epochs, Amount: 9},
		Lanes: []string{"my.rule,batch=50,beta1=0.8", "schedulefree,batch=70,lr=0.1"},
	}, nil, nil))
	from := must(engine.Lineup(p))
	from.Paused, from.Speed = true, engine.FullSpeed
	race := engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep})
	defer race.Stop()
	// A second lane of the same name gets the file as it is by then.
	write("theta = theta - lr*g/norm(g) + 1e-3")
	do(race, 1, must(race.Rest().Add("my.rule,lr=0.01")))
	do(race, 4, engine.Step())
	do(race, 1, engine.ScaleRate(0, 1))
	if err := store.Write("race", do(race, 4, engine.Step())); err != nil {
		t.Fatal(err)
	}
	finish := func(race *engine.Race) (ends string) {
		do(race, 8, engine.StepBack())
		for _, l := range do(race, 1, engine.TogglePause()).Lanes {
			ends += fmt.Sprintln(l.Spec, l.Finished(), l.Now.Values.Floats())
		}
		return ends
	}
	want := finish(race)
	for _, change := range []func(){func() { write("no rule") }, func() { os.Remove("my.rule") }} {
		change()
		if got := finish(resume(t, "race")); got != want {
			t.Errorf("resumed to\n%s, want\n%s", got, want)
		}
	}
}
