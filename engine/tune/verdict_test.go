package tune

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
)

// madeUp is a search whose arms have the given batch sizes, and these losses from rung 0 up.
func madeUp(batches []int, rows ...[]float64) State {
	st := State{Setup: &problem.Setup{TrainRows: 1000}, ValidationRows: 200, Unlearnt: 2}
	for arm, losses := range rows {
		spec := problem.LaneSpec{Optimizer: &optim.GD, Batch: batches[arm]}
		st.Arms = append(st.Arms, Arm{Spec: spec})
		for rung, loss := range losses {
			st.Trials = append(st.Trials, Trial{
				Arm: arm, Rung: rung, Spec: spec.WithRate(analyze.Rung(rung)), Done: true,
				Diverged: math.IsInf(loss, 1), Loss: loss, steady: loss,
			})
		}
	}
	return st
}

func TestTheRateComesFromInsideItsRange(t *testing.T) {
	diverged := math.Inf(1)
	for want, losses := range map[int][]float64{
		3: {1.5, 1.0004, 1.0003, 1.0002, 1.0001, 1, diverged},
		2: {1.5, 1.2, 1.005, 1, diverged},
		1: {1.5, 1, diverged},
	} {
		st := madeUp([]int{4}, losses)
		if winner := st.Ranking()[0]; winner.Rung != want || st.OnTheEdge(winner) != (want == 1) {
			t.Errorf("%v gives rung %d, want %d", losses, winner.Rung, want)
		}
	}
}

func TestErraticSeedsDoNotTie(t *testing.T) {
	st := madeUp([]int{4, 16, 64}, []float64{1}, []float64{1}, []float64{1})
	for arm, losses := range [][]float64{{1, 1.01, 0.99, 1, 1}, {1.01, 1, 0.99, 1.01, 1.005}, {0.7, 1.6, 0.8, 1.2, 0.75}} {
		for _, loss := range losses {
			rerun := st.Trials[arm]
			rerun.Loss = loss
			st.Reruns = append(st.Reruns, rerun)
		}
	}
	ranking := st.Ranking()
	if !ranking[1].Tied || ranking[2].Arm != 2 || ranking[2].Tied || !ranking[2].Erratic {
		t.Errorf("%+v", ranking)
	}
	if largest := st.LargestBatch(ranking); largest.Spec.Batch != 16 {
		t.Errorf("the largest batch is %d", largest.Spec.Batch)
	}
}

func TestWhereToStop(t *testing.T) {
	for want, losses := range map[int][]float64{
		2: {3, 2, 1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2},        // it overfits
		5: {3, 2, 1, 1.001, 1, 1.001, 1, 0.99, 1.005, 1.005}, // it levels off at the third look
		3: {4, 3, 2, 1},
		1: {1.0003, 1.0002, 1.0001, 1}, // it is lowest at the end, but by nothing that matters
	} {
		if got, _ := whereToStop(losses, floats.MinIdx(losses)); got != want {
			t.Errorf("%v stops at %d, want %d", losses, got, want)
		}
	}
}

func TestATieGoesToABatchThatLeavesNoStub(t *testing.T) {
	st := madeUp([]int{499, 250}, []float64{1}, []float64{1.001}) // of 1,000 rows
	if winner := st.Ranking()[0]; winner.Spec.Batch != 250 {
		t.Errorf("%s wins", winner.Spec)
	}
}
