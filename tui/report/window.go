package report

import (
	"cmp"
	"math"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/plot"
)

// A Window is the stretch of the clock that is looked at. Its zero value is the whole race.
type Window struct {
	Width float64
	From  float64
	Held  bool // at From; otherwise it keeps up with the foremost lane
}

// Reached is how far on the clock the foremost lane that is on has come.
func Reached(s engine.Snapshot) (reached float64) {
	for _, i := range s.Racing() {
		reached = max(reached, s.Lanes[i].At(s.Clock))
	}
	return reached
}

// wholeRace is an axis from the start that grows in jumps.
func wholeRace(s engine.Snapshot) plot.Axis {
	const firstSeconds = 1e-3
	reached := Reached(s)
	switch {
	case s.Clock == problem.Time && s.Over():
		return plot.Around(0, cmp.Or(reached, firstSeconds))
	case s.Clock == problem.Time: // an estimate of the end would make the axis quiver
		return plot.Growing(cmp.Or(reached, firstSeconds), 0)
	case s.Spec.Budget.Clock == problem.Time:
		return plot.Growing(reached, 0)
	}
	return plot.Growing(reached, s.Span())
}

// Axis is the window on a race as it is now.
func (w Window) Axis(s engine.Snapshot) plot.Axis {
	if w.Width == 0 {
		return wholeRace(s)
	}
	from := w.latest(s)
	if w.Held {
		from = min(from, w.From)
	}
	return plot.Axis{Low: from, High: from + w.Width}
}

// latest is where the window starts when it holds the foremost lane. It moves in
// jumps, so that most frames leave the curves where they are.
func (w Window) latest(s engine.Snapshot) float64 {
	jump := w.Width / 2
	if s.Over() {
		jump = w.Width / 10
	}
	return max(0, math.Ceil((Reached(s)-w.Width)/jump-1e-9)*jump)
}

// Zoomed is the window one round step narrower (1) or wider (−1). It keeps the
// cursor in view if there is one, and else the place that it was at.
func (w Window) Zoomed(s engine.Snapshot, in int, cursor *float64) Window {
	const leastSteps = 4
	now := w.Axis(s)
	width := now.High - now.Low
	rung := analyze.RungOf(width)
	if next := analyze.Rung(rung); in > 0 && next > 0.8*width || in < 0 && next < 1.2*width {
		rung -= in
	}
	zoomed := Window{Width: analyze.Rung(rung), Held: w.Held}
	switch {
	case zoomed.Width >= wholeRace(s).High:
		return Window{}
	case in > 0 && zoomed.Width < leastSteps*StepLength(s):
		return w
	case cursor != nil:
		return zoomed.Around(*cursor)
	case w.Held && now.Low > 0:
		return zoomed.Around((now.Low + now.High) / 2)
	}
	return zoomed
}

// Around is the window held with a place near its middle.
func (w Window) Around(at float64) Window {
	jump := w.Width / 10
	return Window{Width: w.Width, From: max(0, math.Round((at-w.Width/2)/jump)*jump), Held: true}
}

// Moved is the window half its width later (1) or earlier (−1). At the foremost lane it keeps up again.
func (w Window) Moved(s engine.Snapshot, by int) Window {
	if w.Width == 0 {
		return w
	}
	from := max(0, w.Axis(s).Low+float64(by)*w.Width/2)
	return Window{Width: w.Width, From: from, Held: by < 0 || from < w.latest(s)}
}

// StepLength is how far on the clock one step goes, in the lane whose steps are shortest.
func StepLength(s engine.Snapshot) float64 {
	length := wholeRace(s).High
	for _, i := range s.Racing() {
		if l := &s.Lanes[i]; l.Now.Step > 0 {
			length = min(length, l.At(s.Clock)/float64(l.Now.Step))
		}
	}
	return length
}
