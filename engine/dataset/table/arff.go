package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	arffRelation  = regexp.MustCompile(`(?i)^@relation(\s|$)`)
	arffAttribute = regexp.MustCompile(`(?i)^@attribute\s+('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s{]+)\s*(\{|[a-z]+)`)
)

func isARFFComment(line []byte) bool { return len(line) == 0 || line[0] == '%' }

// isARFF reports whether the first line that isn't a comment names a relation.
func isARFF(head []byte) bool {
	for line := range bytes.Lines(head) {
		if line := bytes.TrimSpace(line); !isARFFComment(line) {
			return arffRelation.Match(line)
		}
	}
	return false
}

// readARFF reads Weka's format: a list of attributes, then rows with commas.
func (t *Table) readARFF(ctx context.Context, s *textBuffer) error {
	t.mark, t.declared = '.', map[int]Kind{}
	if err := t.readARFFHeader(s); err != nil {
		return err
	}
	return parseChunks(ctx, s, wholeLines, func() chunkParser[*block] {
		p := &arffParser{builder: t.newBuilder()}
		if t.missing.areUsual() {
			p.missing = newMarkers([]string{"?"}) // here NA is a value like any other
		}
		return p.parse
	}, t.add)
}

// readARFFHeader leaves s after the line @data.
func (t *Table) readARFFHeader(s *textBuffer) error {
	for {
		n, err := s.next(wholeLines)
		if err != nil {
			return err
		}
		if n == 0 {
			return errors.New("the ARFF header has no line @data")
		}
		offset, number := 0, s.line
		for whole := range bytes.Lines(s.pending[:n]) {
			offset += len(whole)
			line := bytes.TrimSpace(whole)
			beforeComment, _, _ := bytes.Cut(line, []byte{'%'})
			if t.Width > 0 && bytes.EqualFold(bytes.TrimSpace(beforeComment), []byte("@data")) {
				s.discard(offset)
				return nil
			}
			if err := t.addAttribute(line); err != nil {
				return fmt.Errorf("line %d: %w", number, err)
			}
			number++
		}
		s.discard(n)
	}
}

func (t *Table) addAttribute(line []byte) error {
	if isARFFComment(line) || arffRelation.Match(line) {
		return nil
	}
	parts := arffAttribute.FindSubmatch(line)
	if parts == nil {
		return fmt.Errorf("%.40q is not an ARFF attribute", line)
	}
	name := parts[1]
	if unquoted, _, ok := cutWekaQuoted(name); ok {
		name = unquoted
	}
	switch strings.ToLower(string(parts[2])) {
	case "{": // a list of categories, even if they are written as numbers
		t.declared[t.Width] = Text
	case "relational":
		return errors.New("relational attributes aren't read; save the table as CSV")
	}
	t.Names = append(t.Names, norm.NFC.String(string(name)))
	t.Width++
	return checkShape(0, t.Width)
}

type arffParser struct {
	builder
	cells [][]byte
}

func (p *arffParser) parse(text []byte, line int) (*block, error) {
	for whole := range bytes.Lines(text) {
		switch row := bytes.TrimSpace(whole); {
		case len(row) == 0:
		case isARFFComment(row):
			p.oddities.add(commentLine, line)
		default:
			if err := p.addRow(row); err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			p.endRow(line)
		}
		line++
	}
	return p.finish(), nil
}

func (p *arffParser) addRow(row []byte) error {
	if row[0] == '{' {
		return errors.New("sparse ARFF isn't read; save it as LIBSVM")
	}
	ends := ",%"
	if bytes.IndexByte(row, ',') < 0 {
		ends = "\t%"
	}
	cells, ok := splitWeka(p.cells[:0], row, ends)
	p.cells = cells
	switch {
	case !ok:
		return errOpenQuote
	case len(cells) != p.width:
		return fmt.Errorf("%d cells for %d attributes; the row is damaged, or the file is cut off", len(cells), p.width)
	}
	for _, cell := range cells {
		p.addCell(cell)
	}
	return nil
}
