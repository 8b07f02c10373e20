package engine_test

import (
	"math"
	"testing"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
)

func lineup(t testing.TB, p *problem.Problem, lanes ...string) engine.Snapshot {
	t.Helper()
	q := *p
	if lanes != nil {
		q.Spec.Lanes = lanes
	}
	s, err := engine.Lineup(&q)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, p *problem.Problem, detail train.Detail, lanes ...string) []train.Lane {
	t.Helper()
	return engine.Run(t.Context(), p, lineup(t, p, lanes...), detail, nil).Lanes
}

func epochs(n float64) problem.Budget { return problem.Budget{Clock: problem.Epochs, Amount: n} }
func steps(n float64) problem.Budget  { return problem.Budget{Clock: problem.Steps, Amount: n} }

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*max(math.Abs(want), 1e-3)
}
