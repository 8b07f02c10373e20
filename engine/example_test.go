package engine_test

import (
	"context"
	"fmt"
	"log"

	"descent/engine"
)

func Example() {
	ctx := context.Background()
	problem, err := engine.Load(ctx, engine.Spec{
		Problem: "two-points",
		Lanes:   []string{"sgd", "momentum,batch=1", "nesterov,batch=1"},
		Budget:  engine.Budget{Clock: engine.Steps, Amount: 60},
	}, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	lineup, err := problem.Lineup()
	if err != nil {
		log.Fatal(err)
	}
	for _, lane := range problem.Run(ctx, lineup, engine.PerEpoch, nil).Lanes {
		fmt.Printf("%s: %.3g\n", lane.Spec.Name, lane.Curve.Last().TrainLoss)
	}
	// Output:
	// stochastic: 0.206
	// stochastic momentum: 0.00539
	// stochastic nesterov: 0.00236
}
