package optim

import "fmt"

// AdamW also shrinks θ, apart from the gradient (Loshchilov and Hutter, 2019).
var AdamW = define(Optimizer{
	Name:        "adamw",
	About:       "Adam with decoupled weight decay",
	Paper:       "Loshchilov and Hutter, 2019",
	Padded:      Adam.Padded,
	HighestRate: 1,
	Adaptive:    true,
	Momentum:    "beta1",
	Torch: func(keys Values) string {
		return torchCall("AdamW", keys.Without(L2), torchBetas(keys)+fmt.Sprintf(", weight_decay=%g", keys["decay"]))
	},
	TorchOmitsL2: true,
})
