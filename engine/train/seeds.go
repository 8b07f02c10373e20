package train

import (
	"iter"
	"slices"

	"descent/engine/history"
)

// Seeds yields the lane's run on each seed: the lane itself, and then its repeats.
func (l *Lane) Seeds() iter.Seq2[int, *Lane] {
	return func(yield func(int, *Lane) bool) {
		for k := range 1 + len(l.Repeats) {
			if !yield(k, l.OnSeed(k)) {
				return
			}
		}
	}
}

// OnSeed is the lane's run on the race's seed plus k.
func (l *Lane) OnSeed(k int) *Lane {
	if k == 0 {
		return l
	}
	return &l.Repeats[k-1]
}

// Furthest is the run that has taken the most steps, and of several the first that has not diverged.
func (l *Lane) Furthest() *Lane {
	furthest := l
	for _, run := range l.Seeds() {
		ahead := run.Now.Step - furthest.Now.Step
		if ahead > 0 || ahead == 0 && furthest.Diverged && !run.Diverged {
			furthest = run
		}
	}
	return furthest
}

// DivergedSeeds counts the runs that have diverged.
func (l *Lane) DivergedSeeds() (count int) {
	for _, run := range l.Seeds() {
		if run.Diverged {
			count++
		}
	}
	return count
}

// Started reports whether the lane takes part in its race, or has.
func (l *Lane) Started() bool { return l.On || l.Furthest().Now.Step > 0 }

// TakeSettings gives each of the lane's runs the settings of one run.
func (l *Lane) TakeSettings(from *Lane) {
	for _, run := range l.Seeds() {
		run.Setup, run.Spec, run.AutoRate = from.Setup, from.Spec, from.AutoRate
		run.On, run.Edits = from.On, from.Edits
	}
}

// Clone returns a lane whose runs can be replaced without changing those of l.
func (l *Lane) Clone() Lane {
	clone := *l
	clone.Repeats = slices.Clone(l.Repeats)
	return clone
}

// Fork returns a clone that can go on apart from l.
func (l *Lane) Fork() Lane {
	fork := l.Clone()
	for _, run := range fork.Seeds() {
		run.Curve, run.Epochs = slices.Clip(run.Curve), slices.Clip(run.Epochs)
	}
	return fork
}

// FitInto thins the past of each run that has more than its room.
func (l *Lane) FitInto(room history.Room) {
	for _, run := range l.Seeds() {
		run.Curve, run.Epochs = run.Curve.Within(room.Curve), run.Epochs.Within(room.Epochs)
		run.Past = run.Past.Within(room.CheckpointBytes)
	}
}
