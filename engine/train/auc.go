package train

import "math"

// An AUC is too slow to be part of every measurement, so a lane has just that of its present state.
type knownAUC struct {
	of    *Checkpoint
	value float64
}

// TestAUC is the AUC that goes with the lane's latest measurement, or NaN if there
// is none. Unless it has been kept, it is worked out now.
func (l *Lane) TestAUC() float64 {
	switch {
	case !l.Setup.HasAUC() || l.Diverged || !l.Exact():
		return math.NaN()
	case l.auc.of == l.Now:
		return l.auc.value
	}
	return l.Setup.AUC(l.Now.Values.Params())
}

// KeepAUC makes TestAUC return a value at once, until the lane moves.
func (l *Lane) KeepAUC(value float64) { l.auc = knownAUC{of: l.Now, value: value} }
