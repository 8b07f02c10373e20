package problem_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"descent/engine/dataset"
	"descent/engine/problem"
)

func TestGuessingIsScoredOnTheTestRows(t *testing.T) {
	for name, c := range map[dataset.Task]struct {
		train, test string
		want        problem.Guess
	}{
		// a is the commonest class in training, though not among the test rows.
		"classification": {"1,a\n3,a\n2,a\n5,b\n", "1,a\n2,b\n4,b\n", problem.Guess{Loss: -(math.Log(0.75) + 2*math.Log(0.25)) / 3, Error: 2.0 / 3}},
		// The training mean is 3.5 and the variance 4, and the test rows miss it by 1 and 7.
		"regression": {"1,1.5\n3,5.5\n2,1.5\n5,5.5\n", "1,4.5\n2,10.5\n", problem.Guess{Loss: 25.0 / 4 / 2, Error: 5}},
	} {
		write := func(rows string) string {
			path := filepath.Join(t.TempDir(), "data.csv")
			if err := os.WriteFile(path, []byte("x,y\n"+rows), 0o600); err != nil {
				t.Fatal(err)
			}
			return path
		}
		p, err := problem.Load(t.Context(), problem.Spec{Problem: write(c.train), File: dataset.Options{Test: write(c.test), Task: name}}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(p.Guess.Loss-c.want.Loss) > 1e-12 || math.Abs(p.Guess.Error-c.want.Error) > 1e-12 {
			t.Errorf("%s: %+v, want %+v", name, p.Guess, c.want)
		}
	}
}
