package optim

import (
	"fmt"

	"descent/engine/kernel"
)

// Adadelta sizes each step by the steps before it (Zeiler, 2012).
var Adadelta = define(Optimizer{
	Name:      "adadelta",
	About:     "sizes steps by earlier steps",
	Paper:     "Zeiler, 2012",
	Padded:    Padded{adadelta[float32], adadelta[float64]},
	UsualRate: 1,
	Adaptive:  true,
	Torch: func(keys Values) string {
		return torchCall("Adadelta", keys, fmt.Sprintf(", rho=%g, eps=%g", keys["rho"], keys["eps"]))
	},
})

func adadelta[T kernel.Float](s *State[T], keys Values) Step[T] {
	u, v := s.Vector("u"), s.Vector("v")
	rho, eps := keys["rho"], keys["eps"]
	return func(f Objective[T], rate float64) {
		kernel.Adadelta(s.Theta, u, v, f.Gradient(s.Theta), rho, eps, rate)
	}
}
