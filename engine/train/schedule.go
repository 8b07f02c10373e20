package train

import (
	"descent/engine/optim"
	"descent/engine/problem"
)

// scheduled reports whether the lane's rate changes from step to step by itself.
func (l *Lane) scheduled() bool { return l.Spec.Schedule != optim.Constant }

// scheduleFactor multiplies the rate of the update after a position.
func (l *Lane) scheduleFactor(at Position, edit Edit) float64 {
	taken, planned := at.Step, edit.Span
	if l.Budget().Clock != problem.Steps {
		rows := l.EpochRows()
		batch := min(edit.Batch, rows)
		perEpoch := ceilDiv(rows, batch)
		taken = at.Rows/rows*perEpoch + ceilDiv(at.Rows%rows, batch)
		planned *= float64(perEpoch)
	}
	return l.Spec.Schedule.Factor(min(1, float64(taken)/planned))
}

// Rate is that of the lane's next update, with its edits and its schedule.
func (l *Lane) Rate() float64 {
	edit := l.EditAt(l.Now.Step)
	return l.Spec.Rate() * edit.Factor * l.scheduleFactor(l.Now.Position, edit)
}
