package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// readHeader takes the names from the lines above the data, and returns the
// index of the first sampled record that is data.
func (t *Table) readHeader(l *layout) (first int, err error) {
	l.findNumeric()
	l.settleComments()
	header := t.like.findHeader(l.records)
	switch {
	case t.like != nil && t.like.Names == nil && !slices.Contains(l.numeric, true):
		// A few rows of text can't show that they have no header, but the earlier file did.
	case header >= 0:
		first = l.firstRow(header + 1)
	default:
		first = l.firstRow(0)
		header, err = l.chooseHeader(first)
	}
	for i, r := range l.records[:first] {
		switch {
		case i == header:
			t.Names = r.names()
			if !all(r.cells, isBareNumber) && l.width > 1 {
				l.header = bytes.Clone(r.text)
			}
		case r.comment:
			t.oddities.add(commentLine, r.line)
		default:
			t.oddities.add(titleLine, r.line)
		}
	}
	return first, err
}

func all(cells [][]byte, test func([]byte) bool) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return !test(cell) })
}

// names reads a record as a header. NumPy starts one with #.
func (r record) names() []string {
	names := make([]string, len(r.cells))
	for j, cell := range r.cells {
		if j == 0 && len(cell) > 1 {
			cell = bytes.TrimPrefix(cell, []byte{'#'})
		}
		names[j] = norm.NFC.String(string(cell))
	}
	return names
}

// repeatsHeader reports whether a record is the header again, as where files were joined.
func (l *layout) repeatsHeader(record []byte) bool {
	return l.header != nil && bytes.Equal(bytes.TrimPrefix(record, []byte("\ufeff")), l.header)
}

// chooseHeader returns the index of the header among the records before the first row, or −1.
func (l *layout) chooseHeader(first int) (header int, err error) {
	above, data := l.records[:first], l.records[first:]
	lastComment := -1
	for i, r := range above {
		if r.comment && bytes.ContainsFunc(r.text, unicode.IsLetter) {
			lastComment = i
		}
	}
	// Titles and rows of groups or units have fewer different cells than the names do.
	header, most := -1, 0
	for i, r := range above {
		if !r.fits || l.isTitle(r) || r.comment && i != lastComment {
			continue
		}
		distinct := map[string]bool{"": true}
		for _, cell := range r.cells {
			distinct[string(cell)] = true
		}
		score := 2 * len(distinct)
		if r.comment { // loses a tie
			score--
		}
		// Of two that tie, one that stands apart is a title.
		if score > most || score == most && r.line > above[header].line+1 {
			header, most = i, score
		}
	}
	if header >= 0 || first == 0 || above[first-1].comment {
		return header, nil
	}
	switch r := &above[first-1]; {
	case len(r.cells) == l.width-1 && l.width > 1 && (l.width > 2 || r.text[0] == '"') && startsWithRowNames(data):
		r.cells = slices.Insert(r.cells, 0, nil) // R gives the row names no heading
		return first - 1, nil
	case countFilled(r.cells) > max(1, l.width/2) && l.sep != ' ':
		return -1, fmt.Errorf("line %d: the header has %d names, but the rows have %d cells", r.line, len(r.cells), l.width)
	}
	return -1, nil
}

// settleComments decides which of the sampled lines that start with # are comments.
func (l *layout) settleComments() {
	hasNumbers, atTop := slices.Contains(l.numeric, true), true
	for i := range l.records {
		r := &l.records[i]
		if !startsWithHash(r.text) {
			atTop = false
			continue
		}
		isRow := r.fits && l.isRow(r.cells) && (hasNumbers || !atTop)
		isCell := r.fits && (string(r.cells[0]) == "#" || l.missing.has(r.cells[0])) // as in #,name or #N/A,7
		r.comment = !isRow && (r.comment || !isCell && (hasNumbers || !r.fits))
	}
}

// isRow reports whether the cells of a line that starts with # are a row all
// the same: the first column is text, and the numbers are where they belong.
func (l *layout) isRow(cells [][]byte) bool {
	return l.width > 1 && !l.numeric[0] && l.hasValuesInPlace(cells)
}

// hasValuesInPlace reports whether no numeric column has a word among a row's cells.
func (l *layout) hasValuesInPlace(cells [][]byte) bool {
	for j, cell := range cells {
		if l.numeric[j] && !l.isMissing(cell) && !isValue(bytes.Trim(cell, `"`)) {
			return false
		}
	}
	return true
}

func (l *layout) isMissing(cell []byte) bool {
	return l.missing.has(cell) || l.missing.hasAmongValues(string(cell))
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

// firstRow is the index of the first record that holds data. If from isn't 0,
// the record before it is known to be the header.
func (l *layout) firstRow(from int) int {
	hasNumbers := slices.Contains(l.numeric, true)
	hasNames := from > 0
	if hasNames && !hasNumbers {
		return from
	}
	for i := from; i < len(l.records); i++ {
		r := l.records[i]
		if r.comment || l.isTitle(r) && !hasNames {
			continue
		}
		values, words := 0, 0
		for j, cell := range r.cells {
			switch {
			case r.fits && !l.numeric[j], l.isMissing(cell):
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
		case l.isNumberedHeader(i, words), l.hasLabelHeading(i), values == 0 && l.headsRowNames(i):
			return i + 1
		default:
			return i
		}
	}
	return len(l.records)
}

// findNumeric marks the columns that mostly hold values in the sample's second
// half, which is clear of headings.
func (l *layout) findNumeric() {
	const wordsPerValue = 2 // that it outvotes
	votes := make([]int, l.width)
	late := l.records[len(l.records)/2:]
	late = slices.DeleteFunc(slices.Clone(late), func(r record) bool { return !r.fits })
	if slices.ContainsFunc(late, func(r record) bool { return !r.comment }) {
		late = slices.DeleteFunc(late, func(r record) bool { return r.comment })
	}
	for _, r := range late[:min(len(late), headLines)] {
		for j, cell := range r.cells {
			switch {
			case l.isMissing(cell):
			case isValue(cell) && (j > 0 || !r.comment):
				votes[j] += wordsPerValue
			default:
				votes[j]--
			}
		}
	}
	l.numeric = make([]bool, l.width)
	for j, n := range votes {
		l.numeric[j] = n > 0
	}
}

// recurs reports whether half a record's cells turn up again in their columns,
// as categories do and names don't. A few whole copies may be a repeated header.
func recurs(r record, later []record) bool {
	const rowsPerCopy = 10
	others := slices.DeleteFunc(slices.Clone(later), func(o record) bool { return bytes.Equal(o.text, r.text) })
	if copies := len(later) - len(others); len(r.cells) > 1 && copies*rowsPerCopy <= len(later) {
		later = others
	}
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

// headsRowNames reports whether a record leaves its first cell empty above row
// names, as the headers of R and pandas do, and goes on with new words.
func (l *layout) headsRowNames(i int) bool {
	r, later := l.records[i], l.records[i+1:]
	return isEmpty(r.cells[0]) && startsWithRowNames(later) && !recurs(r, later)
}

func (l *layout) hasLabelHeading(i int) bool {
	j := slices.IndexFunc(l.records[i].cells, labelHeading.Match)
	return j >= 0 && !recursIn(l.records[i+1:], j, l.records[i].cells[j])
}

// startsWithRowNames reports whether the first cells all differ and none is a fraction.
func startsWithRowNames(data []record) bool {
	seen := map[string]bool{}
	for _, r := range data {
		if r.comment {
			continue
		}
		name := r.cells[0]
		if seen[string(name)] || isBareNumber(name) && bytes.ContainsAny(name, ".,") {
			return false
		}
		seen[string(name)] = true
	}
	return true
}
