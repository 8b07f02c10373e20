package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"
)

// readHeader takes the names from the lines above the data, and returns the
// sampled records from the first row of data on.
func (t *Table) readHeader(l *layout) ([]record, error) {
	first := l.firstRow()
	above, data := l.records[:first], l.records[first:]

	// Titles and rows of groups or units have fewer different cells than the names do.
	header, most := -1, 0
	for i, r := range above {
		distinct := map[string]bool{"": true}
		for _, cell := range r.cells {
			distinct[string(cell)] = true
		}
		score := 2 * len(distinct)
		if r.comment {
			score--
		}
		// Of two that tie, one that stands apart is a title.
		if r.fits && !l.isTitle(r) && (score > most || score == most && r.line > above[header].line+1) {
			header, most = i, score
		}
	}
	if header < 0 && first > 0 && !above[first-1].comment {
		switch r := &above[first-1]; {
		case len(r.cells) == l.width-1 && l.width > 2 && startsWithRowNames(data): // as R writes tables
			r.cells, header = slices.Insert(r.cells, 0, nil), first-1
		case countFilled(r.cells) > max(1, l.width/2) && l.sep != ' ':
			return nil, fmt.Errorf("line %d: the header has %d names, but the rows have %d cells", r.line, len(r.cells), l.width)
		}
	}
	var skipped []string
	for i, r := range above {
		if i == header {
			for _, cell := range r.cells {
				t.Names = append(t.Names, norm.NFC.String(string(cell)))
			}
		} else if !r.comment {
			skipped = append(skipped, fmt.Sprint(r.line))
		}
	}
	switch n := len(skipped); {
	case n == 1:
		t.Notes = append(t.Notes, fmt.Sprintf("Skipped line %s, above the data.", skipped[0]))
	case n > 1:
		t.Notes = append(t.Notes, fmt.Sprintf("Skipped %d lines above the data, up to line %s.", n, skipped[n-1]))
	}
	return data, nil
}

// labelHeading gives away a header whose other names are numbers, such as wavelengths.
var labelHeading = regexp.MustCompile(`(?i)^(label|target|class)$`)

// isTitle reports whether a record is one cell, padded to the table's width.
func (l *layout) isTitle(r record) bool {
	return l.width > 1 && countFilled(r.cells) == 1 && !isEmpty(r.cells[0]) && !isValue(r.cells[0])
}

// isValue reports whether a cell is a number or a date, as opposed to a name.
func isValue(cell []byte) bool {
	if isBareNumber(cell) {
		return true
	}
	_, isNumber := anyNumber(string(cell))
	return isNumber || isDate(string(cell))
}

// firstRow is the index of the first record that holds data.
func (l *layout) firstRow() int {
	numeric := l.numericColumns()
	hasNumbers := slices.Contains(numeric, true)
	hasNames := false
	for i, r := range l.records {
		if r.comment || l.isTitle(r) && !hasNames {
			continue
		}
		values, words := 0, 0
		for j, cell := range r.cells {
			switch {
			case r.fits && !numeric[j], isMissing(cell), isBlank(string(cell)):
			case isValue(cell):
				values++
			default:
				words++
			}
		}
		switch {
		case !r.fits:
			if values > words && isValue(r.cells[0]) { // a faulty row, which the parser will name
				return i
			}
		case !hasNumbers:
			if recurs(r, l.records[i+1:]) {
				return i
			}
			return i + 1
		case hasNames: // only a row of units may come between them and the data
			if values > 0 || words < 2 {
				return i
			}
		case values < words:
			hasNames = countFilled(r.cells[1:]) == l.width-1
		case l.isNumberedHeader(i, words), l.hasLabelHeading(i):
			return i + 1
		default:
			return i
		}
	}
	return len(l.records)
}

// numericColumns marks the columns that mostly hold values in the sample's
// second half, which is clear of headings.
func (l *layout) numericColumns() []bool {
	votes := make([]int, l.width)
	late := l.records[len(l.records)/2:]
	for _, r := range late[:min(len(late), headLines)] {
		for j, cell := range r.cells {
			switch {
			case !r.fits, r.comment, isMissing(cell), isBlank(string(cell)):
			case isValue(cell):
				votes[j] += 2
			default:
				votes[j]--
			}
		}
	}
	numeric := make([]bool, l.width)
	for j, n := range votes {
		numeric[j] = n > 0
	}
	return numeric
}

// recurs reports whether half a record's cells turn up again in their columns,
// as categories do and names don't.
func recurs(r record, later []record) bool {
	n := 0
	for j, cell := range r.cells {
		if recursIn(later, j, cell) {
			n++
		}
	}
	return 2*n >= len(r.cells)
}

func recursIn(records []record, j int, cell []byte) bool {
	return slices.ContainsFunc(records, func(r record) bool { return r.fits && bytes.Equal(r.cells[j], cell) })
}

func (l *layout) hasLabelHeading(i int) bool {
	j := slices.IndexFunc(l.records[i].cells, labelHeading.Match)
	return j >= 0 && !recursIn(l.records[i+1:], j, l.records[i].cells[j])
}

// isNumberedHeader recognises names like 0,1,2 (from pandas), label,1,2,3 or
// country,2021,2022,2023 over rows that don't count up themselves.
func (l *layout) isNumberedHeader(i, words int) bool {
	r, later := l.records[i], l.records[i+1:]
	start, length := countsUp(r.cells)
	named := words > 0 || isEmpty(r.cells[0]) && start == 0
	if length < 2 || !named && (length < 3 || start != 0 && start < 1900 || len(later) < 5) {
		return false
	}
	return !slices.ContainsFunc(later, func(o record) bool {
		_, n := countsUp(o.cells)
		return n == length
	})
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

// startsWithRowNames reports whether the first cells all differ and none is a fraction.
func startsWithRowNames(data []record) bool {
	seen := map[string]bool{}
	for _, r := range data {
		name := r.cells[0]
		if seen[string(name)] || isBareNumber(name) && bytes.ContainsAny(name, ".,") {
			return false
		}
		seen[string(name)] = true
	}
	return true
}
