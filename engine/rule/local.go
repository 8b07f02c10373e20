package rule

import (
	"slices"

	"descent/engine/kernel"
)

// Local reports whether the rule leaves a parameter and its state alone where
// its gradient is zero, and takes no account of the other parameters. A step on
// sparse rows may then skip the parameters that those rows don't touch.
func (f *File) Local() bool { return f.local }

// isLocal follows a zero gradient through the plan.
func (p *plan) isLocal(g *graph) bool {
	if len(p.stages) > 1 || p.usesLoss {
		return false
	}
	// idle is what each vector then is: zero, one that is stored, or nil if neither.
	zero, idle := &vector{}, map[*vector]*vector{}
	for _, v := range p.stages[0].gradients {
		if v.x.name != Theta {
			return false
		}
		idle[v] = zero
	}
	for _, v := range p.stages[0].code {
		for _, operand := range v.operands() {
			if operand.source == stored {
				idle[operand] = operand
			}
		}
		x, y, z := idle[v.x], idle[v.y], idle[v.z]
		var addsNothing bool // to a·x
		switch v.op {
		case kernel.OpMix, kernel.OpMixQuotient:
			addsNothing = y == zero
		case kernel.OpMixProduct:
			addsNothing = y == zero || z == zero
		case kernel.OpAffine:
			addsNothing = v.b == g.zero
		}
		switch {
		case addsNothing && (x == zero || v.a == g.one):
			idle[v] = x
		case v.op == kernel.OpProduct && y == zero, x == zero && slices.Contains(keepZero, v.op):
			idle[v] = zero
		}
		if home := p.places[v].name; home != "" && idle[v] != g.storedVector(home) {
			return false
		}
	}
	return true
}

// keepZero lists the instructions that give zero where x is zero.
var keepZero = []kernel.Op{kernel.OpProduct, kernel.OpQuotient, kernel.OpAbs, kernel.OpSign}
