package train

import (
	"context"
	"math"
	"runtime"
	"time"

	"descent/engine/cores"
	"descent/engine/history"
	"descent/engine/problem"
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
	tracedSteps = 1 << 17
	// At full speed, steps are traced only for this many multiplications, or some 10 ms.
	fullSpeedTrace = 1 << 26
	traceOverhead  = 50 // what measuring a row costs beyond its products, in multiplications

	burstSeconds = 0.001
	leastSeconds = 1e-9 // so that no step is free
)

// A Runner moves one lane. It keeps a learner loaded between calls, but the Lane
// value is the truth: a call on any other state loads that first.
type Runner struct {
	// FullSpeed says that steps are to be measured only while that costs next to nothing.
	FullSpeed bool
	// Room bounds the lane's history. At first it is that of a lane on its own.
	Room history.Room

	ctx     context.Context
	problem *problem.Problem
	learner learner
	detail  Detail
	order   order

	holds *Checkpoint // what the learner holds, unless it has moved on
	at    Position
	marks []Position // of the last burst
	batch []int32    // the last step's rows
	rate  float64    // and its rate

	stepSeconds    float64
	measured       time.Time
	measureSeconds float64
}

// NewRunner returns a runner for lanes of one spec. Once ctx has ended it skips
// work, and the lanes that it then moves must be thrown away.
func NewRunner(ctx context.Context, p *problem.Problem, spec problem.LaneSpec, detail Detail) *Runner {
	return newRunner(ctx, p, newLearner(ctx, p, spec), detail)
}

func newRunner(ctx context.Context, p *problem.Problem, l learner, detail Detail) *Runner {
	return &Runner{Room: history.RoomFor(1), ctx: ctx, problem: p, learner: l, detail: detail, order: order{problem: p}}
}

func (r *Runner) load(c *Checkpoint) {
	if r.holds != c {
		r.learner.restore(c.Values)
	}
	r.holds, r.at = c, c.Position
}

// Capture returns a copy of the state that the runner holds.
func (r *Runner) Capture() *Checkpoint {
	return &Checkpoint{Position: r.at, Values: r.learner.capture()}
}

// Model is the model at the parameters that the runner holds, until it moves.
func (r *Runner) Model() problem.Evaluator { return r.learner.at(present) }

// commit makes the learner's state the lane's.
func (r *Runner) commit(l *Lane) {
	if r.holds == nil {
		r.holds = r.Capture()
		l.Past = l.Past.with(r.holds, r.Room.CheckpointBytes)
	}
	l.Now = r.holds
}

// Advance moves l towards a limit until the deadline, unless that is zero.
func (r *Runner) Advance(l *Lane, limit Limit, deadline time.Time) {
	r.load(l.Now)
	limit = limit.And(l.finish())
	for !l.Diverged && r.ctx.Err() == nil {
		taken, diverged := r.burst(l, limit, r.detail)
		l.rescuing = l.rescuing && taken == 0
		r.record(l)
		l.Diverged = l.Diverged || diverged
		if taken == 0 || !deadline.IsZero() && time.Now().After(deadline) {
			break
		}
		runtime.Gosched() // assembly can't be preempted, so give keys their turn
	}
	r.commit(l)
	if l.Done() {
		r.Settle(l)
		l.Diverged = l.Diverged || r.problem.Diverges(l.Curve.Last().TrainLoss)
	}
}

// burst takes about a millisecond of steps on the clock, and marks those that
// are to be measured. It reports whether the last one diverged.
func (r *Runner) burst(l *Lane, limit Limit, detail Detail) (taken int, diverged bool) {
	from, edit := r.at, l.EditAt(r.at.Step)
	r.marks = r.marks[:0]
	if !limit.allows(from, edit.Batch, l.EpochRows()) {
		return 0, false
	}
	count := 1
	if r.stepSeconds > 0 {
		count = max(1, int(min(burstSeconds, limit.Seconds-from.Seconds)/r.stepSeconds))
	}
	limit.Step = min(limit.Step, l.nextEdit(from.Step), from.Step+count)
	traced := r.tracedSteps(detail)
	if from.Step < traced {
		r.learner.warmCaches() // after a wait, cold caches would cost more than the steps
	}

	r.holds = nil
	r.learner.takeHelp()
	elapsed := cores.Timed(func() { diverged = r.steps(l, edit, limit, traced, detail != AtEnd) })
	seconds := max(leastSeconds, (elapsed + r.learner.takeHelp()).Seconds())

	taken = r.at.Step - from.Step
	r.stepSeconds = seconds / float64(taken)
	for i := range r.marks {
		r.marks[i].Seconds += seconds * (float64(r.marks[i].Step-from.Step) / float64(taken))
	}
	r.at.Seconds += seconds
	return taken, diverged
}

// tracedSteps is how many of a lane's first steps are each measured.
func (r *Runner) tracedSteps(detail Detail) int {
	switch p := r.problem; {
	case detail != PerStep || !p.Small():
		return 0
	case r.FullSpeed:
		return fullSpeedTrace / (p.EpochRows() * (p.Parameters + traceOverhead))
	}
	return tracedSteps
}

// steps goes as far as a limit, or until there is no room for more marks.
func (r *Runner) steps(l *Lane, edit Edit, limit Limit, traced int, markEpochs bool) (diverged bool) {
	ceiling, markLimit := r.problem.Ceiling(), r.learner.markLimit()
	step, rows, worked := r.at.Step, r.at.Rows, r.at.Worked
	baseRate, scheduled, warmup := l.Spec.Rate()*edit.Factor, l.scheduled(step), l.Spec.Warmup()
	rate := baseRate
	var left, last []int32 // of the epoch's rows
	for step < limit.Step && len(r.marks) < markLimit && !diverged {
		if len(left) == 0 {
			left = r.order.after(rows, edit.Batch)
		}
		n := min(edit.Batch, len(left))
		if rows+n > limit.Rows || worked+n > limit.Worked {
			break
		}
		if scheduled {
			rate = baseRate * l.scheduleFactor(Position{Step: step, Rows: rows}, edit, warmup)
		}
		step, rows = step+1, rows+n
		loss, work := r.learner.step(step, left, n, rate)
		worked += work
		diverged = !(math.Abs(loss) <= ceiling*float64(n))
		last, left = left[:n], left[n:]
		if len(left) == 0 && markEpochs || step <= traced {
			r.learner.mark(len(r.marks))
			r.marks = append(r.marks, Position{Step: step, Rows: rows, Worked: worked, Seconds: r.at.Seconds})
		}
	}
	r.at.Step, r.at.Rows, r.at.Worked = step, rows, worked
	r.batch, r.rate = last, rate
	return diverged
}
