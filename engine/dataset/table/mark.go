package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// findMark takes the decimal mark that most of the telling cells have.
func (t *Table) findMark(sep separator, data []record) error {
	const enoughVotes = 200
	votes := map[byte]int{}
	for _, r := range data {
		for _, cell := range r.cells {
			if votes['.']+votes[','] < enoughVotes {
				votes[markOf(string(cell))]++
			}
		}
	}
	switch {
	case votes[','] > votes['.']:
		t.mark = ','
	case votes['.'] > 0:
		t.mark = '.'
	case t.like != nil && t.like.Mark != "" && (sep != ',' || !slices.ContainsFunc(data, hasPoint)):
		t.mark = markFrom(t.like.Mark)
	case sep == ';' || sep == '\t': // as spreadsheets save where 1.234 is over a thousand
		return t.doubtPoints(data)
	}
	return nil
}

func hasPoint(r record) bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool { return isBareNumber(cell) && bytes.ContainsRune(cell, '.') })
}

// doubtPoints speaks up about a file whose every point has three digits after
// it. Beside whole numbers like 852, those may well be thousands.
func (t *Table) doubtPoints(data []record) error {
	const enoughPoints = 3
	var example []byte
	pointed, whole := make([]int, t.Width), make([]int, t.Width)
	for _, r := range data {
		for j, cell := range r.cells {
			if !r.fits || !isBareNumber(cell) {
				continue
			}
			if !bytes.ContainsRune(cell, '.') {
				whole[j]++
				continue
			}
			example = cell
			pointed[j]++
			if whole[j] > 0 && pointed[j] >= enoughPoints {
				return fmt.Errorf("line %d, column %d: %q %s", r.line, j+1, cell, ambiguousMark)
			}
		}
	}
	if example != nil {
		t.notef("Read the point in %s as a decimal point, not a thousands mark.", example)
	}
	return nil
}

func spellMark(mark byte) string {
	if mark == 0 {
		return ""
	}
	return string(rune(mark))
}

// markFrom undoes spellMark.
func markFrom(spelled string) byte {
	if spelled != "." && spelled != "," {
		return 0
	}
	return spelled[0]
}

// markOf returns the one decimal mark under which a word is a number, or 0.
func markOf(word string) byte {
	if !strings.ContainsAny(word, ".,") {
		return 0
	}
	_, _, withPoint := writtenNumber(word, '.')
	_, _, withComma := writtenNumber(word, ',')
	switch {
	case withPoint == withComma:
		return 0
	case withPoint:
		return '.'
	}
	return ','
}
