package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

func (t *Table) readDelimited(ctx context.Context, s *stream, head []byte) error {
	l := sniff(head)
	t.Width = l.width
	if err := checkShape(0, t.Width); err != nil {
		return err
	}
	data, err := t.readHeader(l)
	switch {
	case err != nil, len(data) == 0 && (s.atEnd || l.fault != nil):
		return cmp.Or(err, l.fault)
	case len(data) == 0:
		return errors.New("no rows of data near the start of the file; remove what comes before them")
	}
	if err := t.findMark(l.sep, data); err != nil {
		return err
	}
	s.discard(data[0].offset)
	err = parseChunks(ctx, s, l.sep.wholeRecords, func() chunkParser[*block] {
		p := &recordParser{builder{width: t.Width, mark: cmp.Or(t.mark, '.')}, newSplitter(l.sep)}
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
}

func (p *recordParser) parse(text []byte, line int) (*block, error) {
	for len(text) > 0 {
		var record []byte
		record, text, _ = p.sep.cut(text)
		if p.addPlain(record) {
			p.endRow(line)
			line++
			continue
		}
		p.abandonRow()
		if err := p.addUnusual(record, line); err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		line += 1 + bytes.Count(record, newline)
	}
	return p.finish(), nil
}

// addPlain is the fast path, for a record with a number in it, no quotes and
// the right count of cells. It gives up on any other.
func (p *recordParser) addPlain(record []byte) bool {
	sep, mark := byte(p.sep), p.mark
	if sep == mark || bytes.IndexByte(record, '"') >= 0 || isComment(record) {
		return false
	}
	hasNumber := false
	for range p.width - 1 {
		value, n := scanNumber(record, mark)
		if n > 0 && n < len(record) && record[n] == sep {
			p.values, hasNumber = append(p.values, value), true
		} else if n = bytes.IndexByte(record, sep); n >= 0 && sep != ' ' {
			p.addCell(record[:n])
		} else {
			return false
		}
		record = record[n+1:]
	}
	if !hasNumber || bytes.IndexByte(record, sep) >= 0 ||
		sep == ' ' && (len(record) == 0 || bytes.IndexByte(record, '\t') >= 0) {
		return false
	}
	p.addCell(record)
	return true
}

func (p *recordParser) addUnusual(record []byte, line int) error {
	if isComment(record) || string(record) == "\x1a" { // the latter ends DOS files
		return nil
	}
	cells, err := p.split(record)
	if err != nil || countFilled(cells) == 0 {
		return err
	}
	cells, fits := p.sep.fit(cells, p.width)
	switch {
	case fits:
	case record[0] == '#':
		return nil
	case len(cells) < p.width:
		return fmt.Errorf("only %d of the %d cells; the row is short, or the file is cut off", len(cells), p.width)
	default:
		return fmt.Errorf("%d cells where the table has %d; quote any cell that has %q in it", len(cells), p.width, rune(p.sep))
	}
	for _, cell := range cells {
		p.addCell(cell)
	}
	p.endRow(line)
	return nil
}

var totalsWord = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)

// dropTotals removes a spreadsheet's last row if it alone starts with "Total".
func (t *Table) dropTotals() {
	if t.Rows < 3 || t.Width < 2 {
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
	t.Notes = append(t.Notes, fmt.Sprintf("Left out the totals on line %d.", b.lines[b.rows]))
}
