package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
)

// A layout is judged on this much of a file, or on headLines if they are more.
const sampleCells = 10_000

// layout is the start of a file as one separator would split it.
type layout struct {
	sep     separator
	missing markers
	start   int      // the offset after any line that names the separator
	records []record // without the empty ones
	fault   error    // what ended the sample early
	width   int
	numeric []bool // for each column, whether it holds numbers or dates
	header  []byte // as written; nil if there is none, or if a row could look the same
}

type record struct {
	text      []byte
	cells     [][]byte
	line, end int // end is the offset of the next line
	comment   bool
	fits      bool
}

var separatorHint = regexp.MustCompile(`^"?sep=([,;|\t])"?\n`)

// sniff picks the separator that gives the most even rows and the most numbers.
func (t *Table) sniff(head []byte) *layout {
	if hint := separatorHint.FindSubmatch(head); hint != nil {
		return t.sample(head, separator(hint[1][0]), len(hint[0]))
	}
	firstLine, _, _ := bytes.Cut(head, newline)
	if t.like != nil && slices.Contains(t.like.Names, string(firstLine)) {
		return t.sample(head, '\t', 0) // one column, whose spaces and commas part nothing
	}
	var best *layout
	bestScore := -1.0
	for _, sep := range []separator{'\t', ';', ',', '|', ' '} {
		if best != nil && bytes.IndexByte(head, byte(sep)) < 0 {
			continue
		}
		l := t.sample(head, sep, 0)
		if score := l.score(); score > bestScore {
			best, bestScore = l, score
		}
	}
	return best
}

func (t *Table) sample(head []byte, sep separator, offset int) *layout {
	l := &layout{sep: sep, missing: t.missing, start: offset}
	s := newSplitter(sep)
	line := 1 + bytes.Count(head[:offset], newline)
	for seen := 0; offset < len(head) && (seen < sampleCells || len(l.records) < headLines && seen < MaxColumns); {
		text, rest, _ := sep.cut(head[offset:])
		offset = len(head) - len(rest)
		r := record{text: text, line: line, end: offset, comment: isComment(text)}
		cells, err := s.split(bytes.TrimPrefix(text, []byte("# ")))
		if err != nil && !r.comment {
			l.fault = fmt.Errorf("line %d: %w", line, err)
			break
		}
		if countFilled(cells) > 0 || r.comment {
			for _, cell := range cells {
				r.cells = append(r.cells, bytes.Clone(cell))
			}
			l.records = append(l.records, r)
			seen++
			if !r.comment {
				seen += len(cells)
			}
		}
		line += 1 + bytes.Count(text, newline)
	}
	l.findWidth()
	return l
}

// findWidth settles the number of columns and fits the records to it.
func (l *layout) findWidth() {
	l.width = l.commonest(func(cells [][]byte) int { return len(cells) })
	// Separators at the ends of lines make no column.
	used := 1
	for _, r := range l.records {
		for j := min(len(r.cells), l.width); j > used && !r.comment; j-- {
			if !isEmpty(r.cells[j-1]) {
				used = j
			}
		}
	}
	l.width = used
	if filled := l.commonest(countFilled); l.sep == '\t' && l.fitting(filled) > l.fitting(l.width) {
		l.width = filled
	}
	for i := range l.records {
		r := &l.records[i]
		r.cells, r.fits = l.sep.fit(r.cells, l.width)
	}
}

// commonest is the count that most records have. A tie goes to the first that
// is more than a title's one cell.
func (l *layout) commonest(count func([][]byte) int) (best int) {
	votes := map[int]int{}
	for _, r := range l.records {
		if !r.comment {
			votes[count(r.cells)]++
		}
	}
	for _, r := range l.records {
		if n := count(r.cells); votes[n] > votes[best] || votes[n] == votes[best] && best <= 1 {
			best = n
		}
	}
	return best
}

func (l *layout) fitting(width int) (n int) {
	for _, r := range l.records {
		if _, fits := l.sep.fit(r.cells, width); fits && !r.comment {
			n++
		}
	}
	return n
}

func (l *layout) score() float64 {
	if l.width < 2 {
		return 0
	}
	var records, fitting, numbers, filled float64
	for _, r := range l.records {
		if r.comment {
			continue
		}
		records++
		if !r.fits {
			continue
		}
		fitting++
		for _, cell := range r.cells {
			if !isEmpty(cell) {
				filled++
			}
			// Or 1.234,5 would count for more when split at its comma.
			if isBareNumber(cell) || l.sep != ' ' && (thousands['.'].Match(cell) || thousands[','].Match(cell)) {
				numbers++
			}
		}
	}
	score := fitting / records * (1 + numbers/max(filled, 1))
	const commasAreDecimal, spacesAreInCellsToo = 0.4, 0.9
	if l.sep == ',' && l.cutsAcrossOthers() {
		score *= commasAreDecimal
	}
	if l.sep == ' ' {
		score *= spacesAreInCellsToo
	}
	return score
}

// cutsAcrossOthers reports whether most rows hold the same number of
// semicolons or tabs as one, such as the header, that commas don't fit. Then those are
// the separators, and the commas are decimal.
func (l *layout) cutsAcrossOthers() bool {
	for _, other := range []string{";", "\t"} {
		count := func(cells [][]byte) int { return bytes.Count(bytes.Join(cells, nil), []byte(other)) }
		usual := l.commonest(count)
		if usual > 0 && slices.ContainsFunc(l.records, func(r record) bool { return !r.fits && !r.comment && count(r.cells) == usual }) {
			return true
		}
	}
	return false
}

// isBareNumber reports whether a cell is a number under either decimal mark.
func isBareNumber(cell []byte) bool {
	_, withPoint := plainNumber(cell, '.')
	_, withComma := plainNumber(cell, ',')
	return withPoint || withComma && cell[0] != ',' && cell[len(cell)-1] != ','
}
