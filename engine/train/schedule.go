package train

import (
	"descent/engine/optim"
	"descent/engine/problem"
)

// scheduled reports whether the lane's rate still changes by itself after some step.
func (l *Lane) scheduled(after int) bool {
	return l.Spec.Schedule != optim.Constant || float64(after) < l.Spec.Warmup()
}

// scheduleSteps is how many steps the schedule has run for at a position, and how
// many it has in all. It ends with the budget, or at the lane's stop if that comes first.
func (l *Lane) scheduleSteps(at Position, edit Edit) (taken int, planned float64) {
	taken, planned = l.budgetSteps(at, edit)
	if stop := l.Spec.Stop; stop > 0 && !edit.PastStop && float64(stop-at.Step) < planned-float64(taken) {
		return at.Step, float64(stop)
	}
	return taken, planned
}

func (l *Lane) budgetSteps(at Position, edit Edit) (taken int, planned float64) {
	if l.Budget().Clock == problem.Steps {
		return at.Step, edit.Span
	}
	rows := l.EpochRows()
	batch := min(edit.Batch, rows)
	perEpoch := StepsIn(rows, batch)
	return at.Rows/rows*perEpoch + StepsIn(at.Rows%rows, batch), edit.Span * float64(perEpoch)
}

// scheduleFactor multiplies the rate of the update after a position.
func (l *Lane) scheduleFactor(at Position, edit Edit, warmup float64) float64 {
	taken, planned := l.scheduleSteps(at, edit)
	factor := l.Spec.Schedule.Factor(min(1, float64(taken)/planned))
	if step := float64(at.Step + 1); step < warmup {
		factor *= step / warmup
	}
	return factor
}

// Rate is that of the lane's next update, with its edits and its schedule.
func (l *Lane) Rate() float64 {
	edit := l.EditAt(l.Now.Step)
	return l.Spec.Rate() * edit.Factor * l.scheduleFactor(l.Now.Position, edit, l.Spec.Warmup())
}
