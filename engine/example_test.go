package engine_test

import (
	"context"
	"fmt"
	"log"

	"descent/engine"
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
