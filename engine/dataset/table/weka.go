package table

import (
	"bytes"
	"strings"
)

// splitWeka appends the cells of a row as Weka writes them, in ARFF and in CSV:
// in single or double quotes where needed, with backslash escapes. The first byte
// of ends is the separator, and any other starts a comment. It fails at a quote out of place.
func splitWeka(cells [][]byte, row []byte, ends string) ([][]byte, bool) {
	for {
		row = bytes.TrimLeft(row, " ")
		cell, rest, quoted := cutWekaQuoted(row)
		switch {
		case quoted:
			rest = bytes.TrimLeft(rest, " ")
		case len(row) > 0 && (row[0] == '\'' || row[0] == '"'):
			return cells, false
		default:
			cell, rest = row, nil
			if end := bytes.IndexAny(row, ends); end >= 0 {
				cell, rest = row[:end], row[end:]
			}
		}
		cells = append(cells, bytes.TrimSpace(cell))
		if len(rest) == 0 || rest[0] != ends[0] {
			return cells, len(rest) == 0 || strings.IndexByte(ends, rest[0]) >= 0
		}
		row = rest[1:]
	}
}

// cutWekaQuoted splits off the quoted cell that text starts with, if it does.
func cutWekaQuoted(text []byte) (cell, rest []byte, ok bool) {
	if len(text) == 0 || text[0] != '\'' && text[0] != '"' {
		return nil, text, false
	}
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return cell, text[i+1:], true
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		cell = append(cell, text[i])
	}
	return nil, text, false
}
