package look

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Absent stands for a figure that there isn't.
const Absent = "–"

// Loss has four significant digits.
func Loss(x float64) string {
	if math.IsNaN(x) {
		return Absent
	}
	if x >= 9999.5 && x < 1e7 { // as an RMSE in dollars may be
		x, _ = strconv.ParseFloat(fmt.Sprintf("%.3e", x), 64)
		return fmt.Sprintf("%.0f", x)
	}
	if x != 0 && math.Abs(x) < 0.99995e-3 {
		return tidyExponent.Replace(fmt.Sprintf("%.3e", x))
	}
	return tidyExponent.Replace(strings.TrimSuffix(fmt.Sprintf("%#.4g", x), "."))
}

var tidyExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Short has at most so many significant digits, and no padding.
func Short(x float64, digits int) string {
	if math.IsNaN(x) {
		return Absent
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	if x == 0 {
		return "0"
	}
	if size := math.Abs(x); size >= 1e-4 && size < 1e6 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return tidyExponent.Replace(strconv.FormatFloat(x, 'e', -1, 64))
}

// Count has commas between its thousands.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Counted is a count and its noun.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Epoch is whole where it can be, and never rounds up to one that hasn't ended.
func Epoch(x float64) string {
	if x < 1 {
		return Short(min(x, 0.99), 2)
	}
	return humanize.Commaf(math.Floor(x*100+1e-6) / 100)
}

// Percent has one decimal.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return Absent
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

// Seconds has three significant digits and a unit.
func Seconds(s float64) string {
	switch {
	case s == 0:
		return "0"
	case s < 1e-3:
		return Short(s*1e6, 3) + "µs"
	case s < 1:
		return Short(s*1e3, 3) + "ms"
	}
	return Short(s, 3) + "s"
}
