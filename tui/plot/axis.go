package plot

import (
	"math"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// An Axis maps values from Low to High onto 0…1. On a canvas, those are the
// centres of its first and last cells.
type Axis struct {
	Low, High float64
	Log       bool
}

// even turns a value into one that is spaced evenly along the axis.
func (a Axis) even(value float64) float64 {
	if a.Log {
		return math.Log10(max(value, 0))
	}
	return value
}

// Share is how far along the axis a value lies.
func (a Axis) Share(value float64) float64 {
	return (a.even(value) - a.even(a.Low)) / (a.even(a.High) - a.even(a.Low))
}

// Value is the inverse of Share.
func (a Axis) Value(share float64) float64 {
	value := a.even(a.Low) + share*(a.even(a.High)-a.even(a.Low))
	if a.Log {
		return math.Pow(10, value)
	}
	return value
}

// slack absorbs rounding where a value is compared with a round one.
const slack = 1e-9

// roundUp is the least of 1, 2 or 5 times a power of ten that is at least x.
func roundUp(x float64) float64 { return roundUpTo(x, 1, 2, 5) }

func roundUpTo(x float64, leadings ...float64) float64 {
	decade := math.Pow(10, math.Floor(math.Log10(x)))
	for _, leading := range leadings {
		if leading*decade >= x*(1-slack) {
			return leading * decade
		}
	}
	return 10 * decade
}

// Around is a linear axis that covers low…high. Its ends are round, so it stays
// put while the data moves a little.
func Around(low, high float64) Axis {
	const jumps = 20
	if size := max(math.Abs(low), math.Abs(high)); high-low <= slack*size || size < tiny {
		margin := size / 10
		if size < tiny {
			margin = 1
		}
		low, high = low-margin, high+margin
	}
	step := roundUp((high - low) / jumps)
	return Axis{Low: math.Floor(low/step) * step, High: math.Ceil(high/step) * step}
}

// Growing is an axis from 0 that covers reached. It grows in round jumps, up to end.
func Growing(reached, end float64) Axis {
	high := roundUp(max(reached, slack))
	if reached == 0 {
		high = 1
	}
	if end >= reached && end > 0 {
		high = min(high, end)
	}
	return Axis{High: high}
}

// A Format writes a tick's value.
type Format func(float64) string

// Number is the usual Format.
func Number(x float64) string { return look.Short(x, 12) }

// An area is the part of a canvas inside the axes' labels.
type area struct {
	*Canvas
	left, columns, rows int
}

// gutter is the width of a y axis with its labels.
func gutter(y ruler, format Format) (width int) {
	for _, tick := range y.ticks {
		width = max(width, ansi.StringWidth(format(tick)))
	}
	return width + 1
}

// labelY draws the y axis, with each label on the row of its value.
func (a area) labelY(y ruler, format Format) {
	for row := range a.rows {
		a.write(a.left-1, row, "│", look.Faint, ground)
	}
	for _, tick := range y.ticks {
		text, row := format(tick), a.rows-1-y.cell(tick)
		a.write(a.left-1-ansi.StringWidth(text), row, text, look.Dim, sign)
		a.write(a.left-1, row, "┤", look.Faint, ground)
	}
}

// labelX writes each of x's labels that fits centred under its column, left of
// the limit. If there are two rows below the area, the first has the axis.
func (a area) labelX(x ruler, format Format, limit int) {
	ruled := a.height-a.rows > 1
	if ruled {
		a.write(a.left-1, a.rows, "╰", look.Faint, ground)
		for column := range x.cells {
			a.write(a.left+column, a.rows, "─", look.Faint, ground)
		}
	}
	free := 0
	for _, tick := range x.ticks {
		text, column := format(tick), a.left+x.cell(tick)
		size := ansi.StringWidth(text)
		if ruled {
			a.write(column, a.rows, "┬", look.Faint, ground)
		}
		if start := column - size/2; start >= free && start+size <= limit {
			a.write(start, a.height-1, text, look.Dim, ground)
			free = start + size + 1
		}
	}
}
