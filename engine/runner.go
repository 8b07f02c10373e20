package engine

import (
	"math/bits"
	"math/rand/v2"
	"runtime"
	"time"

	"descent/engine/history"
	"descent/engine/optim"
)

// Detail says how often lanes are measured. It never changes their values.
type Detail int

// The levels of detail.
const (
	PerEpoch Detail = iota
	PerStep         // on small problems, for a lane's first tracedSteps; else per epoch
	AtEnd
)

const (
	tracedSteps  = 1 << 17
	hurriedWork  = 1 << 26 // multiplications, or some 10 ms
	burstSeconds = 0.001
)

// A runner moves one lane. It keeps a core loaded between calls, but the Lane
// value is the truth: a call on any other state loads that first.
type runner struct {
	*Problem
	core    core
	detail  Detail
	stop    halt
	hurried bool // at full speed, steps are measured only while that costs next to nothing

	holds    *Checkpoint // what the core holds, unless it has moved on
	at       Position
	order    []int32
	shuffled int // the epoch that order is for, plus one
	marks    []Position
	batch    []int32 // the last step's rows
	rate     float64 // and its rate

	stepSeconds    float64
	measured       time.Time
	measureSeconds float64
}

func (p *Problem) newRunner(stop halt, s LaneSpec, detail Detail) *runner {
	return &runner{Problem: p, core: p.backend.newCore(p, s), detail: detail, stop: stop}
}

func (r *runner) load(c *Checkpoint) {
	if r.holds != c {
		r.core.restore(c)
	}
	r.holds, r.at = c, c.Position
}

// commit makes the core's state the lane's.
func (r *runner) commit(l *Lane) {
	if r.holds == nil {
		r.holds = r.core.capture(r.at)
		l.Past = l.Past.with(r.holds)
	}
	l.Now = r.holds
}

// advance moves l towards lim until the deadline, if there is one.
func (r *runner) advance(l *Lane, lim limit, deadline time.Time) {
	r.load(l.Now)
	lim = lim.and(l.finish())
	for !l.Diverged && !r.stop.closed() {
		taken, blown := r.burst(l, lim, r.detail)
		l.rescuing = l.rescuing && taken == 0
		if r.record(l); blown {
			l.Diverged = true
		}
		if taken == 0 || !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
		runtime.Gosched() // assembly can't be preempted, so give keys their turn
	}
	if r.commit(l); l.Done() {
		r.settle(l)
		l.Diverged = l.Diverged || r.blown(l.Curve.Last().TrainLoss)
	}
}

// burst takes about a millisecond of steps on the clock, and marks those that
// are to be measured. It reports whether the last one blew up.
func (r *runner) burst(l *Lane, lim limit, detail Detail) (taken int, blown bool) {
	from, epochRows := r.at, l.EpochRows
	edit, nextEdit := l.editAt(from.Step)
	batch := min(edit.Batch, epochRows)
	if r.marks = r.marks[:0]; !lim.allows(from, batch, epochRows) {
		return 0, false
	}
	count := 1
	if r.stepSeconds > 0 {
		count = max(1, int(min(burstSeconds, lim.Seconds-from.Seconds)/r.stepSeconds))
	}
	last, traced := min(lim.Step, nextEdit, from.Step+count), 0
	if detail == PerStep && r.Small() {
		if traced = tracedSteps; r.hurried {
			traced = hurriedWork / (epochRows * (r.Parameters + 50))
		}
	}
	if from.Step < traced {
		r.core.gradient(r.stop, r.train.rows[:1]) // after a wait, cold caches would cost more than the steps
	}
	r.holds, r.rate, lim.Step = nil, l.Spec.Rate*edit.Factor, last
	elapsed := timed(func() { blown = r.steps(l, edit, lim, traced, detail != AtEnd) })
	seconds := max(1e-9, (elapsed + r.core.helped()).Seconds())
	taken = r.at.Step - from.Step
	r.stepSeconds = seconds / float64(taken)
	for i := range r.marks {
		r.marks[i].Seconds += seconds * (float64(r.marks[i].Step-from.Step) / float64(taken))
	}
	r.at.Seconds += seconds
	return taken, blown
}

// steps goes as far as a limit, or until there is no room for more marks.
func (r *runner) steps(l *Lane, edit Edit, lim limit, traced int, markEpochs bool) (blown bool) {
	batch, ceiling, markLimit := min(edit.Batch, l.EpochRows), r.ceiling(), r.core.markLimit()
	step, rows, scheduled := r.at.Step, r.at.Rows, l.Spec.Schedule != optim.Constant
	var left, last []int32 // of the epoch's rows
	for step < lim.Step && len(r.marks) < markLimit && !blown {
		if len(left) == 0 {
			cursor := rows % l.EpochRows
			left = r.orderOf(rows/l.EpochRows, cursor == 0 && batch == l.EpochRows)[cursor:]
		}
		n := min(batch, len(left))
		if rows+n > lim.Rows {
			break
		}
		if scheduled {
			r.rate = l.Spec.Rate * edit.Factor * l.Spec.Schedule.Factor(l.share(Position{Step: step, Rows: rows}, batch, edit.Span))
		}
		step, rows = step+1, rows+n
		blown = !(r.core.step(r.stop, step, left, n, r.rate) <= ceiling*float64(n))
		if last, left = left[:n], left[n:]; len(left) == 0 && markEpochs || step <= traced {
			r.core.mark(len(r.marks))
			r.marks = append(r.marks, Position{step, rows, r.at.Seconds})
		}
	}
	r.at.Step, r.at.Rows, r.batch = step, rows, last
	return blown
}

// share is t/T: the part of a schedule's steps that have been taken.
func (l *Lane) share(at Position, batch int, span float64) float64 {
	if l.Budget.Clock == Steps {
		return min(1, float64(at.Step)/span)
	}
	perEpoch := ceilDiv(l.EpochRows, batch)
	taken := at.Rows/l.EpochRows*perEpoch + ceilDiv(at.Rows%l.EpochRows, batch)
	return min(1, float64(taken)/(span*float64(perEpoch)))
}

// orderOf returns an epoch's rows, the same for every lane. One step on all of
// them needs no shuffle.
func (r *runner) orderOf(epoch int, whole bool) []int32 {
	if whole || r.Spec.NoShuffle {
		return r.train.rows
	}
	if r.shuffled != epoch+1 {
		if r.order == nil {
			r.order = make([]int32, len(r.train.rows))
		}
		shuffle(r.order, r.train.rows, r.Spec.Seed, uint64(epoch))
		r.shuffled = epoch + 1
	}
	return r.order
}

// shuffle fills dst with rows in a random order. It uses the generator's bits
// directly, as saved races need the same order in every Go release.
func shuffle(dst, rows []int32, seed, stream uint64) {
	const scatter = 0x9e3779b97f4a7c15 // so that neighbouring streams start far apart
	var source rand.PCG
	source.Seed(seed, stream*scatter)
	for i, row := range rows {
		j, _ := bits.Mul64(source.Uint64(), uint64(i+1))
		dst[i] = dst[j]
		dst[j] = row
	}
}

// record measures the last burst's marks. Only an epoch's end is judged for
// divergence, so that measuring every step changes no result.
func (r *runner) record(l *Lane) {
	for i, at := range r.marks {
		point := r.timedMeasure(i, at)
		l.Curve = l.Curve.Add(point, CurveLimit)
		if at.Rows%l.EpochRows > 0 {
			continue
		}
		if l.Epochs = l.Epochs.Add(point, EpochLimit); r.blown(point.TrainLoss) {
			if at.Step < r.at.Step {
				r.replay(l, at.Step)
			}
			l.Diverged = true
			return
		}
	}
}

func (r *runner) timedMeasure(mark int, at Position) history.Point {
	if r.Small() {
		return r.measure(r.stop, r.core, mark, at)
	}
	began := time.Now()
	point := r.measure(r.stop, r.core, mark, at)
	r.measured = time.Now()
	r.measureSeconds = r.measured.Sub(began).Seconds()
	return point
}

// settle measures the lane's present state.
func (r *runner) settle(l *Lane) {
	if r.load(l.Now); !l.Exact() {
		l.Curve = l.Curve.Add(r.timedMeasure(present, r.at), CurveLimit)
	}
}

// refresh settles a lane inside a long epoch, as often as a twentieth of the
// time allows, so that its curve keeps moving.
func (r *runner) refresh(l *Lane) {
	if time.Since(r.measured).Seconds() > max(0.1, 20*r.measureSeconds) {
		r.settle(l)
	}
}

// replay brings the core to an earlier step, from the last checkpoint before it.
func (r *runner) replay(l *Lane, step int) {
	from := r.origin
	if l.Past = l.Past.until(step); len(l.Past) > 0 {
		from = l.Past[len(l.Past)-1]
	}
	if l.Now.Step <= step {
		from = l.Now
	}
	r.load(from)
	lim := noLimit
	for lim.Step = step; r.at.Step < step && !r.stop.closed(); runtime.Gosched() {
		r.burst(l, lim, AtEnd)
		r.at.Seconds = l.PointAt(r.at.Step).Seconds // what the steps first took: replaying is not the lane's time
		// Checkpoints ever closer to the goal make the next steps back quick.
		if left := l.PointAt(step).Seconds - r.at.Seconds; r.at.Seconds-from.Seconds > max(checkpointSeconds, left) {
			from = r.core.capture(r.at)
			l.Past = l.Past.with(from)
		}
	}
}

// rewind takes l back to an earlier step, with its history.
func (r *runner) rewind(l *Lane, step int) {
	edit, _ := l.editAt(l.Now.Step)
	r.replay(l, step)
	l.Curve, l.Epochs, l.Diverged = l.Curve.Until(step), l.Epochs.Until(step), false
	if r.commit(l); l.rescuing {
		l.edit(func(e *Edit) { *e = edit })
	}
	if r.settle(l); r.at.Rows%l.EpochRows == 0 {
		l.Epochs = l.Epochs.Add(l.Curve.Last(), EpochLimit)
	}
}
