package store_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
)

const releasedSaves = "testdata/version1"

// reached is where the released binary took a lane.
type reached struct {
	Steps     int
	TrainLoss float64  `json:"train_loss"`
	TestLoss  *float64 `json:"test_loss"`
	Params    []float64
}

func checkReached(t *testing.T, when string, race engine.Snapshot, want []reached) {
	t.Helper()
	tolerance := 1e-9
	if race.Spec.Precision == 32 {
		tolerance = 1e-3
	}
	agree := func(got, want float64) bool { return math.Abs(got-want) <= tolerance*max(math.Abs(want), 0.1) }
	for i, w := range want {
		l := &race.Lanes[i]
		got, params := l.Curve.Last(), l.Now.Values.Params()
		params = params[len(params)-len(w.Params):]
		sameLosses := agree(got.TrainLoss, w.TrainLoss) && (w.TestLoss == nil || agree(got.TestLoss, *w.TestLoss))
		if got.Step != w.Steps || !sameLosses || !slices.EqualFunc(params, w.Params, agree) {
			t.Errorf("%s, lane %d is at %+v with %v; want %+v", when, i+1, got, params, w)
		}
	}
}

func TestVersion1GoesOnAsItDidWhenReleased(t *testing.T) {
	var released map[string]struct {
		Budget    problem.Budget
		Back, End []reached
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(releasedSaves, "released.json"))), &released); err != nil {
		t.Fatal(err)
	}
	for name, want := range released {
		t.Run(name, func(t *testing.T) {
			if name == "mnist-pca" && testing.Short() {
				t.Skip("long")
			}
			t.Parallel()
			old := must(store.Read(filepath.Join(releasedSaves, name+".descent")))

			// What the migration decides must last through a save in the present format.
			path := filepath.Join(t.TempDir(), "race")
			must(path, store.Write(path, old))
			p, from, err := engine.Reload(t.Context(), must(store.Read(path)), nil, nil)
			if err != nil {
				t.Fatal(err)
			}

			from.Paused = true
			race := engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep})
			defer race.Stop()
			checkReached(t, "seven steps back", do(race, 7, engine.StepBack()), want.Back)

			if want.Budget.Clock != "" {
				from = must(from.Extended(want.Budget))
				p = p.WithBudget(want.Budget)
			}
			checkReached(t, "at the end", engine.Run(t.Context(), p, from, train.PerEpoch, nil), want.End)
		})
	}
}

// In each case the file's bytes are the same, and the rows that come of them are not.
func TestAFileThatIsNowReadDifferentlyIsNoticed(t *testing.T) {
	for name, misread := range map[string]func(*problem.Spec){
		"dashes":  func(*problem.Spec) {},
		"one-hot": func(s *problem.Spec) { s.File.Scale = "auto" },
		"dated":   func(s *problem.Spec) { s.File.Split = "time" },
		"missing": func(s *problem.Spec) { s.File.Version1 = false },
		"float32": func(s *problem.Spec) { s.File.Drop = []string{"noise"} },
		"mlp":     func(s *problem.Spec) { s.File.Target = "gone" },
	} {
		saved := must(store.Read(filepath.Join(releasedSaves, name+".descent")))
		misread(&saved.Spec)
		_, shown, err := engine.Reload(t.Context(), saved, nil, nil)
		if !errors.Is(err, engine.ErrDataLost) || !strings.Contains(err.Error(), ".csv") || shown.Lanes[0].Now.Step == 0 {
			t.Errorf("%s: %v", name, err)
		}
	}
}
