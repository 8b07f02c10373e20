package engine_test

import (
	"math"
	"testing"

	"descent/engine"
)

func load(t testing.TB, spec engine.Spec) *engine.Problem {
	t.Helper()
	p, err := engine.Load(t.Context(), spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func lineup(t testing.TB, p *engine.Problem, lanes ...string) engine.Snapshot {
	t.Helper()
	q := *p
	if lanes != nil {
		q.Spec.Lanes = lanes
	}
	s, err := q.Lineup()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, p *engine.Problem, detail engine.Detail, lanes ...string) []engine.Lane {
	t.Helper()
	return p.Run(t.Context(), lineup(t, p, lanes...), detail, nil).Lanes
}

func epochs(n float64) engine.Budget { return engine.Budget{Clock: engine.Epochs, Amount: n} }
func steps(n float64) engine.Budget  { return engine.Budget{Clock: engine.Steps, Amount: n} }

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(math.Abs(want), 1e-3)
}
