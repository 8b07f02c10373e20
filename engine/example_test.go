package engine_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"descent/engine"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

func Example() {
	ctx := context.Background()
	p, err := problem.Load(ctx, problem.Spec{
		Problem: "two-points",
		Lanes:   []string{"sgd", "momentum,batch=1", "nesterov,batch=1"},
		Budget:  problem.Budget{Clock: problem.Steps, Amount: 60},
	}, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	lineup, err := engine.Lineup(p)
	if err != nil {
		log.Fatal(err)
	}
	for _, lane := range engine.Run(ctx, p, lineup, train.PerEpoch, nil).Lanes {
		fmt.Printf("%s: %.3g\n", lane.Spec.Name, lane.Curve.Last().TrainLoss)
	}
	// Output:
	// stochastic: 0.206
	// stochastic momentum: 0.00539
	// stochastic nesterov: 0.00236
}

// An optimizer of your own needs a name and a rule. This one steps by the sign of a
// running mean of the gradient, and races L-BFGS and Adam on a function of ten parameters.
func Example_ownRuleAndFunction() {
	signum := &optim.Optimizer{
		Name: "signum",
		Keys: []optim.Key{{Name: "beta", Default: 0.9, Range: optim.Share}},
		Rule: func(s *optim.State[float64], keys optim.Values) optim.Step[float64] {
			mean, beta := s.Vector("mean"), keys["beta"] // state is saved and stepped back with the lane
			return func(f optim.Objective[float64], rate float64) {
				for i, g := range f.Gradient(s.Theta) {
					mean[i] = beta*mean[i] + (1-beta)*g
					s.Theta[i] -= math.Copysign(rate, mean[i])
				}
			}
		},
	}
	bowl := func(theta, gradient []float64) (loss float64) { // its bottom is at 0, 1, 2, …
		for i, x := range theta {
			miss, steepness := x-float64(i), float64(1+i*i)
			loss += steepness * miss * miss
			gradient[i] = 2 * steepness * miss
		}
		return loss
	}

	p, err := problem.OfFunction(bowl, make([]float64, 10), problem.Spec{Budget: problem.ForSteps(300)})
	if err != nil {
		log.Fatal(err)
	}
	lineup, err := engine.LineupOf(p,
		problem.LaneSpec{Optimizer: signum, Keys: optim.Values{"lr": 0.1}, Schedule: optim.Cosine},
		problem.LaneSpec{Optimizer: &optim.Adam}, // with no rate, it is probed
		problem.LaneSpec{Optimizer: &optim.LBFGS})
	if err != nil {
		log.Fatal(err)
	}
	for _, lane := range engine.Run(context.Background(), p, lineup, train.PerEpoch, nil).Lanes {
		fmt.Printf("%s: %.1f\n", lane.Spec.Name, lane.Now.Values.Params()[7:])
	}
	// Output:
	// signum: [7.0 8.0 9.0]
	// adam: [7.0 8.0 9.0]
	// lbfgs: [7.0 8.0 9.0]
}

// Arrays are split and scaled as a file's rows would be.
func Example_ownArrays() {
	var x [][]float64
	var y []float64
	for i := range 200 {
		a, b := math.Sin(float64(i)), math.Cos(float64(3*i))
		x, y = append(x, []float64{a, b}), append(y, 3*a-2*b+0.5)
	}
	ctx := context.Background()
	p, err := problem.OfArrays(ctx, x, y, problem.Spec{Lanes: []string{"svrg,batch=4,lr=0.1", "lbfgs"}, Budget: problem.ForEpochs(20)})
	if err != nil {
		log.Fatal(err)
	}
	lineup, err := engine.Lineup(p)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.TrainRows, "rows to train on, and", p.TestRows, "to test on")
	for _, lane := range engine.Run(ctx, p, lineup, train.PerEpoch, nil).Lanes {
		fmt.Printf("%s: test RMSE %.4f\n", lane.Spec.Optimizer.Name, lane.Curve.Last().TestError)
	}
	// Output:
	// 160 rows to train on, and 40 to test on
	// svrg: test RMSE 0.0000
	// lbfgs: test RMSE 0.0000
}
