package table

import (
	"context"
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
