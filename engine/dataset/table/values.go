package table

import (
	"cmp"
	"fmt"
	"strings"
)

const ambiguousMark = "could have a decimal mark or a thousands mark; save the numbers with no thousands marks, and fractions like 1.2340"

func (s *survey) mendOrDrop() string { return "; mend the cell" + s.orDrop }

func (s *survey) errorf(row int, format string, args ...any) error {
	return s.table.CellErrorf(row, s.column, format, args...)
}

// strayAdvice offers the ways past a word that doesn't belong in its column.
func (s *survey) strayAdvice(word string) string {
	return fmt.Sprintf("; if it means missing give %.80s, or else mend the cell%s", s.table.naFlag(word), s.orDrop)
}

// readNumbers gives the words their values, and r the column's own decimal mark if it has one.
func (s *survey) readNumbers(r *Reading) error {
	unit := r.Unit
	// 5 among $7 and $9 is $5, but 500 among 7k and 9k isn't 500k.
	optionalUnit := unit == "" || isCurrency(unit)
	if !optionalUnit && s.plain > 0 {
		return s.errorf(s.firstPlain, "%v lacks the unit %.20q of the other cells%s", s.values[s.firstPlain], unit, s.mendOrDrop())
	}
	// The file's decimal mark holds, unless this column plainly has its own.
	mark := cmp.Or(markFrom(r.Mark), s.table.mark)
	if !s.hasFractions {
		for _, w := range s.words {
			if own := markOf(w.text); own != 0 {
				mark = own
				break
			}
		}
	}
	if s.hasFractions {
		mark = cmp.Or(s.table.mark, '.')
	}
	if mark != s.table.mark {
		r.Mark = spellMark(mark)
	}
	meanings, stray := s.read(func(word string) (float64, bool) {
		value, u, ok := writtenNumber(word, cmp.Or(mark, '.'))
		if ok && mark == 0 {
			ok = !strings.Contains(word, ",") // 1.234 is taken as it stands, 1,234 is not
		}
		return value, ok && (u == unit || u == "" && optionalUnit)
	})
	if stray == nil {
		s.table.missing.erase(meanings)
		s.assign(meanings)
		return nil
	}
	cause := "is not a number, unlike the rest of the column" + s.strayAdvice(stray.text)
	switch u, isNumber := anyNumber(stray.text); {
	case isInfinite(stray.text):
		cause = "is not a finite number" + s.strayAdvice(stray.text)
	case isNumber && (u == unit || u == "") && mark == 0:
		cause = ambiguousMark
	case isNumber && (u == unit || u == ""):
		cause = "has another decimal mark than the rest of the column" + s.mendOrDrop()
	}
	return s.errorf(stray.firstRow, "%.40q %s", stray.text, cause)
}

// readDates uses the one calendar that reads every word, and names it in r. If
// two do and they disagree, only one that r names already can settle it.
func (s *survey) readDates(r *Reading) error {
	if s.plain > 0 {
		return s.errorf(s.firstPlain, "%v is not a date, unlike the rest of the column%s", s.values[s.firstPlain], s.mendOrDrop())
	}
	var (
		chosen string
		days   []float64
		clash  *tally // a word that two calendars read differently
	)
	for _, c := range calendars {
		if !c.follows(r.Calendar) {
			continue
		}
		meanings, stray := s.read(c.reader())
		switch {
		case stray != nil:
		case c.name == r.Calendar:
			s.assign(meanings)
			return nil
		case chosen == "":
			chosen, days = c.name, meanings
		default:
			for i := 0; i < len(days) && clash == nil; i++ {
				if cmp.Compare(days[i], meanings[i]) != 0 {
					clash = &s.words[i]
				}
			}
		}
	}
	switch {
	case chosen == "":
		stray := s.strayDate(r.Calendar)
		return s.errorf(stray.firstRow, "%.40q is not a date like the rest of the column%s", stray.text, s.strayAdvice(stray.text))
	case clash != nil:
		return s.errorf(clash.firstRow,
			"%.40q could be day first or month first; write dates like 2024-01-31%s", clash.text, s.orDrop)
	}
	r.Calendar = chosen
	s.assign(days)
	return nil
}

// strayDate returns the first word that is beyond the calendar that does best.
func (s *survey) strayDate(earlier string) (stray *tally) {
	most := -1
	for _, c := range calendars {
		if !c.follows(earlier) {
			continue
		}
		read, dates := c.reader(), 0
		for _, w := range s.firstWords() {
			if _, ok := read(w.text); ok {
				dates++
			}
		}
		_, first := s.read(read)
		if dates > most || dates == most && first.firstRow > stray.firstRow {
			stray, most = first, dates
		}
	}
	return stray
}
