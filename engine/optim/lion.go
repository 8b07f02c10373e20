package optim

// Lion steps by the sign of a blend of gradient and momentum (Chen et al., 2023).
// Every parameter moves by the whole rate, so it wants a lower one than Adam.
var Lion = define(Optimizer{
	Name:           "lion",
	About:          "steps by the sign of its momentum",
	Paper:          "Chen et al., 2023",
	UsualRate:      0.002,
	HighestRate:    1,
	Adaptive:       true,
	Momentum:       "beta1",
	InsteadOfTorch: "PyTorch has no Lion; the package lion-pytorch does.",
})
