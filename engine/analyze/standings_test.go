package analyze_test

import (
	"math"
	"testing"

	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

const madeUpEpochs = 100

// madeUp is a finished lane of one step an epoch, whose training and test loss are given.
func madeUp(setup problem.Setup, secondsPerEpoch float64, loss func(epoch float64) float64) train.Lane {
	setup.Spec.Budget = problem.ForEpochs(madeUpEpochs)
	var curve history.Series
	for step := range madeUpEpochs + 1 {
		epoch := float64(step)
		curve = append(curve, history.Point{Step: step, Epoch: epoch, Seconds: epoch * secondsPerEpoch, TrainLoss: loss(epoch), TestLoss: loss(epoch)})
	}
	end := train.Position{Step: madeUpEpochs, Rows: madeUpEpochs * setup.EpochRows()}
	return train.Lane{
		Setup: &setup, On: true, Edits: []train.Edit{{Factor: 1, Batch: problem.FullBatch}},
		Now: &train.Checkpoint{Position: end}, Curve: curve, Epochs: curve,
	}
}

func falling(floor, speed float64) func(float64) float64 {
	return func(epoch float64) float64 { return floor + math.Exp(-speed*epoch) }
}

func TestASlowLaneDoesNotSetTheBar(t *testing.T) {
	for _, floor := range []float64{0.3, 0, -0.5, -1000} {
		lanes := []train.Lane{madeUp(problem.Setup{}, 1, falling(floor, 0.001))}
		for i := range 9 {
			lanes = append(lanes, madeUp(problem.Setup{}, 1, falling(floor, 0.1*float64(i+1))))
		}
		st := analyze.StandingsOf(lanes)
		arrivals := map[float64]bool{}
		for _, point := range st.Reached {
			arrivals[point.Epoch] = true
		}
		if _, reached := st.Reached[0]; reached || len(st.Reached) < 8 || len(arrivals) < 8 || !st.Leads(9, problem.Epochs) {
			t.Errorf("floor %v: %+v", floor, st)
		}
	}
}

func TestAStarNeedsARealLead(t *testing.T) {
	lane := func(seconds float64) train.Lane { return madeUp(problem.Setup{}, seconds, falling(0.3, 0.1)) }
	level := analyze.StandingsOf([]train.Lane{lane(1), lane(1.1), lane(3)})
	for _, clock := range problem.Clocks {
		if len(level.Reached) != 3 || level.Leads(0, clock) || level.Leads(1, clock) {
			t.Errorf("a lane leads in %s: %+v", clock, level)
		}
	}
	if st := analyze.StandingsOf([]train.Lane{lane(1), lane(2)}); !st.Leads(0, problem.Time) || st.Leads(1, problem.Time) {
		t.Errorf("half the time is no lead: %+v", st)
	}
	if st := analyze.StandingsOf([]train.Lane{lane(1)}); len(st.Reached) > 0 {
		t.Errorf("one lane has standings: %+v", st)
	}
}

func TestWarnings(t *testing.T) {
	setup := problem.Setup{TrainRows: 10, TestRows: 10, Guess: problem.Guess{Loss: 0.69}}
	for final, want := range map[float64]analyze.Warning{0.31: "", 0.5: analyze.AboveItsLowest, 1.48: analyze.WorseThanGuessing} {
		l := madeUp(setup, 1, func(epoch float64) float64 { return max(0.7-epoch/50, 0.3+(final-0.3)*(epoch-20)/80) })
		if got, lowest := analyze.WarningOf(&l); got != want || lowest != 20 {
			t.Errorf("ending at %v gives %q, lowest at epoch %d", final, got, lowest)
		}
	}
}
