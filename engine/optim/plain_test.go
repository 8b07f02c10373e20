package optim_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

func spiral(t *testing.T, steps float64) *problem.Problem {
	t.Helper()
	p, err := problem.Load(t.Context(), problem.Spec{Problem: "spiral", Model: "mlp:3", Budget: problem.ForSteps(steps)}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func lineup(t *testing.T, p *problem.Problem, specs ...problem.LaneSpec) engine.Snapshot {
	t.Helper()
	from, err := engine.LineupOf(p, specs...)
	if err != nil {
		t.Fatal(err)
	}
	return from
}

// shaky is momentum that also nudges every parameter, padding and all if it could see that.
var shaky = optim.Optimizer{
	Name: "shaky",
	Keys: []optim.Key{{Name: "shake"}},
	Rule: func(s *optim.State[float64], keys optim.Values) optim.Step[float64] {
		v := s.Vector("v")
		return func(f optim.Objective[float64], rate float64) {
			f.Mix(v, 0.9, 1, s.Theta)
			for i := range s.Theta {
				s.Theta[i] += keys["shake"]*math.Sin(float64(i*s.Step+1)) - rate*v[i]
			}
		}
	},
}

func TestAPlainRuleMatchesItsPaddedTwin(t *testing.T) {
	p, keys := spiral(t, 40), optim.Values{"lr": 0.05, "l2": 0.01}
	from := lineup(t, p, problem.LaneSpec{Optimizer: &shaky, Keys: keys}, problem.LaneSpec{Optimizer: &optim.Momentum, Keys: keys})
	lanes := engine.Run(t.Context(), p, from, train.AtEnd, nil).Lanes
	if got, want := lanes[0].Now.Values.Params(), lanes[1].Now.Values.Params(); !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARuleThatAddsNoiseResumesExactly(t *testing.T) {
	spec := problem.LaneSpec{Optimizer: &shaky, Keys: optim.Values{"lr": 0.05, "shake": 0.01}}
	short, long := spiral(t, 20), spiral(t, 40)
	half := engine.Run(t.Context(), short, lineup(t, short, spec), train.AtEnd, nil)
	saved := half.Lanes[0].Now
	half.Lanes[0].Now = &train.Checkpoint{Position: saved.Position, Values: saved.Values.Floats()}
	half, err := half.Extended(long.Spec.Budget)
	if err != nil {
		t.Fatal(err)
	}
	got := engine.Run(t.Context(), long, half, train.AtEnd, nil).Lanes[0].Now.Values.Params()
	want := engine.Run(t.Context(), long, lineup(t, long, spec), train.AtEnd, nil).Lanes[0].Now.Values.Params()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestZeroValuesWorkOrAreRefused(t *testing.T) {
	p := spiral(t, 200)
	l := engine.Run(t.Context(), p, lineup(t, p, problem.LaneSpec{Optimizer: &optim.Adam}), train.AtEnd, nil).Lanes[0]
	if !l.AutoRate || !(l.Curve.Last().TrainLoss < p.Start.TrainLoss) {
		t.Errorf("%s ends at %v", l.Spec, l.Curve.Last().TrainLoss)
	}
	for _, bad := range []problem.LaneSpec{
		{},
		{Optimizer: &optim.Optimizer{Name: "ruleless"}},
		{Optimizer: &optim.Adam, Batch: -1},
		{Optimizer: &optim.Adam, Keys: optim.Values{"beta1": 1}},
		{Optimizer: &optim.Adam, Keys: optim.Values{"gamma": 0.5}},
	} {
		if _, err := engine.LineupOf(p, bad); err == nil {
			t.Errorf("%#v was accepted", bad)
		}
	}
}
