package table

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// guessKind tells numbers and dates, perhaps with stray words among them, from text.
func (s *survey) guessKind() (kind Kind, unit string) {
	type count struct{ cells, distinct int }
	byUnit := map[string]count{"": {s.plain, len(s.distinctPlain)}}
	all := byUnit[""]
	for _, w := range s.words {
		if isBlank(w.text) {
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

	// Trying every layout is slow, so the first words speak for the rest.
	dates, sample := 0, s.words[:min(len(s.words), 50)]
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

func isCurrency(unit string) bool {
	symbol, size := utf8.DecodeRuneInString(unit)
	return size == len(unit) && unicode.Is(unicode.Sc, symbol)
}

func isInfinite(word string) bool {
	if len(word) > 12 {
		return false
	}
	value, _ := strconv.ParseFloat(word, 64)
	return math.IsInf(value, 0)
}

const (
	mendOrDrop    = "; mend the cell, or --drop the column"
	ambiguousMark = "could have a decimal mark or a thousands mark; save the numbers with no thousands marks, and fractions like 1.2340"
)

func (s *survey) errorf(row int, format string, args ...any) error {
	return s.table.CellErrorf(row, s.column, format, args...)
}

func (s *survey) readNumbers(unit string) error {
	// 5 among $7 and $9 is $5, but 500 among 7k and 9k isn't 500k.
	optionalUnit := unit == "" || isCurrency(unit)
	if !optionalUnit && s.plain > 0 {
		return s.errorf(s.firstPlain, "%v lacks the unit %.20q of the other cells"+mendOrDrop, s.values[s.firstPlain], unit)
	}
	// The file's decimal mark holds, unless this column plainly has its own.
	mark := s.table.mark
	if !s.hasFractions {
		for _, w := range s.words {
			if own := markOf(w.text); own != 0 {
				mark = own
				break
			}
		}
	}
	if s.hasFractions && mark == 0 {
		mark = '.'
	}
	meanings, stray := s.read(func(word string) (float64, bool) {
		value, u, ok := writtenNumber(word, cmp.Or(mark, '.'))
		if ok && mark == 0 {
			ok = !strings.Contains(word, ",") // 1.234 is taken as it stands, 1,234 is not
		}
		return value, ok && (u == unit || u == "" && optionalUnit)
	})
	if stray == nil {
		s.assign(meanings)
		return nil
	}
	cause := "is not a number, unlike the rest of the column" + mendOrDrop
	switch u, isNumber := anyNumber(stray.text); {
	case isInfinite(stray.text):
		cause = "is not a finite number" + mendOrDrop
	case isNumber && (u == unit || u == "") && mark == 0:
		cause = ambiguousMark
	case isNumber && (u == unit || u == ""):
		cause = "has another decimal mark than the rest of the column" + mendOrDrop
	}
	return s.errorf(stray.firstRow, "%.40q %s", stray.text, cause)
}

// readDates uses the one calendar that reads every word. If two do and they
// disagree, only a known one can settle it.
func (s *survey) readDates(known calendar) (calendar, error) {
	if s.plain > 0 {
		return nil, s.errorf(s.firstPlain, "%v is not a date, unlike the rest of the column"+mendOrDrop, s.values[s.firstPlain])
	}
	if known != nil {
		if days, stray := s.read(known.reader()); stray == nil {
			s.assign(days)
			return known, nil
		}
	}
	var (
		chosen   calendar
		days     []float64
		furthest *tally
	)
	for _, c := range calendars {
		meanings, stray := s.read(c.reader())
		switch {
		case stray != nil:
			if furthest == nil || stray.firstRow > furthest.firstRow {
				furthest = stray
			}
		case chosen == nil:
			chosen, days = c, meanings
		default:
			for i, w := range s.words {
				if cmp.Compare(days[i], meanings[i]) != 0 {
					return nil, s.errorf(w.firstRow,
						"%.40q could be day first or month first; write dates like 2024-01-31, or --drop the column", w.text)
				}
			}
		}
	}
	if chosen == nil {
		return nil, s.errorf(furthest.firstRow, "%.40q is not a date like the rest of the column"+mendOrDrop, furthest.text)
	}
	s.assign(days)
	return chosen, nil
}
