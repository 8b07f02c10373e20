package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

func (t *Table) readDelimited(ctx context.Context, s *textBuffer, l *layout) error {
	t.Width = l.width
	if err := checkShape(0, t.Width); err != nil {
		return err
	}
	first, err := t.readHeader(l)
	data := l.records[first:]
	switch {
	case err != nil:
		return err
	case len(data) == 0 && l.fault != nil:
		return l.fault
	case len(data) == 0 && !s.atEnd:
		return errors.New("no rows of data near the start of the file; remove what comes before them")
	}
	if t.mark == 0 {
		if err := t.findMark(l.sep, data); err != nil {
			return err
		}
	}
	start := l.start
	if first > 0 {
		start = l.records[first-1].end
	}
	s.discard(start)
	err = parseChunks(ctx, s, l.sep.wholeRecords, func() chunkParser[*block] {
		p := &recordParser{builder: t.newBuilder(), splitter: newSplitter(l.sep), layout: l, keepEmpty: t.isStreamed()}
		return p.parse
	}, t.add)
	if err == nil {
		t.dropTotals()
	}
	return err
}

type recordParser struct {
	builder
	*splitter
	layout    *layout
	keepEmpty bool
}

func (p *recordParser) parse(text []byte, line int) (*block, error) {
	for len(text) > 0 {
		var record []byte
		record, text, _ = p.sep.cut(text)
		if p.layout.repeatsHeader(record) {
			p.oddities.add(repeatedHeader, line)
			line++
			continue
		}
		wasPlain := p.addPlain(record)
		if wasPlain {
			p.endRow(line)
		} else {
			p.abandonRow()
			if err := p.addUnusual(record, line); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			line += bytes.Count(record, newline)
		}
		line++
	}
	return p.finish(), nil
}

// addPlain is the fast path, for a record with a number in it, no quotes and
// the right count of cells. It gives up on any other.
func (p *recordParser) addPlain(record []byte) bool {
	sep, mark := byte(p.sep), p.mark
	if sep == mark || startsWithHash(record) || bytes.IndexByte(record, '"') >= 0 || bytes.IndexByte(record, '\'') >= 0 {
		return false
	}
	hasNumber := false
	for range p.width - 1 {
		value, n := scanNumber(record, mark)
		if n > 0 && n < len(record) && record[n] == sep {
			p.values, hasNumber = append(p.values, value), true
		} else {
			n = bytes.IndexByte(record, sep)
			if n < 0 || sep == ' ' {
				return false
			}
			p.addCell(p.sep.trim(record[:n]))
		}
		record = record[n+1:]
	}
	if !hasNumber || bytes.IndexByte(record, sep) >= 0 ||
		sep == ' ' && (len(record) == 0 || bytes.IndexByte(record, '\t') >= 0) {
		return false
	}
	p.addCell(p.sep.trim(record))
	return true
}

const dosFileEnd = "\x1a"

func (p *recordParser) addUnusual(record []byte, line int) error {
	split, err := p.split(record)
	cells, fits := p.sep.fit(split, p.width)
	switch {
	case string(record) == dosFileEnd:
		return nil
	case isComment(record) && fits && p.layout.isRow(cells):
		p.oddities.add(rowLikeComment, line)
	case isComment(record), startsWithHash(record) && !fits:
		p.oddities.add(commentLine, line)
		return nil
	case err != nil:
		return err
	case countFilled(cells) == 0:
		if !fits || !p.keepEmpty {
			if len(bytes.TrimSpace(record)) > 0 {
				p.oddities.add(emptyRow, line)
			}
			return nil
		}
	case len(cells) < p.width:
		return fmt.Errorf("only %d of the %d cells; the row is short, or the file is cut off", len(cells), p.width)
	case !fits:
		return fmt.Errorf("%d cells where the table has %d; quote any cell that has %q in it", len(cells), p.width, rune(p.sep))
	}
	if breaks := bytes.Count(record, newline); breaks > 0 {
		if p.swallowsRows(record) {
			return fmt.Errorf("a stray quote joins lines %d to %d, which look like rows, into one cell; remove it", line, line+breaks)
		}
		p.oddities.add(rowOfSeveralLines, line)
	}
	for _, cell := range cells {
		p.addCell(cell)
	}
	p.endRow(line)
	return nil
}

// swallowsRows reports whether most of a record's lines would be rows if its quotes were ignored.
func (p *recordParser) swallowsRows(record []byte) bool {
	hasNumbers := slices.Contains(p.layout.numeric, true)
	lines, rows := 0, 0
	for line := range bytes.Lines(record) {
		lines++
		cells := p.sep.splitPlain(nil, line)
		if len(cells) == p.width && p.layout.hasValuesInPlace(cells) && (!hasNumbers || slices.ContainsFunc(cells, isValue)) {
			rows++
		}
	}
	return p.width > 1 && 2*rows > lines && (hasNumbers || rows > 2)
}

var totalsWord = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)

// dropTotals removes a spreadsheet's last row if it alone starts with "Total".
func (t *Table) dropTotals() {
	const fewestRows = 3 // two, and their total
	if t.earlierRows+t.Rows < fewestRows || t.Width < 2 {
		return
	}
	b := t.blocks[len(t.blocks)-1]
	inLastRow := func(w word) bool { return int(w.row) == b.rows-1 }
	words := b.words[0]
	i := slices.IndexFunc(words, func(w word) bool { return totalsWord.MatchString(b.texts[w.text]) })
	if i < 0 || !inLastRow(words[i]) {
		return
	}
	for j := range b.words {
		b.words[j] = slices.DeleteFunc(b.words[j], inLastRow)
	}
	b.rows--
	t.Rows--
	t.notef("Left out the totals on line %d.", b.lines[b.rows])
}
