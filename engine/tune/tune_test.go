package tune_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"descent/engine"
	"descent/engine/internal/fixture"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/engine/tune"
)

// table writes correlated features and a noisy target, and returns the loss of
// the least-squares fit in units of the target's variance.
func table(t testing.TB, seed uint64, rows int, noise, scale float64) (path string, best float64) {
	const features = 8
	rng, x, y := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(rows, features+1, nil), mat.NewVecDense(rows, nil)
	var text strings.Builder
	for i := range rows {
		shared, target := rng.NormFloat64(), noise*rng.NormFloat64()
		for j := range features {
			value := shared + 0.5*rng.NormFloat64()
			x.Set(i, j, value)
			target += float64(j%3-1) * value
			fmt.Fprint(&text, scale*value, ",")
		}
		x.Set(i, features, 1)
		y.SetVec(i, target)
		fmt.Fprintln(&text, target)
	}
	path = filepath.Join(t.TempDir(), "data.csv")
	var weights, miss mat.VecDense
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil || weights.SolveVec(x, y) != nil {
		t.Fatal(err)
	}
	miss.MulVec(x, &weights)
	miss.SubVec(&miss, y)
	return path, mat.Dot(&miss, &miss) / (mat.Dot(y, y) - mat.Sum(y)*mat.Sum(y)/float64(rows)) / 2
}

func start(ctx context.Context, t *testing.T, spec problem.Spec) *tune.Search {
	s, err := tune.Start(ctx, fixture.Load(t, spec))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func search(t *testing.T, spec problem.Spec) tune.State {
	s := start(t.Context(), t, spec)
	<-s.Ended()
	return s.State()
}

func verdict(st tune.State) (text string) {
	for _, f := range st.Ranking() {
		text += fmt.Sprintln(f.Spec, f.Loss, f.Spread, f.Tied)
	}
	return text
}

func TestTheWinnerComesCloseToLeastSquares(t *testing.T) {
	for seed, noise := range []float64{0.05, 1, 3} {
		path, best := table(t, uint64(seed), 1200, noise, 1)
		st := search(t, problem.Spec{Problem: path})
		winner := st.Ranking()[0]
		again := problem.Spec{Problem: path, Lanes: []string{winner.Spec.String()}, Budget: winner.Stop}
		again.File.Holdout = new(0.0)
		p := fixture.Load(t, again)
		lineup, _ := engine.Lineup(p)
		if got := engine.Run(t.Context(), p, lineup, train.AtEnd, nil).Lanes[0].Curve.Last().TrainLoss; got > 1.02*best || winner.Runs != st.Seeds() {
			t.Errorf("%s ends at %v, and least squares at %v", winner.Spec, got, best)
		}
		for arm := range st.Arms {
			if len(st.Row(arm)) != len(st.Row(0)) {
				t.Errorf("arm %d had %d trials, and arm 0 had %d", arm, len(st.Row(arm)), len(st.Row(0)))
			}
		}
	}
}

func TestNeitherCoresNorTestRowsSwayTheVerdict(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	path, _ := table(t, 1, 300, 1, 1)
	var verdicts []string
	var tests []float64
	for cores := 1; cores <= 3; cores++ {
		runtime.GOMAXPROCS(cores)
		spec := problem.Spec{Problem: path}
		spec.File.Test, _ = table(t, uint64(10+cores), 50, float64(cores), float64(cores))
		st := search(t, spec)
		verdicts, tests = append(verdicts, verdict(st)), append(tests, st.Final.Lane().Curve.Last().TestLoss)
	}
	if len(slices.Compact(verdicts)) != 1 || len(slices.Compact(tests)) != 3 {
		t.Errorf("verdicts %v, test losses %v", verdicts, tests)
	}
}

func TestTheGridFollowsTheBestRate(t *testing.T) {
	path, _ := table(t, 1, 300, 1, 1e4)
	spec := problem.Spec{Problem: path, Lanes: []string{"momentum,batch=16,gamma=0.5"}}
	spec.File.NoStandardize = true
	st := search(t, spec)
	winner, row := st.Ranking()[0], st.Row(0)
	if s := winner.Spec; len(st.Arms) != 1 || s.Keys["gamma"] != 0.5 || s.Rate() > 1e-8 || winner.Rung == row[0].Rung {
		t.Errorf("%s, of %d rates from %v", s, len(row), row[0].Spec.Rate())
	}
}

func TestEverythingMayDiverge(t *testing.T) {
	path, _ := table(t, 1, 300, 1, 1)
	if st := search(t, problem.Spec{Problem: path, Lanes: []string{"gd,lr=1000"}}); !st.Done || st.Ranking() != nil || len(st.Trials) != len(st.Arms) {
		t.Errorf("%d trials give %s", len(st.Trials), verdict(st))
	}
}

func TestASearchCutShortHasAVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := start(ctx, t, problem.Spec{Problem: "spiral", Budget: problem.Budget{Clock: problem.Epochs, Amount: 500}})
	for s.State().Ranking() == nil {
		<-s.Changed()
	}
	cancel()
	<-s.Ended()
	if st := s.State(); st.Done || st.Err != nil || st.Final != nil || st.Ranking()[0].Runs != 1 {
		t.Errorf("done %v, %v, %s", st.Done, st.Err, verdict(st))
	}
}

func TestAConstantAddedToASurfaceChangesNothing(t *testing.T) {
	var verdicts []string
	for _, offset := range []string{"", "-3", "+100"} {
		st := search(t, problem.Spec{Problem: "x^2+10*y^2" + offset, Init: "3,1", Budget: problem.ForSteps(30)})
		winner := st.Ranking()[0]
		low, high := st.GoodRates(winner)
		verdicts = append(verdicts, fmt.Sprint(winner.Spec, low, high))
	}
	if len(slices.Compact(verdicts)) != 1 {
		t.Error(verdicts)
	}
}

func TestAnOptimizerWithNoRateToFindGetsOneTrialAnArm(t *testing.T) {
	path, _ := table(t, 1, 100, 1, 1)
	st := search(t, problem.Spec{Problem: path, Lanes: []string{"lbfgs", "prodigy"}, Budget: problem.ForEpochs(10)})
	if len(st.Trials) != len(st.Arms) || st.Arms[0].Spec.Batch != problem.FullBatch || st.Arms[1].Lane != 1 || st.Final == nil {
		t.Errorf("%d trials of %+v", len(st.Trials), st.Arms)
	}
}

func TestAScheduleHelpsANoisyLane(t *testing.T) {
	path, _ := table(t, 1, 300, 1, 1)
	st := search(t, problem.Spec{Problem: path, Lanes: []string{"adam,batch=2,lr=0.2"}, Budget: problem.ForEpochs(10)})
	schedule, winner := st.Additions[0], st.Ranking()[0]
	if schedule.Key != "schedule" || !schedule.Helps || schedule.Runs != st.Seeds() || schedule.Loss > 0.9*winner.Loss {
		t.Errorf("%+v, beside %+v", schedule, winner)
	}
}
