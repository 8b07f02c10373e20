package train

import "descent/engine/optim"

// A Stretch is a run of steps over which a lane's settings follow one formula.
type Stretch struct {
	End   int // the first step after it, counting from 0
	Batch int
	Rate  float64 // before the schedule and the warm-up
	// At step t, the schedule has run for t + Lead of its Planned steps.
	Lead    int
	Planned float64
}

// Stretches divides the steps that the lane has taken. There is always at least one.
func (l *Lane) Stretches() (stretches []Stretch) {
	rows := l.EpochRows()
	for at := (Position{}); len(stretches) == 0 || at.Step < l.Now.Step; {
		edit := l.EditAt(at.Step)
		taken, planned := l.scheduleSteps(at, edit)
		s := Stretch{Batch: min(edit.Batch, rows), Rate: l.Spec.Rate() * edit.Factor, Lead: taken - at.Step, Planned: planned}
		steps := min(l.nextEdit(at.Step), l.Now.Step) - at.Step
		if done := at.Rows % rows; done > 0 {
			// With a new batch size, the rest of this epoch may have a step more than its share.
			steps = min(steps, StepsIn(rows-done, s.Batch))
			at.Rows += min(steps*s.Batch, rows-done)
		} else {
			perEpoch := StepsIn(rows, s.Batch)
			at.Rows += steps/perEpoch*rows + steps%perEpoch*s.Batch
		}
		at.Step += steps
		if l.Spec.Schedule == optim.Constant {
			s.Lead, s.Planned = 0, 0
		}
		stretches = joined(stretches, s, at.Step)
	}
	return stretches
}

// joined appends a stretch with the given end, or lengthens the last if it is alike.
func joined(stretches []Stretch, s Stretch, end int) []Stretch {
	if last := len(stretches) - 1; last >= 0 {
		s.End = stretches[last].End
		if s == stretches[last] {
			stretches = stretches[:last]
		}
	}
	s.End = end
	return append(stretches, s)
}
