package table

import (
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// guessKind tells numbers and dates, perhaps with stray words among them, from text.
func (s *survey) guessKind() (kind Kind, unit string) {
	type count struct{ cells, distinct int }
	byUnit := map[string]count{"": {s.plain, len(s.distinctPlain)}}
	all := byUnit[""]
	for _, w := range s.words {
		if s.table.missing.hasAmongValues(w.text) {
			continue
		}
		all = count{all.cells + w.count, all.distinct + 1}
		if u, ok := anyNumber(w.text); ok || isInfinite(w.text) {
			byUnit[u] = count{byUnit[u].cells + w.count, byUnit[u].distinct + 1}
			if u != "" && (unit == "" || byUnit[u].cells > byUnit[unit].cells) {
				unit = u
			}
		}
	}
	numbers, bare := byUnit[unit], byUnit[""]
	switch {
	case isCurrency(unit):
		numbers = count{numbers.cells + bare.cells, numbers.distinct + bare.distinct}
	case numbers.cells <= bare.cells:
		numbers, unit = bare, ""
	}
	others := count{all.cells - numbers.cells, all.distinct - numbers.distinct}
	varied := numbers.distinct > manyValues
	switch {
	case others.cells == 0,
		varied && (others.distinct <= 3 || others.cells <= all.cells/20),
		unit == "" && others.cells < numbers.cells && others.cells <= max(2, all.cells/100):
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
