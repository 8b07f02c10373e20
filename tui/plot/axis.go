package plot

import (
	"math"
	"unicode/utf8"

	"descent/tui/look"
)

// An Axis maps values from Low to High onto 0…1.
type Axis struct {
	Low, High float64
	Log       bool
}

func (a Axis) share(value float64) float64 {
	if a.Log {
		return (math.Log(max(value, 0)) - math.Log(a.Low)) / (math.Log(a.High) - math.Log(a.Low))
	}
	return (value - a.Low) / (a.High - a.Low)
}

func (a Axis) value(share float64) float64 { return a.Low + share*(a.High-a.Low) }

// roundUp is the least of 1, 2 or 5 times a power of ten that is at least x.
func roundUp(x float64) float64 { return roundUpTo(x, 1, 2, 5) }

func roundUpTo(x float64, leadings ...float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(x)))
	for _, leading := range leadings {
		if leading*decade >= x*(1-1e-12) {
			return leading * decade
		}
	}
	return 10 * decade
}

// Around is a linear axis that covers low…high. Its ends are round, so it stays
// put while the data moves a little.
func Around(low, high float64) Axis {
	if size := max(math.Abs(low), math.Abs(high)); high-low <= 1e-9*size {
		margin := 0.1 * size
		if size == 0 {
			margin = 1
		}
		low, high = low-margin, high+margin
	}
	step := roundUp((high - low) / 12)
	return Axis{Low: math.Floor(low/step) * step, High: math.Ceil(high/step) * step}
}

// Growing is an axis from 0 that covers reached. It grows in round jumps, up to end.
func Growing(reached, end float64) Axis {
	high := roundUp(max(reached, 1e-9))
	if reached == 0 {
		high = 1
	}
	if end >= reached && end > 0 {
		high = min(high, end)
	}
	return Axis{High: high}
}

// ticks returns at most about n round values on the axis.
func (a Axis) ticks(n int) (ticks []float64) {
	n = max(n, 1)
	if decades := math.Log10(a.High / a.Low); a.Log && decades > 0.99 {
		stride, leading := math.Ceil(decades/float64(n)), []float64{1}
		if decades*3 <= float64(n)+1 {
			leading = []float64{1, 2, 5}
		} else if decades*2 <= float64(n)+1 {
			leading = []float64{1, 3}
		}
		for e := math.Floor(math.Log10(a.Low)/stride) * stride; e <= math.Log10(a.High)+1e-9; e += stride {
			for _, l := range leading {
				if tick := l * math.Pow(10, e); tick >= a.Low*(1-1e-9) && tick <= a.High*(1+1e-9) {
					ticks = append(ticks, tick)
				}
			}
		}
		return ticks
	}
	// One label gives no scale, so a coarse step that leaves fewer than two is refined.
	for more := n; len(ticks) < 2 && more <= n+3; more++ {
		step := roundUp((a.High - a.Low) / float64(more))
		first := math.Ceil(a.Low/step - 1e-9)
		ticks = nil
		for i := range more + 1 {
			if tick := (first + float64(i)) * step; tick <= a.High+1e-9*step {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// A Format writes a tick's value.
type Format func(float64) string

// Number is the usual Format.
func Number(x float64) string { return look.Short(x, 10) }

// An area is the part of a canvas inside the axes' labels.
type area struct {
	*Canvas
	left, columns, rows int
}

// newArea leaves room on the left for y's labels, and below for x's, and writes
// y's. Each is on the row that a point of that value would be drawn on.
func newArea(theme look.Theme, width, height, gutter int, y Axis, format Format, rowOf func(share float64, rows int) int) area {
	a := area{Canvas: newCanvas(theme, width, height), left: gutter, rows: height - 1}
	ticks := y.ticks(min(8, max(2, a.rows/2)))
	for _, tick := range ticks {
		a.left = max(a.left, utf8.RuneCountInString(format(tick))+1)
	}
	if a.columns = width - a.left; a.rows < 2 || a.columns < 3 {
		return area{Canvas: a.Canvas}
	}
	for row := range a.rows {
		a.put(a.left-1, row, '│', look.Faint)
	}
	for _, tick := range ticks {
		text := format(tick)
		if row := rowOf(y.share(tick), a.rows); a.at(a.left-1, row).glyph != '┤' {
			a.text(a.left-1-utf8.RuneCountInString(text), row, text, look.Dim)
			a.put(a.left-1, row, '┤', look.Faint)
		}
	}
	return a
}

// labelX writes x's labels, each centred under its column where there is room.
func (a area) labelX(x Axis, format Format, columns, reserved int) {
	free := 0
	for _, tick := range x.ticks(max(2, columns/6)) {
		text := format(tick)
		size := utf8.RuneCountInString(text)
		centred := a.left + int(math.Round(x.share(tick)*float64(columns-1))) - (size-1)/2
		if start := min(centred, a.width-reserved-size); start >= free && centred-start <= size/2 {
			a.text(start, a.rows, text, look.Dim)
			free = start + size + 1
		}
	}
}
