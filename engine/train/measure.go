package train

import (
	"time"

	"descent/engine/history"
)

// record measures the last burst's marks. Only an epoch's end is judged for
// divergence, so that measuring every step changes no result.
func (r *Runner) record(l *Lane) {
	for i, at := range r.marks {
		point := r.measure(i, at)
		l.Curve = l.Curve.Add(point, r.Room.Curve)
		if at.Rows%l.EpochRows() > 0 {
			continue
		}
		l.Epochs = l.Epochs.Add(point, r.Room.Epochs)
		if r.problem.Diverges(point.TrainLoss) {
			if at.Step < r.at.Step {
				r.Replay(l, at.Step)
			}
			l.Diverged = true
			return
		}
	}
}

func (r *Runner) measure(mark int, at Position) history.Point {
	if !r.problem.Small() { // where it is, reading the time would cost as much as measuring
		defer r.noteMeasured(time.Now())
	}
	return at.onClocks(r.learner.at(mark).Measure(), r.problem.EpochRows())
}

func (r *Runner) noteMeasured(began time.Time) {
	r.measured = time.Now()
	r.measureSeconds = r.measured.Sub(began).Seconds()
}

// Settle measures the lane's present state.
func (r *Runner) Settle(l *Lane) {
	r.load(l.Now)
	if !l.Exact() {
		l.Curve = l.Curve.Add(r.measure(present, r.at), r.Room.Curve)
	}
}

// Refresh settles a lane inside a long epoch now and then, so that its curve keeps moving.
func (r *Runner) Refresh(l *Lane) {
	const leastGap, timeShare = 0.1, 0.05 // seconds, and the share of the time that measuring may take
	if time.Since(r.measured).Seconds() > max(leastGap, r.measureSeconds/timeShare) {
		r.Settle(l)
	}
}
