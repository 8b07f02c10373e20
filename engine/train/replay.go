package train

import (
	"runtime"
	"slices"
	"time"
)

// Replay brings the runner to an earlier step of l, from the last checkpoint
// before it. Of l it changes only the checkpoints.
func (r *Runner) Replay(l *Lane, step int) { r.replayUntil(l, step, time.Time{}) }

// replayUntil stops at the deadline, unless that is zero, and leaves a checkpoint there to go on from.
func (r *Runner) replayUntil(l *Lane, step int, deadline time.Time) {
	l.Past = l.Past.until(step)
	from := origin(r.problem)
	if l.Now.Step <= step {
		from = l.Now
	} else if len(l.Past) > 0 {
		from = l.Past[len(l.Past)-1]
	}
	r.load(from)
	for r.at.Step < step && r.ctx.Err() == nil {
		r.burst(l, UntilStep(step), AtEnd)
		r.at.Seconds = l.PointAt(r.at.Step).Seconds // what the steps first took: replaying is not the lane's time
		if r.at.Step < step && !deadline.IsZero() && time.Now().After(deadline) {
			r.holds = r.Capture()
			l.Past = l.Past.plus(r.holds, r.Room.CheckpointBytes)
			return
		}
		// Checkpoints ever closer to the goal make the next steps back quick.
		left := l.PointAt(step).Seconds - r.at.Seconds
		if r.at.Seconds-from.Seconds > max(checkpointSeconds, left) {
			from = r.Capture()
			l.Past = l.Past.with(from, r.Room.CheckpointBytes)
		}
		runtime.Gosched()
	}
}

// Rewind takes l back to an earlier step, with its history.
func (r *Runner) Rewind(l *Lane, step int) { r.RewindUntil(l, step, time.Time{}) }

// RewindUntil is Rewind with a deadline, unless that is zero. If it runs out of
// time l stays where it was, and the next call goes on with the work.
func (r *Runner) RewindUntil(l *Lane, step int, deadline time.Time) {
	latest := l.EditAt(l.Now.Step)
	r.replayUntil(l, step, deadline)
	if r.at.Step < step {
		return
	}
	l.Curve, l.Epochs, l.Diverged = l.Curve.Until(step), l.Epochs.Until(step), false
	r.commit(l)
	if l.rescuing {
		l.Edit(func(e *Edit) { *e = latest })
	}
	r.Settle(l)
	if r.at.Rows%l.EpochRows() == 0 {
		l.Epochs = l.Epochs.Add(l.Curve.Last(), r.Room.Epochs)
	}
}

// An Update is what went into one step.
type Update struct {
	Rows      []int32
	Rate      float64
	LookAhead []float64 // where the gradient was taken, if not at θ
}

// StepOnce takes the step of l that follows the state that the runner holds. It leaves l alone.
func (r *Runner) StepOnce(l *Lane) Update {
	r.burst(l, UntilStep(r.at.Step+1), AtEnd)
	return Update{Rows: slices.Clone(r.batch), Rate: r.rate, LookAhead: r.learner.lookedAhead()}
}
