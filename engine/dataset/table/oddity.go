package table

import "fmt"

// oddity is a way in which lines of a file and rows of the table fail to pair up.
type oddity int

const (
	commentLine oddity = iota
	titleLine
	emptyRow
	repeatedHeader
	rowLikeComment
	rowOfSeveralLines
	oddityKinds
)

// oddityNotes have a note for one line, and one for a count and the first line.
var oddityNotes = [oddityKinds]struct{ one, several string }{
	commentLine:       {"Skipped the comment on line %d.", "Skipped %d comment lines, the first on line %d."},
	titleLine:         {"Skipped line %d, above the data.", "Skipped %d lines above the data, from line %d."},
	emptyRow:          {"Skipped the empty row on line %d.", "Skipped %d empty rows, the first on line %d."},
	repeatedHeader:    {"Skipped a copy of the header on line %d.", "Skipped %d copies of the header, the first on line %d."},
	rowLikeComment:    {"Read line %d as a row, though it starts with #.", "Read %d lines that start with # as rows, the first on line %d."},
	rowOfSeveralLines: {"The row on line %d has a line break in quotes.", "%d rows have a line break in quotes, the first on line %d."},
}

// oddities counts each kind, so that no line is skipped or merged without a note.
type oddities [oddityKinds]struct{ count, firstLine int }

func (o *oddities) add(kind oddity, line int) {
	if o[kind].count == 0 {
		o[kind].firstLine = line
	}
	o[kind].count++
}

// merge adds the counts of later lines.
func (o *oddities) merge(later oddities) {
	for kind, more := range later {
		if o[kind].count == 0 {
			o[kind].firstLine = more.firstLine
		}
		o[kind].count += more.count
	}
}

func (o *oddities) notes() (notes []string) {
	for kind, seen := range o {
		switch {
		case seen.count == 1:
			notes = append(notes, fmt.Sprintf(oddityNotes[kind].one, seen.firstLine))
		case seen.count > 1:
			notes = append(notes, fmt.Sprintf(oddityNotes[kind].several, seen.count, seen.firstLine))
		}
	}
	return notes
}
