package optim

import (
	"fmt"
	"slices"
)

// AdamW also shrinks θ, apart from the gradient (Loshchilov and Hutter, 2019).
var AdamW = Optimizer{
	Name:        "adamw",
	About:       "Adam with decoupled weight decay",
	Equation:    []string{firstMoment, secondMoment, "θ ← θ − η m′ / (√v′ + ε) − η λ θ"},
	Keys:        slices.Concat(Adam.Keys, []Key{{Name: "decay", Symbol: "λ", Default: 0.01, Range: NonNegative}}),
	Padded:      Adam.Padded,
	HighestRate: 1,
	Adaptive:    true,
	Momentum:    "beta1",
	Torch: func(keys Values) string {
		return torchCall("AdamW", keys.Without(L2), torchBetas(keys)+fmt.Sprintf(", weight_decay=%g", keys["decay"]))
	},
	TorchOmitsL2: true,
}
