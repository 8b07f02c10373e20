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

// LossDigits is how many significant digits a loss usually has.
const LossDigits = 4

// Loss has the usual digits.
func Loss(x float64) string { return Figure(x, LossDigits) }

// Figure has exactly so many significant digits, so that a column of them lines up.
func Figure(x float64, digits int) string {
	if math.IsNaN(x) {
		return Absent
	}
	scientific := strconv.FormatFloat(x, 'e', digits-1, 64)
	x, _ = strconv.ParseFloat(scientific, 64)
	switch size := math.Abs(x); {
	case size >= 1e7 || size < 1e-3 && size > 0:
		return tidyExponent.Replace(scientific)
	case size >= math.Pow10(digits-1): // as an RMSE in dollars may be
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.*g", digits, x)
}

// DigitsToTell is the fewest significant digits, from least up, at which no two
// different values look the same. It gives up on those that are all but equal.
func DigitsToTell(least int, values ...float64) int {
	const most = 8
	distinct := func(digits int) int {
		seen := map[string]bool{}
		for _, value := range values {
			seen[strconv.FormatFloat(value, 'e', digits-1, 64)] = true
		}
		return len(seen)
	}
	digits, all := least, distinct(most)
	for distinct(digits) < all {
		digits++
	}
	return digits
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
