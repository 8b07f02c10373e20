package train

import (
	"math"

	"descent/engine/problem"
)

// A Limit is a position that a lane may reach but not pass. Only on compute
// time and passes, which aren't known beforehand, may the last step go over.
type Limit Position

// NoLimit lets a lane go to the end of its budget.
var NoLimit = Limit{Step: math.MaxInt, Rows: math.MaxInt, Worked: math.MaxInt, Seconds: math.Inf(1)}

// UntilStep is the limit at a step.
func UntilStep(step int) Limit {
	limit := NoLimit
	limit.Step = step
	return limit
}

// LimitAt is the limit at some amount on a clock.
func (l *Lane) LimitAt(b problem.Budget) Limit {
	limit := NoLimit
	switch b.Clock {
	case problem.Epochs:
		limit.Rows = wholePart(b.Amount * float64(l.EpochRows()))
	case problem.Steps:
		limit.Step = wholePart(b.Amount)
	case problem.Passes:
		limit.Worked = wholePart(b.Amount * float64(l.EpochRows()))
	case problem.Time:
		limit.Seconds = b.Amount
	}
	return limit
}

// wholePart allows for rounding, so that 5/49 of 49 rows is 5.
func wholePart(x float64) int {
	const rounding, largest = 1e-15, 1 << 62
	return int(min(x*(1+rounding), largest))
}

// And is the nearer of two limits on each clock.
func (a Limit) And(b Limit) Limit {
	return Limit{Step: min(a.Step, b.Step), Rows: min(a.Rows, b.Rows), Worked: min(a.Worked, b.Worked), Seconds: min(a.Seconds, b.Seconds)}
}

func (a Limit) allows(at Position, batch, epochRows int) bool {
	rows := min(batch, epochRows-at.Rows%epochRows)
	return at.Step < a.Step && at.Seconds < a.Seconds && at.Rows+rows <= a.Rows && at.Worked+rows <= a.Worked
}

// finish is where the lane ends.
func (l *Lane) finish() Limit {
	limit := l.LimitAt(l.Budget())
	if l.Spec.Stop > 0 {
		limit.Step = min(limit.Step, l.Spec.Stop)
	}
	return limit
}

// CanStep reports whether the lane's next step is within a limit and its budget.
func (l *Lane) CanStep(limit Limit) bool {
	return !l.Diverged && limit.And(l.finish()).allows(l.Now.Position, l.Batch(), l.EpochRows())
}
