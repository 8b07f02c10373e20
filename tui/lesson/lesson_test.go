package lesson

import (
	"math"
	"strings"
	"testing"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/kernel"
	"descent/engine/problem"
	"descent/engine/train"
)

func teach(t *testing.T, name string, figures ...string) (*problem.Problem, []train.Lane) {
	l, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := problem.Load(t.Context(), l.Spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	lineup, _ := engine.Lineup(p)
	l.Caption(p, lineup) // it is first drawn at step 0
	end := engine.Run(t.Context(), p, lineup, train.PerStep, nil)
	for _, figure := range figures {
		if caption := l.Caption(p, end); !strings.Contains(caption, figure) || len([]rune(caption)) > 3*76 {
			t.Errorf("want %q in three lines: %s", figure, caption)
		}
	}
	return p, end.Lanes
}

func TestMoreStepsLeaveThePlateauSooner(t *testing.T) {
	p, lanes := teach(t, "steps", "1, 64 and 8 updates", "30, 1,920 and 240 steps")
	off := func(lane, epoch int) bool { return lanes[lane].Epochs[epoch].TrainLoss < p.Baseline }
	if !off(1, 2) || off(2, 2) || !off(2, 10) || off(0, 30) {
		t.Error("want stochastic off the plateau first, then mini-batch, and full still on it")
	}
}

func TestNoiseFallsAsOneOverRootB(t *testing.T) {
	p, lanes := teach(t, "noise", "1, 2, 16, 32, 64 and 1,024", "and 0%")
	full := lanes[5].Curve
	stray := func(l train.Lane) (sum float64) {
		for i, point := range l.Curve {
			sum += math.Hypot(point.At[0]-full[i].At[0], point.At[1]-full[i].At[1])
		}
		return sum
	}
	for _, l := range lanes[:5] {
		if ratio := analyze.GradientNoise(p, l.Batch()) * math.Sqrt(float64(l.Batch())) / analyze.GradientNoise(p, 1); math.Abs(ratio-1) > 0.12 {
			t.Errorf("batch %d has %v of the predicted error", l.Batch(), ratio)
		}
	}
	if !(stray(lanes[0]) > stray(lanes[1]) && stray(lanes[1]) > stray(lanes[2]) && stray(lanes[2]) > stray(lanes[4])) {
		t.Error("the paths don't tighten")
	}
}

func TestNesterovTurnsSooner(t *testing.T) {
	p, lanes := teach(t, "momentum", "After 60", "0.2060, 0.005388 and 0.002359")
	if lanes[0].Curve[60].TrainLoss < 0.98*p.Start.TrainLoss {
		t.Error("plain descent has left the plateau")
	}
	if wide, tight := overshoot(lanes[1].Curve), overshoot(lanes[2].Curve); tight > 0.75*wide {
		t.Errorf("momentum turns by %v and Nesterov by %v", wide, tight)
	}
}

func TestTheWinnerOnMNISTDependsOnTheBudget(t *testing.T) {
	if kernel.Current() == kernel.Plain {
		t.Skip("too slow without vector kernels")
	}
	_, lanes := teach(t, "budgets", "After 10 epochs each")
	full, brief, mini, stochastic := lanes[0], lanes[1], lanes[2], lanes[3]
	if brief.Curve.Last().TestError < 0.6 || full.Curve.Last().TestError > 0.085 || mini.Curve.Last().TestError > 0.09 {
		t.Error("500 stochastic steps should look hopeless, and the others fine")
	}
	for _, l := range []train.Lane{mini, stochastic} {
		if gap := l.Epochs[equalEpochs].TestError - full.Epochs[equalEpochs].TestError; math.Abs(gap) > 0.01 {
			t.Errorf("%s is %v off the full lane's error", l.Spec.Name, gap)
		}
	}
	if stochastic.Epochs[1].TrainLoss > brief.Curve.Last().TrainLoss/2 || stochastic.Epochs[1].Seconds > full.Now.Seconds {
		t.Error("given the full lane's compute time, stochastic descent should be far from hopeless")
	}
}
