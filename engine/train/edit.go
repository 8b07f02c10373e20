package train

import (
	"math"
	"slices"
	"strings"

	"descent/engine/problem"
)

// An Edit holds from the update after Step until the next edit.
type Edit struct {
	Step   int
	Factor float64 // on the spec's rate
	Batch  int
	Span   float64 // the budget's amount, over which a schedule runs
	// PastStop says that it does so even if the lane stops sooner, as in a version 1 save.
	PastStop bool
}

// EditAt returns the edit that governs the update after step.
func (l *Lane) EditAt(step int) Edit { return l.Edits[l.editsUntil(step)-1] }

// editsUntil counts the edits up to and including a step. The first is always one of them.
func (l *Lane) editsUntil(step int) int {
	count := 1
	for count < len(l.Edits) && l.Edits[count].Step <= step {
		count++
	}
	return count
}

// nextEdit is the step of the first edit after step.
func (l *Lane) nextEdit(step int) int {
	if i := l.editsUntil(step); i < len(l.Edits) {
		return l.Edits[i].Step
	}
	return math.MaxInt
}

// Edit changes the settings from now on. As in any undo history, edits that lay
// ahead are dropped. Seeds that are behind the furthest meet the edit when they get there.
func (l *Lane) Edit(change func(*Edit)) {
	furthest := l.Furthest()
	step := furthest.Now.Step
	edit := l.EditAt(step)
	change(&edit)
	edit.Step, edit.Span = step, l.Budget().Amount

	furthest.rescuing = furthest.rescuing || furthest.Diverged
	l.Edits = slices.Clip(l.Edits[:l.editsUntil(step-1)])
	last := l.Edits[len(l.Edits)-1]
	if edit.Factor != last.Factor || edit.Batch != last.Batch || edit.Span != last.Span {
		l.Edits = append(l.Edits, edit)
	}
	l.TakeSettings(l)
}

// Extend moves the lane to a race with a larger budget. Its schedule goes on as
// if it had been planned for that.
func (l *Lane) Extend(setup *problem.Setup) {
	ahead := l.Edits[l.editsUntil(l.Furthest().Now.Step):]
	l.Setup = setup
	l.Edit(func(*Edit) {})
	for _, edit := range ahead {
		edit.Span = l.Budget().Amount
		l.Edits = append(l.Edits, edit)
	}
	l.TakeSettings(l)
}

// Current is the lane's spec with its edits so far.
func (l *Lane) Current() problem.LaneSpec {
	s, edit := l.Spec, l.EditAt(l.Furthest().Now.Step)
	if rest, ok := strings.CutPrefix(s.Name, problem.BatchKind(s.Batch, l.EpochRows())); ok {
		s.Name = problem.BatchKind(edit.Batch, l.EpochRows()) + rest
	}
	s.Batch = edit.Batch
	if s.HasRate() && edit.Factor != 1 {
		s = s.WithRate(s.Rate() * edit.Factor)
	}
	return s
}
