// Package train moves lanes: it takes their steps, measures them, and takes them back.
package train

import (
	"math"
	"slices"

	"descent/engine/history"
	"descent/engine/problem"
)

// A Lane is one racer at one moment. Copies share their slices, and nothing
// that a copy can see is ever changed.
type Lane struct {
	Setup    *problem.Setup   // of its race, which has its budget
	Spec     problem.LaneSpec // as it started
	AutoRate bool             // the rate comes from a probe
	On       bool
	Diverged bool // at its present step
	rescuing bool // it was edited while diverged, so the edit goes back with it

	Edits []Edit // in step order; the first is the start, and some may lie ahead after stepping back

	Now  *Checkpoint
	Past Checkpoints

	Curve  history.Series // every measurement
	Epochs history.Series // those at the end of an epoch, from epoch 0
	auc    knownAUC

	// Repeats are the lane on the seeds after the first, which the fields above are
	// of. They have its settings, and no repeats of their own.
	Repeats []Lane
}

// NewLane returns a lane at step 0. Its spec has been through [problem.Setup.Fill].
func NewLane(p *problem.Problem, spec problem.LaneSpec) Lane {
	start := history.Series{p.Start}
	return Lane{
		Setup: &p.Setup, Spec: spec, AutoRate: !spec.HasRate(), On: true,
		Edits: []Edit{{Factor: 1, Batch: spec.Batch, Span: p.Spec.Budget.Amount}},
		Now:   origin(p), Curve: start, Epochs: start,
	}
}

func origin(p *problem.Problem) *Checkpoint { return &Checkpoint{Values: Floats{Theta: p.Origin}} }

// Budget is how far the lane goes.
func (l *Lane) Budget() problem.Budget { return l.Setup.Spec.Budget }

// EpochRows is the number of rows in an epoch.
func (l *Lane) EpochRows() int { return l.Setup.EpochRows() }

// Batch is the number of rows in a whole batch.
func (l *Lane) Batch() int { return min(l.EditAt(l.Now.Step).Batch, l.EpochRows()) }

// BatchKind says whether the lane's descent is full, stochastic or mini-batch.
func (l *Lane) BatchKind() string {
	return problem.BatchKind(l.EditAt(l.Now.Step).Batch, l.EpochRows())
}

// StepsPerEpoch is ⌈N/B⌉.
func (l *Lane) StepsPerEpoch() int { return StepsIn(l.EpochRows(), l.Batch()) }

// StepsIn is how many batches it takes to go through some rows.
func StepsIn(rows, batch int) int { return (rows + batch - 1) / batch }

// At is the lane's position on a clock.
func (l *Lane) At(clock problem.Clock) float64 { return clock.Of(l.here()) }

func (l *Lane) here() history.Point { return l.Now.onClocks(history.Point{}, l.EpochRows()) }

// onClocks returns a measurement with this position.
func (at Position) onClocks(p history.Point, epochRows int) history.Point {
	p.Step, p.Epoch, p.Seconds = at.Step, float64(at.Rows)/float64(epochRows), at.Seconds
	p.Passes = float64(at.Worked) / float64(epochRows)
	return p
}

// PointAt is where an earlier step was on the clocks. It has no measurements.
func (l *Lane) PointAt(step int) history.Point {
	if last := l.Curve.Last(); step > last.Step {
		return history.Series{last, l.here()}.Between(step)
	}
	return l.Curve.Between(step)
}

// Finished reports whether the lane has used its budget.
func (l *Lane) Finished() bool { return !l.Diverged && !l.CanStep(NoLimit) }

// Done reports whether the lane has no more steps to take.
func (l *Lane) Done() bool { return l.Diverged || l.Finished() }

// Exact reports whether the latest measurement is of the present parameters.
func (l *Lane) Exact() bool { return l.Curve.Last().Step == l.Now.Step }

// Results is the ends of the epochs, and then the latest measurement.
func (l *Lane) Results() history.Series {
	return slices.Clip(l.Epochs).Add(l.Curve.Last(), math.MaxInt)
}

// Rises counts the steps that raised the loss, among the latest run of steps
// that were each measured.
func (l *Lane) Rises() (rises, of int) {
	const rounding = 1e-12
	for i := len(l.Curve) - 1; i > 0 && l.Curve[i-1].Step == l.Curve[i].Step-1; i-- {
		of++
		if before := l.Curve[i-1].TrainLoss; l.Curve[i].TrainLoss > before+rounding*math.Abs(before) {
			rises++
		}
	}
	return rises, of
}

// Span estimates where on a clock the lane will finish.
func (l *Lane) Span(clock problem.Clock) float64 {
	budget, perEpoch := l.Budget(), float64(l.StepsPerEpoch())
	at, used := l.At(clock), l.At(budget.Clock)
	switch {
	case clock == budget.Clock:
		return budget.Amount
	case l.Done():
		return at
	case clock == problem.Steps && budget.Clock == problem.Epochs:
		return at + (budget.Amount-used)*perEpoch
	case clock == problem.Epochs && budget.Clock == problem.Steps:
		return at + (budget.Amount-used)/perEpoch
	case clock == problem.Passes && used == 0 && budget.Clock != problem.Time:
		return l.Span(problem.Epochs)
	case used == 0:
		return 0
	}
	return at * budget.Amount / used
}
