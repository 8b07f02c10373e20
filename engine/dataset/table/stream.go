package table

import (
	"context"
	"slices"
	"strings"
)

// Stream reads a file as Read does, but hands its rows to each in pieces and
// keeps none. A piece is a table of its own, without labels. So that results
// line up with the file, a row whose cells are all empty is kept. Stream returns
// the file's notes, or the first error, which is as each returned it.
func Stream(ctx context.Context, in Input, each func(piece *Table) error) (notes []string, err error) {
	var eachErr error
	t := newTable(in)
	t.each = func(piece *Table) error {
		eachErr = each(piece)
		return eachErr
	}
	err = t.read(ctx, in)
	switch {
	case eachErr != nil:
		return nil, eachErr
	case err != nil:
		return nil, err
	}
	return t.Notes, t.flush()
}

func (t *Table) isStreamed() bool { return t.each != nil }

// flush hands over the rows that a streamed table holds.
func (t *Table) flush() error {
	if !t.isStreamed() || t.Rows == 0 {
		return nil
	}
	piece := *t
	piece.Labels = nil
	t.earlierRows += t.Rows
	t.Rows, t.blocks, t.bytes, t.worded = 0, nil, 0, nil
	return t.each(&piece)
}

// Precedent is how an earlier file was written. It settles what another of the
// same kind leaves open, as a file of a few rows may. It can be saved.
type Precedent struct {
	Names  []string `json:"names,omitempty"` // nil if there was no header
	Mark   string   `json:"mark,omitempty"`  // the decimal mark, if the file showed it
	Sheet  string   `json:"sheet,omitempty"`
	LIBSVM bool     `json:"libsvm,omitempty"`
}

// Precedent describes t for Input.Like.
func (t *Table) Precedent() Precedent {
	return Precedent{Names: t.Names, Mark: spellMark(t.mark), Sheet: t.Sheet, LIBSVM: t.Format == LIBSVM}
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

// findHeader returns the index of the first record that has the precedent's names, or −1.
func (p *Precedent) findHeader(records []record) int {
	if p == nil || p.Names == nil {
		return -1
	}
	known := map[string]bool{}
	for _, name := range p.Names {
		known[strings.ToLower(name)] = name != ""
	}
	return slices.IndexFunc(records[:min(len(records), headLines)], func(r record) bool {
		shared := 0
		for _, name := range r.names() {
			if known[strings.ToLower(name)] {
				shared++
			}
		}
		return r.fits && 2*shared > min(len(r.cells), len(p.Names))
	})
}
