package engine

import (
	"math"
	"slices"
	"strings"

	"descent/engine/history"
)

// A Lane is one racer at one moment. Copies share their slices, and nothing
// that a copy can see is ever changed.
type Lane struct {
	Spec     LaneSpec // as it started
	AutoRate bool     // the rate comes from a probe
	On       bool
	Diverged bool // at its present step
	rescuing bool // it was edited while diverged, so the edit goes back with it

	EpochRows int // rows in an epoch; 1 for a surface
	Budget    Budget
	Edits     []Edit // in step order; the first is the start, and some may lie ahead after stepping back

	Now  *Checkpoint
	Past Checkpoints

	Curve  history.Series // every measurement
	Epochs history.Series // those at the end of an epoch, from epoch 0
}

// An Edit holds from the update after Step until the next edit.
type Edit struct {
	Step   int
	Factor float64 // on the spec's rate
	Batch  int
	Span   float64 // the budget's amount, over which a schedule runs
}

// Bounds on a lane's history, in points.
const (
	CurveLimit = 1 << 15
	EpochLimit = 1 << 17
)

func (p *Problem) newLane(s LaneSpec) Lane {
	start := history.Series{p.start}
	return Lane{
		Spec: s, AutoRate: !s.HasRate(), On: true, EpochRows: len(p.train.rows), Budget: p.Spec.Budget,
		Edits: []Edit{{Factor: 1, Batch: s.Batch, Span: p.Spec.Budget.Amount}},
		Now:   p.origin, Curve: start, Epochs: start,
	}
}

// editAt returns the edit that governs the update after step, and the step of
// the next one.
func (l *Lane) editAt(step int) (edit Edit, until int) {
	for _, e := range l.Edits {
		if e.Step > step {
			return edit, e.Step
		}
		edit = e
	}
	return edit, math.MaxInt
}

// edit changes the settings from now on. As in any undo history, edits that lay
// ahead are dropped.
func (l *Lane) edit(change func(*Edit)) {
	step := l.Now.Step
	e, _ := l.editAt(step)
	kept := 1
	for kept < len(l.Edits) && l.Edits[kept].Step < step {
		kept++
	}
	change(&e)
	e.Step, e.Span = step, l.Budget.Amount
	l.Edits, l.rescuing = slices.Clip(l.Edits[:kept]), l.rescuing || l.Diverged
	if last := l.Edits[kept-1]; e.Factor != last.Factor || e.Batch != last.Batch || e.Span != last.Span {
		l.Edits = append(l.Edits, e)
	}
}

// Current is the lane's spec with its edits so far.
func (l *Lane) Current() LaneSpec {
	s := l.Spec
	e, _ := l.editAt(l.Now.Step)
	if rest, ok := strings.CutPrefix(s.Name, batchKind(s.Batch, l.EpochRows)); ok && e.Batch != s.Batch {
		s.Name = batchKind(e.Batch, l.EpochRows) + rest
	}
	s.Rate, s.Batch = s.Rate*e.Factor, e.Batch
	return s
}

// Batch is the number of rows in a whole batch.
func (l *Lane) Batch() int { return min(l.Current().Batch, l.EpochRows) }

// BatchKind is what the lecture calls descent with the lane's batch size.
func (l *Lane) BatchKind() string { return batchKind(l.Current().Batch, l.EpochRows) }

// StepsPerEpoch is ⌈N/B⌉.
func (l *Lane) StepsPerEpoch() int { return ceilDiv(l.EpochRows, l.Batch()) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// At is the lane's position on a clock.
func (l *Lane) At(clock Clock) float64 { return clock.Of(l.here()) }

func (l *Lane) here() history.Point {
	return history.Point{Step: l.Now.Step, Epoch: float64(l.Now.Rows) / float64(l.EpochRows), Seconds: l.Now.Seconds}
}

// PointAt is where an earlier step was on the clocks. It has no measurements.
func (l *Lane) PointAt(step int) history.Point {
	if last := l.Curve.Last(); step > last.Step {
		return history.Series{last, l.here()}.Between(step)
	}
	return l.Curve.Between(step)
}

// Of is a point's position on the clock.
func (c Clock) Of(p history.Point) float64 {
	switch c {
	case Steps:
		return float64(p.Step)
	case Time:
		return p.Seconds
	}
	return p.Epoch
}

// Finished reports whether the lane has used its budget.
func (l *Lane) Finished() bool { return !l.Diverged && !l.canStep(noLimit) }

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
	for i := len(l.Curve) - 1; i > 0 && l.Curve[i-1].Step == l.Curve[i].Step-1; i-- {
		if of++; l.Curve[i].TrainLoss > l.Curve[i-1].TrainLoss*(1+1e-12) {
			rises++
		}
	}
	return rises, of
}

// Span estimates where on a clock the lane will finish.
func (l *Lane) Span(clock Clock) float64 {
	at, used := l.At(clock), l.At(l.Budget.Clock)
	switch perEpoch := float64(l.StepsPerEpoch()); {
	case clock == l.Budget.Clock:
		return l.Budget.Amount
	case l.Done():
		return at
	case clock == Steps && l.Budget.Clock == Epochs:
		return at + (l.Budget.Amount-used)*perEpoch
	case clock == Epochs && l.Budget.Clock == Steps:
		return at + (l.Budget.Amount-used)/perEpoch
	case used == 0:
		return 0
	}
	return at * l.Budget.Amount / used
}

// A limit is a position that a lane may reach but not pass. Only on compute
// time, which isn't known beforehand, may the last step go over.
type limit Position

var noLimit = limit{math.MaxInt, math.MaxInt, math.Inf(1)}

func (l *Lane) limitAt(b Budget) limit {
	lim := noLimit
	whole := func(x float64) int { return int(min(x*(1+1e-15), 1<<62)) } // 5/49 of 49 rows is 5
	switch b.Clock {
	case Epochs:
		lim.Rows = whole(b.Amount * float64(l.EpochRows))
	case Steps:
		lim.Step = whole(b.Amount)
	case Time:
		lim.Seconds = b.Amount
	}
	return lim
}

func (a limit) and(b limit) limit {
	return limit{min(a.Step, b.Step), min(a.Rows, b.Rows), min(a.Seconds, b.Seconds)}
}

func (a limit) allows(at Position, batch, epochRows int) bool {
	return at.Step < a.Step && at.Seconds < a.Seconds && at.Rows+min(batch, epochRows-at.Rows%epochRows) <= a.Rows
}

// finish is where the lane ends.
func (l *Lane) finish() limit {
	lim := l.limitAt(l.Budget)
	if l.Spec.Stop > 0 {
		lim.Step = min(lim.Step, l.Spec.Stop)
	}
	return lim
}

func (l *Lane) canStep(lim limit) bool {
	return !l.Diverged && lim.and(l.finish()).allows(l.Now.Position, l.Batch(), l.EpochRows)
}
