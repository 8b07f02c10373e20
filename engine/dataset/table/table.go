// Package table reads data files, from CSV to Parquet, into rows of cells. It
// settles what a file says; package dataset decides what to do with it.
package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sort"

	"descent/engine/kernel"
)

// Table is the rows of one file. A cell is a float64, and NaN if it is missing.
// Cells that hold words read as zero until their column is resolved.
type Table struct {
	File   string // as messages name it
	Format Format
	Rows   int
	Width  int
	// First is the first column in use: 1 in a LIBSVM file with no index 0.
	First  int
	Names  []string // nil without a header
	Labels *Table   // the targets, in formats that keep them apart
	Test   *Table   // the test rows of an .npz that has some
	Sheet  string   // the one that was read, if the file is a workbook
	Notes  []string // what the reader skipped or assumed
	Digest string   // of the file's bytes

	blocks   []*block
	bytes    int64 // held by the blocks
	mark     byte  // the decimal mark; 0 if the file doesn't show which it uses
	resolved []*Column
	worded   map[int]*Column // the columns with words; nil until resolved
	isJSON   bool            // and so may have dates as numbers
	declared map[int]Kind    // the columns whose kind the file states

	missing      markers
	missingWords map[int]string // the first in each column
	oddities     oddities
	like         *Precedent
	exactWords   bool

	each        func(piece *Table) error // nil unless the table is streamed
	earlierRows int                      // those already handed to each
}

// Format is a kind of file.
type Format int

// The formats.
const (
	Tabular Format = iota // delimited text, Parquet, a workbook, JSON lines or ARFF
	LIBSVM
	NumPy
	IDX
)

// Number is what users call column j: its position from 1, or its LIBSVM index.
func (t *Table) Number(j int) int {
	if t.Format == LIBSVM {
		return j
	}
	return j + 1
}

// Name is the heading of column j, or its number if it has none.
func (t *Table) Name(j int) string {
	if t.Names != nil && t.Names[j] != "" {
		return t.Names[j]
	}
	return fmt.Sprint("column ", t.Number(j))
}

// Errorf returns an error that starts with the file's name.
func (t *Table) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", t.File, fmt.Errorf(format, args...))
}

func (t *Table) notef(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// CellErrorf returns an error that starts with the place of a cell.
func (t *Table) CellErrorf(row, j int, format string, args ...any) error {
	place := fmt.Sprint("row ", t.earlierRows+row+1)
	if b := t.blockOf(row); b.lines != nil {
		place = fmt.Sprint("line ", b.lines[row-b.first])
	}
	place += fmt.Sprint(", column ", t.Number(j))
	if t.Names != nil && t.Names[j] != "" {
		place += fmt.Sprintf(" (%.40s)", t.Names[j])
	}
	return t.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// add appends a block, unless that takes the table past a limit.
func (t *Table) add(b *block) error {
	t.oddities.merge(b.oddities)
	if b.rows == 0 {
		return nil
	}
	// A streamed table keeps one block, as the last may end in a row of totals.
	if err := t.flush(); err != nil {
		return err
	}
	b.erase(t.missing)
	b.first = t.Rows
	t.blocks = append(t.blocks, b)
	t.Rows += b.rows
	t.bytes += b.size()
	if t.worded == nil {
		t.worded = map[int]*Column{}
	}
	for j := range b.words {
		t.worded[j] = nil
	}
	if t.missingWords == nil {
		t.missingWords = map[int]string{}
	}
	for j, word := range b.missingWords {
		t.missingWords[j] = cmp.Or(t.missingWords[j], word)
	}
	width := t.Width
	if t.Format == LIBSVM {
		width = 1 // absent cells cost nothing
	}
	if err := checkShape(t.Rows, width); err != nil {
		return err
	}
	// The prepared rows will need about as much again, and each column its name
	// and statistics, even one that a LIBSVM index only implies.
	const bytesPerColumn = 400
	inFlight := min(16*t.bytes, 32<<20) // chunks that are being parsed, and their garbage
	return CheckMemory("the table", 2*t.bytes+inFlight+bytesPerColumn*int64(t.Width))
}

func (t *Table) blockOf(row int) *block {
	return t.blocks[sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].first > row })-1]
}

// Values returns column j of a table that isn't LIBSVM. Callers don't change it.
func (t *Table) Values(j int) []float64 {
	if c := t.worded[j]; c != nil {
		return c.values
	}
	return slices.AppendSeq(make([]float64, 0, t.Rows), t.cellsOf(j))
}

// cellsOf is like Values, for callers that may stop after a few rows.
func (t *Table) cellsOf(j int) iter.Seq[float64] {
	if c := t.worded[j]; c != nil {
		return slices.Values(c.values)
	}
	return func(yield func(float64) bool) {
		var cell [1]float64
		for _, b := range t.blocks {
			for i := range b.rows {
				b.decode(cell[:], i*t.Width+j)
				if !yield(cell[0]) {
					return
				}
			}
		}
	}
}

// Release drops the cells of all whole blocks before a row, and returns how
// many bytes they held. Cursors can't go back there.
func (t *Table) Release(row int) (bytes int) {
	for _, b := range t.blocks {
		if b.first+b.rows <= row {
			bytes += len(b.cells)
			b.cells, b.columns = nil, nil
		}
	}
	return bytes
}

// Cursor reads rows, fastest in order. Each goroutine needs its own.
type Cursor struct {
	table  *Table
	block  *block
	every  []int32
	values []float64
}

// Cursor returns a new cursor.
func (t *Table) Cursor() *Cursor {
	c := &Cursor{table: t, block: &block{}, values: make([]float64, t.Width)}
	if t.Format != LIBSVM {
		c.every = kernel.Sequence(t.Width)
	}
	return c
}

// Row returns cells in ascending columns; those left out are zero. The slices
// hold until the next call.
func (c *Cursor) Row(row int) (columns []int32, values []float64) {
	if row < c.block.first || row >= c.block.first+c.block.rows {
		c.block = c.table.blockOf(row)
	}
	b, i := c.block, row-c.block.first
	if b.starts != nil {
		from, to := b.starts[i], b.starts[i+1]
		b.decode(c.values[:to-from], int(from))
		return b.columns[from:to], c.values[:to-from]
	}
	b.decode(c.values, i*len(c.values))
	for _, column := range c.table.resolved {
		c.values[column.index] = column.values[row]
	}
	return c.every, c.values
}
