package optim

// Prodigy is Adam that finds its own rate from how far it has come (Mishchenko
// and Defazio, 2023). lr only multiplies that rate.
var Prodigy = define(Optimizer{
	Name:           "prodigy",
	About:          "Adam that finds its own rate",
	Paper:          "Mishchenko and Defazio, 2023",
	UsualRate:      1,
	Adaptive:       true,
	Momentum:       "beta1",
	InsteadOfTorch: "PyTorch has no Prodigy; the package prodigyopt does.",
})
