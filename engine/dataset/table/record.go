package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
)

// separator parts the cells of a record. A space stands for any run of spaces and tabs.
type separator byte

// cut splits off the first record, which ends at a line end outside quotes.
func (sep separator) cut(text []byte) (record, rest []byte, ended bool) {
	lineEnd := -1
	for at := 0; ; {
		if lineEnd < at {
			lineEnd = indexFrom(text, at, '\n')
		}
		at = indexFrom(text[:lineEnd], at, '"')
		if at == lineEnd || isComment(text) {
			return text[:lineEnd], text[min(lineEnd+1, len(text)):], lineEnd < len(text)
		}
		if sep.startsCell(text[:at]) {
			at = indexFrom(text, at+1, '"')
			for at+1 < len(text) && text[at+1] == '"' {
				at = indexFrom(text, at+2, '"')
			}
		}
		at = min(at+1, len(text))
	}
}

// indexFrom finds c in text from an offset on, or returns the length of text.
func indexFrom(text []byte, from int, c byte) int {
	if i := bytes.IndexByte(text[from:], c); i >= 0 {
		return from + i
	}
	return len(text)
}

// startsCell reports whether a cell starts after the given part of a record.
func (sep separator) startsCell(before []byte) bool {
	if sep != ' ' {
		before = bytes.TrimRight(before, " ")
	}
	if len(before) == 0 {
		return true
	}
	last := before[len(before)-1]
	return last == byte(sep) || sep == ' ' && last == '\t'
}

// isComment reports whether a record starts as comments and Markdown fences do.
// It may still be a row: see layout.isRow.
func isComment(record []byte) bool {
	return bytes.HasPrefix(record, []byte("# ")) || bytes.HasPrefix(record, []byte("```")) || string(record) == "#"
}

func startsWithHash(record []byte) bool { return len(record) > 0 && record[0] == '#' }

// paddedDash is zero as a spreadsheet's accounting format shows it. A bare dash is a missing cell.
const paddedDash = " - "

// trim removes the spaces around a cell, except those that make a dash zero.
// Between bars, every cell tends to be padded.
func (sep separator) trim(cell []byte) []byte {
	trimmed := bytes.TrimSpace(cell)
	if len(trimmed) == 1 && sep != '|' && bytes.Contains(cell, []byte(paddedDash)) {
		return []byte(paddedDash)
	}
	return trimmed
}

// wholeRecords is the length of text without its last, unfinished record.
func (sep separator) wholeRecords(text []byte) int {
	if bytes.IndexByte(text, '"') < 0 {
		return wholeLines(text)
	}
	for rest := text; ; {
		_, after, ended := sep.cut(rest)
		if !ended {
			return len(text) - len(rest)
		}
		rest = after
	}
}

// splitter splits records into trimmed cells, with encoding/csv if they have quotes.
type splitter struct {
	sep    separator
	record bytes.Reader
	buffer *bufio.Reader
	csv    *csv.Reader
	cells  [][]byte
	quoted []byte
}

func newSplitter(sep separator) *splitter {
	s := &splitter{sep: sep}
	s.buffer = bufio.NewReader(&s.record)
	s.csv = csv.NewReader(s.buffer)
	s.csv.Comma, s.csv.FieldsPerRecord, s.csv.ReuseRecord = rune(sep), -1, true
	return s
}

var errOpenQuote = errors.New("a quote is never closed, or the file is cut off")

// split returns cells that hold until the next call.
func (s *splitter) split(record []byte) ([][]byte, error) {
	s.cells = s.cells[:0]
	if s.sep == ' ' {
		record = bytes.TrimSpace(record)
		if bytes.IndexByte(record, '\t') >= 0 {
			record = bytes.ReplaceAll(record, []byte{'\t'}, []byte{' '})
		}
	}
	const mostPerColumn = 4 // separators, as aligned columns have several
	if bytes.Count(record, []byte{byte(s.sep)}) > mostPerColumn*MaxColumns {
		return nil, pastLimit("columns", MaxColumns)
	}
	quotes := bytes.Count(record, []byte{'"'})
	if quotes > 0 {
		wellQuoted := s.splitQuoted(record)
		if wellQuoted {
			return s.cells, nil
		}
		// What is left to try is a line with text after a closing quote.
		if quotes%2 == 1 || bytes.Contains(record, newline) {
			return nil, errOpenQuote
		}
	}
	if s.sep == ',' && quotes == 0 && bytes.IndexByte(record, '\'') >= 0 {
		if cells, ok := splitWeka(s.cells, record, ","); ok {
			s.cells = cells
			return cells, nil
		}
	}
	s.cells = s.sep.splitPlain(s.cells, record)
	return s.cells, nil
}

// splitPlain appends a record's cells, parted at every separator.
func (sep separator) splitPlain(cells [][]byte, record []byte) [][]byte {
	for cell := range bytes.SplitSeq(record, []byte{byte(sep)}) {
		cell = sep.trim(cell)
		if sep == ' ' && len(cell) == 0 {
			continue
		}
		if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = cell[1 : len(cell)-1]
		}
		cells = append(cells, cell)
	}
	return cells
}

func (s *splitter) splitQuoted(record []byte) bool {
	read := func(trim, lazy bool) ([]string, error) {
		s.record.Reset(record)
		s.buffer.Reset(&s.record) // a failed read leaves lines behind
		s.csv.TrimLeadingSpace, s.csv.LazyQuotes = trim, lazy
		return s.csv.Read()
	}
	if trimmed := bytes.TrimRight(record, " "); bytes.HasSuffix(trimmed, []byte{'"'}) {
		record = trimmed
	}
	canTrim := s.sep != '\t' // it would swallow empty cells
	fields, err := read(s.sep == ' ', false)
	if errors.Is(err, csv.ErrBareQuote) && canTrim { // as in a, "b"
		fields, err = read(true, false)
	}
	if errors.Is(err, csv.ErrBareQuote) { // as in 5'10"
		fields, err = read(canTrim, true)
	}
	if err != nil {
		return false
	}
	s.quoted = slices.Grow(s.quoted[:0], len(record))
	for _, field := range fields {
		s.quoted = append(s.quoted, field...)
		s.cells = append(s.cells, s.sep.trim(s.quoted[len(s.quoted)-len(field):]))
	}
	return true
}

func isEmpty(cell []byte) bool { return len(cell) == 0 }

func countFilled(cells [][]byte) (n int) {
	for _, cell := range cells {
		if !isEmpty(cell) {
			n++
		}
	}
	return n
}

// fit returns a record's cells without stray separators at its end or doubled
// tabs, if that makes them as many as the table is wide.
func (sep separator) fit(cells [][]byte, width int) ([][]byte, bool) {
	switch {
	case len(cells) < width:
	case countFilled(cells[width:]) == 0:
		return cells[:width], true
	case sep == '\t' && countFilled(cells) == width:
		return slices.DeleteFunc(slices.Clone(cells), isEmpty), true
	}
	return cells, false
}
