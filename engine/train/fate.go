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
)

// Fate says what became of a lane that has diverged. On a surface that needn't be a loss that grew.
func (l *Lane) Fate() Fate {
	const overflowing = 1e30 // parameters of this size can make any formula NaN
	last := l.Curve.Last()
	switch {
	case last.TrainLoss < 0:
		return Unbounded
	case l.Setup.IsSurface() && math.IsNaN(last.TrainLoss) && !(math.Hypot(last.At[0], last.At[1]) > overflowing):
		return Undefined
	}
	return Exploded
}
