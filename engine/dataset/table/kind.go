package table

import (
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// count is a number of cells, and of different ones among them.
type count struct{ cells, distinct int }

func (c count) plus(more count) count { return count{c.cells + more.cells, c.distinct + more.distinct} }

// areStrayWords reports whether the cells that aren't numbers are too few to make a column text.
func areStrayWords(all, numbers count, unit string) bool {
	const (
		fewKinds, fewCells = 3, 2
		// Among numbers of a few values, a word such as 3+ is likelier to be one more category.
		cellsPerStrayIfVaried, cellsPerStray = 20, 100
	)
	words, kinds := all.cells-numbers.cells, all.distinct-numbers.distinct
	if numbers.distinct > manyValues && (kinds <= fewKinds || words <= all.cells/cellsPerStrayIfVaried) {
		return true
	}
	return words == 0 || unit == "" && words < numbers.cells && words <= max(fewCells, all.cells/cellsPerStray)
}

// guessKind tells numbers and dates, perhaps with stray words among them, from text.
func (s *survey) guessKind() (kind Kind, unit string) {
	byUnit := map[string]count{"": {s.plain, len(s.distinctPlain)}}
	all := byUnit[""]
	for _, w := range s.words {
		if s.table.missing.hasAmongValues(w.text) {
			continue
		}
		cells := count{cells: w.count, distinct: 1}
		all = all.plus(cells)
		if u, ok := anyNumber(w.text); ok || isInfinite(w.text) {
			byUnit[u] = byUnit[u].plus(cells)
			if u != "" && (unit == "" || byUnit[u].cells > byUnit[unit].cells) {
				unit = u
			}
		}
	}
	numbers, bare := byUnit[unit], byUnit[""]
	switch {
	case isCurrency(unit):
		numbers = numbers.plus(bare)
	case numbers.cells <= bare.cells:
		numbers, unit = bare, ""
	}
	if areStrayWords(all, numbers, unit) {
		return Number, unit
	}
	dates, sample := 0, s.firstWords()
	for _, w := range sample {
		if isDate(w.text) {
			dates++
		}
	}
	if 2*dates > len(sample) && 2*s.plain < all.cells {
		return Date, ""
	}
	return Text, ""
}

// firstWords speak for the rest where dates are concerned, as trying every layout is slow.
func (s *survey) firstWords() []tally {
	const enough = 50
	return s.words[:min(len(s.words), enough)]
}

func isCurrency(unit string) bool {
	symbol, size := utf8.DecodeRuneInString(unit)
	return size == len(unit) && unicode.Is(unicode.Sc, symbol)
}

func isInfinite(word string) bool {
	if len(word) > len("-Infinity") {
		return false
	}
	value, _ := strconv.ParseFloat(word, 64)
	return math.IsInf(value, 0)
}
