package train

import (
	"descent/engine/kernel"
	"descent/engine/problem"
)

// StackWidth is the most trials that run in lockstep.
func StackWidth(p *problem.Problem, _ problem.LaneSpec) int {
	if p.Spec.Precision == 32 {
		return kernel.Lanes[float32]()
	}
	return kernel.Lanes[float64]()
}
