package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func prefetch(*machine) { build.PREFETCHT0(operand.Mem{Base: intArg("address")}) }

// swapControl exchanges the processor's floating-point settings with those at control.
func swapControl(*machine) {
	before, control := build.AllocLocal(8), operand.Mem{Base: intArg("control")}
	build.VSTMXCSR(before)
	build.VLDMXCSR(control)
	old := build.GP32()
	build.MOVL(before, old)
	build.MOVL(old, control)
}
