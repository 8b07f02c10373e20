package optim

// ScheduleFree is AdamW that averages its path in place of a schedule (Defazio et al., 2024).
var ScheduleFree = define(Optimizer{
	Name:           "schedulefree",
	About:          "AdamW that averages its path, and needs no schedule",
	Paper:          "Defazio et al., 2024",
	UsualRate:      0.05,
	HighestRate:    1,
	Adaptive:       true,
	Momentum:       "beta1",
	InsteadOfTorch: "PyTorch has none; the package schedulefree has AdamWScheduleFree.",
})
