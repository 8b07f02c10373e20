package table

import (
	"math"
	"regexp"
	"time"
)

// pandas writes dates to JSON as milliseconds since 1970. Taken as plain numbers,
// they would hide that the rows are in time order.

const millisecondsPerDay = 1000 * SecondsPerDay

var dateName = regexp.MustCompile(`(?i)date|time|_at$`)

// holdsMilliseconds reports whether a column of plain numbers in a JSON file is such
// dates. They are of that size, and are whole days or have a name that says so.
// Where dates are expected, either the size or whole days will do.
func (t *Table) holdsMilliseconds(j int, expected bool) bool {
	if !t.isJSON {
		return false
	}
	const year1973, year2286 = 1e11, 1e13
	mayHaveTimes := expected || dateName.MatchString(t.Names[j])
	wholeDays, largest := true, 0.0
	for v := range t.cellsOf(j) {
		if math.IsNaN(v) {
			continue
		}
		wholeDays = wholeDays && math.Mod(v, millisecondsPerDay) == 0
		if !wholeDays && !mayHaveTimes || v != math.Trunc(v) {
			return false
		}
		largest = max(largest, math.Abs(v))
	}
	return expected && wholeDays || year1973 < largest && largest < year2286
}

// readMilliseconds gives the days of the plain numbers.
func (s *survey) readMilliseconds() {
	for row, v := range s.values {
		if !math.IsNaN(v) {
			s.values[row] = daysOf(time.UnixMilli(int64(v)))
		}
	}
}
