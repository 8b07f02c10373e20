package dashboard

import (
	"math"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/report"
)

// A gaze is the part of one clock that the charts and the surface show, and the cursor on it.
type gaze struct {
	clock  problem.Clock
	window report.Window
	cursor *float64
}

// on is the gaze on a clock. Places on one clock mean nothing on another.
func (g gaze) on(clock problem.Clock) gaze {
	if g.clock != clock {
		return gaze{clock: clock}
	}
	return g
}

// narrowed reports whether there is a window or a cursor.
func (g gaze) narrowed() bool { return g.window.Width > 0 || g.cursor != nil }

func (d *Dashboard) zoomClock(v *view, key string) {
	d.gaze = v.gaze
	d.gaze.window = v.gaze.window.Zoomed(v.now, sign(key), v.gaze.cursor)
}

func (d *Dashboard) moveWindow(v *view, key string) {
	if v.gaze.window.Width == 0 {
		d.message = "the whole race is in view; . zooms in"
		return
	}
	d.gaze = v.gaze
	d.gaze.window = v.gaze.window.Moved(v.now, sign(key))
	if axis := d.gaze.window.Axis(v.now); d.gaze.cursor != nil {
		d.gaze.cursor = new(max(axis.Low, min(axis.High, *d.gaze.cursor)))
	}
}

// moveCursor goes by round amounts of about a column, or ten of them for a capital.
// The first press puts the cursor at the end of what is in view.
func (d *Dashboard) moveCursor(v *view, key string) {
	const places, leap = 50, 10
	d.gaze = v.gaze
	axis, reached := v.gaze.window.Axis(v.now), report.Reached(v.now)
	if v.gaze.cursor == nil {
		d.gaze.cursor = new(min(axis.High, reached))
		return
	}
	stride := analyze.Rung(analyze.RungOf(max((axis.High-axis.Low)/places, report.StepLength(v.now))))
	by := float64(sign(key))
	if key == "H" || key == "L" {
		by *= leap
	}
	at := max(0, min(reached, (math.Round(*v.gaze.cursor/stride)+by)*stride))
	d.gaze.cursor = &at
	if v.gaze.window.Width > 0 && (at < axis.Low || at > axis.High) {
		d.gaze.window = v.gaze.window.Around(at)
	}
}

// readings are the lanes' values at the cursor, in the lines under a chart.
func readings(v *view, shown report.Plot, a area) []string {
	if shown.Cursor == nil {
		return nil
	}
	var values []float64
	for _, lane := range v.now.Racing() {
		value, _ := shown.Reading(lane, shown.Metric)
		values = append(values, value)
	}
	digits := look.DigitsToTell(look.LossDigits, values...)
	place := look.Short(*shown.Cursor, 9)
	if v.now.Clock == problem.Time {
		place = look.Seconds(*shown.Cursor)
	}
	parts := []string{v.Theme.Paint(look.Strong, "┊ "+report.ClockUnit(v.now.Clock)+" "+place)}
	for _, lane := range v.now.Racing() {
		text := look.Absent
		if value, reached := shown.Reading(lane, shown.Metric); reached {
			text = shown.Metric.Figure(value, digits)
			if shown.WithTest {
				test, _ := shown.Reading(lane, report.TestLoss)
				text += "/" + report.TestLoss.Format(test)
			}
		}
		parts = append(parts, v.Theme.Paint(look.LaneInk(lane), string(look.LaneMark(lane))+": "+text))
	}
	lines := look.Flow(parts, a.width)
	return lines[:min(len(lines), a.height/2)]
}
