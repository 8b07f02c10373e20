package table

import (
	"bytes"
	"slices"
)

// isNumberedHeader recognises names like 0,1,2 (from pandas), label,1,2,3 or
// country,2021,2022,2023 over rows that don't count up themselves.
func (l *layout) isNumberedHeader(i, words int) bool {
	r, later := l.records[i], l.records[i+1:]
	start, length := countsUp(r.cells)
	const fewestRows, earliestYear = 5, 1900
	switch {
	case isEmpty(r.cells[0]) && start == 0 && length > 0 && startsWithRowNames(later): // above pandas's index
		return true
	case length < 2:
		return false
	case words > 0:
	case start != 0 && start < earliestYear, len(later) < fewestRows:
		return false
	case length == 2: // which may well be a row
		return start == 0 && l.width == 2 && (standsOut(0, later) || standsOut(1, later))
	}
	return !slices.ContainsFunc(later, func(o record) bool {
		_, n := countsUp(o.cells)
		return n == length
	})
}

// standsOut reports whether the number j would be out of place in column j: far
// from all its values, or the only short one among long fractions.
func standsOut(j int, records []record) bool {
	const longFraction = 8 // characters
	var values []float64
	long := 0
	for _, r := range records {
		if !r.fits {
			continue
		}
		if value, ok := plainNumber(r.cells[j], '.'); ok {
			values = append(values, value)
		}
		if all(r.cells, func(cell []byte) bool { return len(cell) >= longFraction && bytes.ContainsRune(cell, '.') }) {
			long++
		}
	}
	if len(values) == 0 {
		return false
	}
	low, high := slices.Min(values), slices.Max(values)
	return max(low-float64(j), float64(j)-high) > high-low || long == len(records)
}

// countsUp returns the first of a record's numbers and how many there are, if
// they are whole and each is one more than the last.
func countsUp(cells [][]byte) (start float64, length int) {
	for _, cell := range cells {
		value, ok := plainNumber(cell, '.')
		if !ok {
			continue
		}
		if length == 0 {
			start = value
		}
		if value != start+float64(length) || bytes.ContainsRune(cell, '.') {
			return 0, 0
		}
		length++
	}
	return start, length
}
