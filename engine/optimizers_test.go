package engine_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"descent/engine/analyze"
	"descent/engine/internal/fixture"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

func TestEveryOptimizerHasAReferenceAndSpeaksOfPyTorch(t *testing.T) {
	// No two line searches take the same steps, so L-BFGS is held to known minima, below.
	compared := map[string]bool{optim.LBFGS.Name: true}
	for _, file := range []string{"testdata/cases.json", "testdata/rules.json"} {
		var cases []referenceCase
		readJSON(t, file, &cases)
		for _, c := range cases {
			for _, lane := range specOf(t, c.Args).Lanes {
				name, _, _ := strings.Cut(lane, ",")
				compared[name] = true
			}
		}
	}
	for _, o := range optim.All {
		if !compared[o.Name] {
			t.Errorf("%s has no reference values in testdata", o.Name)
		}
		if o.Paper == "" || o.About == "" {
			t.Errorf("%s needs a Paper and an About", o.Name)
		}
		if (o.Torch == nil) == (o.InsteadOfTorch == "") {
			t.Errorf("%s needs either Torch or InsteadOfTorch", o.Name)
		}
	}
}

func TestLBFGSSolvesRosenbrockInSixtySteps(t *testing.T) {
	for _, start := range []string{"", "-1.2,1", "3,-3"} {
		l := run(t, fixture.Load(t, problem.Spec{Problem: "rosenbrock", Init: start, Budget: steps(60)}), train.PerStep, "lbfgs")[0]
		if rises, _ := l.Rises(); l.Curve.Last().TrainLoss >= 1e-12 || rises > 0 || l.AutoRate {
			t.Errorf("from %q: a loss of %v, which rose %d times", start, l.Curve.Last().TrainLoss, rises)
		}
	}
}

func TestEachStepOfLBFGSMeetsTheWolfeConditions(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "rosenbrock", Budget: steps(25)})
	curve := run(t, p, train.PerStep, "lbfgs,memory=3")[0].Curve
	for i, after := range curve[1:] {
		before := curve[i]
		step := floats.SubTo(make([]float64, 2), after.At[:], before.At[:])
		slope := func(at [2]float64) float64 { return floats.Dot(step, p.At(t.Context(), at[:]).Gradient(p.Train.Rows)) }
		if after.TrainLoss > before.TrainLoss+1e-4*slope(before.At) || math.Abs(slope(after.At)) > -0.9*slope(before.At) {
			t.Errorf("step %d, from %v to %v", after.Step, before.At, after.At)
		}
	}
}

func TestLBFGSFindsThePenalisedMinimumAndStaysThere(t *testing.T) {
	const l2 = 0.05
	for precision, tolerance := range map[int]float64{64: 1e-7, 32: 1e-3} {
		for _, name := range []string{"regression", "binary", "classes"} {
			spec := table(name)
			spec.Precision, spec.Budget = precision, epochs(100)
			p := fixture.Load(t, spec)
			l := run(t, p, train.PerEpoch, "lbfgs,l2=0.05")[0]
			theta := l.Now.Values.Params()
			gradient := p.At(t.Context(), theta).Gradient(p.Train.Rows)
			floats.AddScaled(gradient, l2, theta)
			if floats.Norm(gradient, 2) > tolerance || l.Diverged || l.Epochs[60].TrainLoss != l.Epochs[100].TrainLoss {
				t.Errorf("%s in float%d: the gradient is %v", name, precision, gradient)
			}
			if passes := l.Epochs[5].Passes; passes > 8 {
				t.Errorf("%s in float%d: five steps took %v passes", name, precision, passes)
			}
		}
	}
}

func TestLBFGSBacksAwayFromWhereTheLossIsUndefined(t *testing.T) {
	l := run(t, fixture.Load(t, problem.Spec{Problem: "100*x - log(x)", Init: "0.5", Budget: steps(50)}), train.PerStep, "lbfgs")[0]
	if x := l.Now.Values.Params()[0]; l.Diverged || !near(x, 0.01, 1e-6) {
		t.Errorf("it ends at %v, diverged %v", x, l.Diverged)
	}
}

func TestSVRGGoesOnWhereStochasticDescentStalls(t *testing.T) {
	p := fixture.Load(t, table("binary")).WithBudget(epochs(600))
	best := analyze.FindOptimum(t.Context(), p)
	lanes := run(t, p, train.PerEpoch, "gd,batch=1,lr=0.2", "svrg,batch=1,lr=0.2")
	var stalled, converged float64 // the worst of the last 20 epochs
	for epoch := 581; epoch <= 600; epoch++ {
		stalled = max(stalled, best.Distance(lanes[0].Epochs[epoch].TrainLoss))
		converged = max(converged, best.Distance(lanes[1].Epochs[epoch].TrainLoss))
	}
	if stalled < 1e-4 || converged > 1e-10 {
		t.Errorf("stochastic descent ends %v above the optimum, and SVRG %v", stalled, converged)
	}
}

func TestSVRGOnSumsIsSVRGOnMeansAtAHigherRate(t *testing.T) {
	spec := problem.Spec{Problem: "sigmoid", Budget: epochs(5)}
	means := run(t, fixture.Load(t, spec), train.AtEnd, "svrg,batch=8,lr=0.8")[0].Now.Values.Params()
	spec.Reduction = "sum"
	sums := run(t, fixture.Load(t, spec), train.AtEnd, "svrg,batch=8,lr=0.1")[0].Now.Values.Params()
	if !floats.EqualApprox(means, sums, 1e-12) {
		t.Errorf("%v on means, and %v on sums", means, sums)
	}
}

func TestPassesCountTheRowsWorkedOut(t *testing.T) {
	p := fixture.Load(t, problem.Spec{Problem: "sigmoid", Budget: epochs(4)})
	for lane, want := range map[string]float64{
		"gd": 4, "sgd": 4, "nesterov,batch=10": 4, "adam,clip=0.1": 4, "polyak": 4, "muon": 4, "svrg,batch=10": 12,
	} {
		l := run(t, p, train.PerStep, lane)[0]
		if got := l.At(problem.Passes); got != want || l.Epochs[2].Passes != want/2 {
			t.Errorf("%s: %v passes, want %v", lane, got, want)
		}
	}
}

func TestTheNewerRulesStepBackAndResumeExactly(t *testing.T) {
	for _, precision := range []int{32, 64} {
		p := fixture.Load(t, problem.Spec{Problem: "spiral", Model: "mlp:5,4", Precision: precision, Budget: steps(40)})
		for _, lane := range []string{"lbfgs,memory=3", "svrg,lr=0.1,clip=0.2", "muon,lr=0.01,warmup=30"} {
			l := run(t, p, train.PerStep, lane)[0]
			want, worked := l.Now.Values.Params(), l.Now.Worked
			train.NewRunner(t.Context(), p, l.Spec, train.PerStep).Rewind(&l, 17)
			l.Now = &train.Checkpoint{Position: l.Now.Position, Values: l.Now.Values.Floats()} // as a save has it
			train.NewRunner(t.Context(), p, l.Spec, train.PerStep).Advance(&l, train.NoLimit, time.Time{})
			if !slices.Equal(l.Now.Values.Params(), want) || l.Now.Worked != worked {
				t.Errorf("%s in float%d ends elsewhere", lane, precision)
			}
		}
	}
}

func TestLaneKeysThatAreRefusedSayWhatToUse(t *testing.T) {
	for lane, want := range map[string]string{
		"sgd,momentum=0.8":       "momentum,gamma=0.8",
		"nesterov,momentum=0.8":  "nesterov,gamma=0.8",
		"adam,weight_decay=0.1":  "adam,l2=0.1",
		"adamw,weight_decay=0.1": "adamw,decay=0.1",
		"lbfgs,batch=32":         "want full",
		"lbfgs,memory=2.5":       "a whole number",
		"adam,clip=0":            "clip=0",
	} {
		if _, err := problem.ParseLane(lane); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a word of %q", lane, err, want)
		}
	}
}
