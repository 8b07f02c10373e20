package train

import "math"

// A Fate is the way in which a lane diverged.
type Fate struct {
	Word string // for a table's cell
	Verb string // for a sentence: "adam diverged at step 9"
}

// The fates.
var (
	Exploded  = Fate{Word: "diverged", Verb: "diverged"}
	Unbounded = Fate{Word: "unbounded", Verb: "fell without bound"}
	Undefined = Fate{Word: "undefined", Verb: "left the function's domain"}
	Broken    = Fate{Word: "NaN", Verb: "got NaN from its rule"}
)

// Fate says what became of a lane that has diverged. On a surface that needn't be a loss that grew.
func (l *Lane) Fate() Fate {
	const overflowing = 1e30 // parameters of this size can make any formula NaN
	last := l.Curve.Last()
	lost := math.IsNaN(last.At[0]) || math.IsNaN(last.At[1])
	file := l.Spec.Optimizer.File
	switch {
	// The gradient at θ was defined, or the lane would have ended sooner. One taken elsewhere needn't be.
	case l.Setup.IsSurface() && lost && file != nil && !file.LooksElsewhere():
		return Broken
	case last.TrainLoss < 0:
		return Unbounded
	case l.Setup.IsSurface() && math.IsNaN(last.TrainLoss) && !(math.Hypot(last.At[0], last.At[1]) > overflowing):
		return Undefined
	}
	return Exploded
}
