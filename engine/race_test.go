package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
)

func bits(l train.Lane) string { return fmt.Sprint(l.Now.Step, l.Diverged, l.Now.Values.Floats()) }

func losses(l train.Lane) (all []float64) {
	for _, p := range l.Epochs {
		all = append(all, p.TrainLoss)
	}
	return all
}

// watch starts a race as the dashboard does, but paused and at full speed.
func watch(t *testing.T, p *problem.Problem, lanes ...string) *engine.Race {
	from := lineup(t, p, lanes...)
	from.Paused, from.Speed = true, engine.FullSpeed
	race := engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep})
	t.Cleanup(func() {
		race.Stop()
		for range p.Cores.Size() { // work that was called off must end before a test selects other kernels
			p.Cores.Acquire()
		}
		for range p.Cores.Size() {
			p.Cores.Release()
		}
	})
	return race
}

func restart(t *testing.T, race *engine.Race) *engine.Race {
	again := engine.Start(race.Problem, race.StopAtOnce().Restarted(race.Problem), engine.Options{Watched: true, Detail: train.PerStep})
	t.Cleanup(func() { again.Stop() })
	return again
}

func send(race *engine.Race, times int, commands ...engine.Command) engine.Snapshot {
	for range times {
		for _, c := range commands {
			race.Send(c)
		}
	}
	return race.Rest()
}

func finish(race *engine.Race) engine.Snapshot {
	return send(race, 1, engine.Pause(), engine.TogglePause())
}

func stepsOf(s engine.Snapshot) (all []int) {
	for _, i := range s.Racing() {
		all = append(all, s.Lanes[i].Now.Step)
	}
	return all
}

func TestRandomCommandsChangeNoValue(t *testing.T) {
	spec := table("classes")
	spec.Model, spec.Budget = "mlp:6", epochs(40)
	spec.Lanes = []string{"gd", "sgd,lr=0.05", "nesterov,batch=7,lr=0.02,schedule=cosine", "nadam,batch=16,lr=0.01,l2=0.01", "gd,batch=5,lr=1e9"}
	p := fixture.Load(t, spec)
	want := run(t, p, train.PerEpoch)
	for seed := range uint64(12) {
		rng, race := rand.New(rand.NewPCG(seed, 0)), watch(t, p)
		for range 150 {
			commands := []engine.Command{
				engine.TogglePause(), engine.Step(), engine.Step(), engine.FinishEpoch(), engine.StepBack(), engine.StepBack(),
				engine.Toggle(rng.IntN(7)), engine.NextClock(), engine.ChangeSpeed(rng.IntN(3) - 1),
			}
			if race.Send(commands[rng.IntN(len(commands))]); rng.IntN(4) == 0 {
				race.Flush()
			} else if rng.IntN(60) == 0 {
				race = restart(t, race)
			}
		}
		for i, l := range send(race, 1, engine.Pause(), engine.ChangeSpeed(20)).Lanes {
			if l.On && !l.Exact() {
				t.Errorf("seed %d: lane %d is paused but not measured", seed, i)
			} else if !l.On {
				race.Send(engine.Toggle(i))
			}
		}
		for i, l := range finish(race).Lanes {
			if bits(l) != bits(want[i]) || fmt.Sprint(losses(l)) != fmt.Sprint(losses(want[i])) {
				t.Errorf("seed %d: %s ends at step %d with losses\n%v, want step %d and\n%v", seed, l.Spec, l.Now.Step, losses(l), want[i].Now.Step, losses(want[i]))
			}
		}
	}
}

func TestCoresChangeNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results []string
	for _, cores := range []int{1, 2, 5} {
		runtime.GOMAXPROCS(cores)
		l := run(t, fixture.Gaussian(t, 9000, 120, 30, problem.Spec{Budget: epochs(2)}), train.PerEpoch, "adam,batch=full,lr=0.01")[0]
		results = append(results, bits(l)+fmt.Sprint(losses(l)))
	}
	if len(slices.Compact(results)) != 1 {
		t.Error("the results differ")
	}
}

func TestSteppingAndCatchingUp(t *testing.T) {
	race := watch(t, fixture.Load(t, problem.Spec{}))
	for _, c := range []struct {
		times    int
		commands []engine.Command
		want     []int
	}{
		{2, []engine.Command{engine.Step()}, []int{2, 2, 2}},
		{1, []engine.Command{engine.FinishEpoch()}, []int{3, 64, 8}},
		{1, []engine.Command{engine.FinishEpoch(), engine.Toggle(5)}, []int{4, 128, 16, 16}},
		{5, []engine.Command{engine.StepBack()}, []int{0, 123, 11, 11}},
	} {
		s := send(race, c.times, c.commands...)
		if got := stepsOf(s); !slices.Equal(got, c.want) || s.Lanes[8].Now.Step != 0 {
			t.Fatalf("steps %v, want %v", got, c.want)
		}
	}
}

func TestLanesAreHeldLevelOnTheClock(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Budget: epochs(1e6)})
	from := lineup(t, p)
	from.Clock, from.Speed = problem.Steps, engine.FullSpeed
	race := engine.Start(p, from, engine.Options{Watched: true})
	defer race.Stop()
	for race.Snapshot().Lanes[0].Now.Step < 1000 {
		<-race.Changed()
	}
	if got := stepsOf(send(race, 1, engine.Pause())); got[0] != got[1] || got[0] != got[2] {
		t.Errorf("paused at steps %v", got)
	}
}

func TestEditsAreReplayedAndCopiesPartWays(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Budget: epochs(5)})
	race := watch(t, p, "momentum,batch=8,lr=0.1")
	send(race, 10, engine.Step())
	send(race, 1, engine.Copy(0), engine.ScaleRate(1, 1), engine.ScaleBatch(1, -1))
	before := send(race, 20, engine.Step())
	if s := before.Lanes[1].Current(); s.Rate() != 0.2 || s.Batch != 4 || before.Lanes[1].Now.Rows != 10*8+20*4 {
		t.Fatalf("the copy is %s, after %d rows", s, before.Lanes[1].Now.Rows)
	}
	back := send(race, 25, engine.StepBack())
	if bits(back.Lanes[0]) != bits(back.Lanes[1]) || back.Lanes[1].Curve.Last().Step != 5 || len(back.Lanes[1].Epochs) != 1 {
		t.Error("before the edit, the copy is not its original")
	}
	if again := send(race, 25, engine.Step()); bits(again.Lanes[1]) != bits(before.Lanes[1]) {
		t.Error("going forward again gave other bits")
	}
	if got, want := finish(race).Lanes[0], run(t, p, train.AtEnd, "momentum,batch=8,lr=0.1")[0]; bits(got) != bits(want) {
		t.Error("editing a copy changed its original")
	}
}

func TestADivergedLaneCanBeRescued(t *testing.T) {
	race := watch(t, fixture.Load(t, problem.Spec{Problem: "ravine"}), "gd,lr=0.1", "gd")
	s := finish(race)
	// y grows fourfold a step, so the loss passes 1e9 times the first at step 8.
	if l := s.Lanes[0]; !l.Diverged || l.Now.Step != 8 || !s.Lanes[1].Finished() {
		t.Fatalf("diverged %v at step %d", l.Diverged, l.Now.Step)
	}
	send(race, 3, engine.StepBack())
	race.Send(engine.ScaleRate(0, -2))
	if l := finish(race).Lanes[0]; !l.Finished() || l.Curve.Last().TrainLoss > 0.01 {
		t.Errorf("finished %v with loss %v", l.Finished(), l.Curve.Last().TrainLoss)
	}
}

func TestAnInterruptedRunIsMeasuredWhereItStopped(t *testing.T) {
	p := fixture.Gaussian(t, 5000, 20, 3, problem.Spec{Budget: epochs(1e8)})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := engine.Run(ctx, p, lineup(t, p, "sgd,lr=0.01"), train.PerEpoch, func(s engine.Snapshot) {
		if s.Lanes[0].Now.Step > 0 {
			cancel()
		}
	})
	if l := s.Lanes[0]; s.Over() || l.Now.Step == 0 || l.Results().Last().Step != l.Now.Step {
		t.Errorf("stopped at step %d, measured at %d", l.Now.Step, l.Results().Last().Step)
	}
}

func TestATimeBudgetIsSpent(t *testing.T) {
	for _, l := range run(t, fixture.Load(t, problem.Spec{Budget: problem.Budget{Clock: problem.Time, Amount: 0.01}}), train.AtEnd, "gd", "sgd") {
		if !l.Finished() || l.Now.Seconds < 0.01 {
			t.Errorf("%s stopped after %v s", l.Spec.Name, l.Now.Seconds)
		}
	}
}

func TestLongRacesStayBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	race := watch(t, fixture.Load(t, problem.Spec{Problem: "rosenbrock", Budget: epochs(1.5e6)}), "gd,lr=1e-5")
	end := finish(race).Lanes[0]
	if len(end.Curve) > 1<<15 || len(end.Epochs) > 1<<17 || len(end.Past) > 64 {
		t.Errorf("%d points, %d epochs, %d checkpoints", len(end.Curve), len(end.Epochs), len(end.Past))
	}
	if again := send(race, 1, engine.StepBack(), engine.StepBack(), engine.Step(), engine.Step()).Lanes[0]; bits(again) != bits(end) {
		t.Error("stepping back and forth gave other bits")
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	spec := table("classes")
	spec.Model = "mlp:8"
	for _, p := range []*problem.Problem{fixture.Load(t, spec), fixture.Load(t, table("classes"))} {
		const many = 50_000
		p = p.WithBudget(steps(many))
		if n := testing.AllocsPerRun(1, func() { run(t, p, train.AtEnd, "adam,batch=1,lr=0.001", "nesterov,batch=4,lr=0.001") }); n > many/20 {
			t.Errorf("%v allocations in %d steps", n, many)
		}
	}
}

func TestAnEditToADivergedLaneGoesBackWithIt(t *testing.T) {
	race := watch(t, fixture.Load(t, problem.Spec{Problem: "ravine"}), "gd,lr=0.1")
	finish(race)
	send(race, 1, engine.ScaleRate(0, -2), engine.StepBack(), engine.StepBack())
	if l := finish(race).Lanes[0]; !l.Finished() || len(l.Edits) != 2 || l.Edits[1].Step != 6 {
		t.Errorf("finished %v with edits %v", l.Finished(), l.Edits)
	}
}

func TestASlowEpochHoldsNothingUp(t *testing.T) {
	if testing.Short() {
		t.Skip("long")
	}
	// An epoch of this takes many seconds.
	p := fixture.Gaussian(t, 20_000, 4, 2, problem.Spec{Model: "mlp:500,500", Precision: 64})
	race := watch(t, p, "adadelta,batch=1,lr=0.1")
	race.Send(engine.FinishEpoch())
	race.Send(engine.Step())
	race = restart(t, race)
	if step := race.Rest().Lanes[0].Now.Step; step != 0 {
		t.Errorf("restarted to step %d", step)
	}
	race.Send(engine.FinishEpoch())
	race.Send(engine.ScaleRate(0, 1))
	if l := race.Stop().Lanes[0]; l.Current().Rate() != 0.2 {
		t.Errorf("stopped as %s", l.Current())
	}
}

func TestALongRewindIsDoneInSlices(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "spiral", Budget: steps(3000)})
	const spec = "adam,batch=4,lr=0.01"
	l := run(t, p, train.PerEpoch, spec)[0]
	l.Past = nil // as after a save that had no room for checkpoints
	runner, calls := train.NewRunner(t.Context(), p, l.Spec, train.PerEpoch), 0
	for ; l.Now.Step == 3000; calls++ {
		runner.RewindUntil(&l, 2999, time.Now())
	}
	if want := run(t, p.WithBudget(steps(2999)), train.AtEnd, spec)[0]; calls < 2 || bits(l) != bits(want) {
		t.Errorf("after %d slices it is at step %d, with other values", calls, l.Now.Step)
	}
}

func TestAnEditWaitsOnlyForItsOwnLane(t *testing.T) {
	// The second lane's epoch takes many seconds, and the first ends after two steps.
	p := fixture.Gaussian(t, 20_000, 4, 2, problem.Spec{Model: "mlp:100,100,100,100", Precision: 64})
	race := watch(t, p, "gd,batch=1,lr=0.001,stop=2", "adadelta,batch=1,lr=0.1")
	for _, c := range []engine.Command{engine.FinishEpoch(), engine.FinishEpoch(), engine.StepBack(), engine.ScaleRate(0, 1)} {
		race.Send(c)
	}
	for len(race.Snapshot().Lanes[0].Edits) == 1 {
		<-race.Changed()
	}
	if s := race.StopAtOnce(); s.Lanes[0].Edits[1].Step != 1 || s.Lanes[1].Now.Step >= 2*p.TrainRows-1 {
		t.Errorf("edited at %v, with the other lane at step %d", s.Lanes[0].Edits, s.Lanes[1].Now.Step)
	}
}
