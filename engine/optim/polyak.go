package optim

// Polyak takes the step that would bring a straight loss to zero, capped at the
// rate (Loizou et al., 2021). It takes the lowest loss to be zero.
var Polyak = define(Optimizer{
	Name:           "polyak",
	About:          "sizes each step to bring the loss to zero",
	Paper:          "Loizou et al., 2021",
	UsualRate:      0.5,
	InsteadOfTorch: "PyTorch has none; use torch.optim.SGD, and before each step set its rate to min(lr, loss/‖g‖²).",
})
