package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/encoding/unicode/utf32"
)

// array describes the cells that follow a binary header. The first dimension is
// the rows, and the others are flattened into columns.
type array struct {
	shape     []int
	element   element // or NumPy text, of kind 'S' (bytes) or 'U' (UTF-32)
	bigEndian bool
	fortran   bool
}

const utf32Bytes = 4

// size checks what the header claims against the limits.
func (a array) size() (rows, width int, err error) {
	if len(a.shape) > maxDimensions {
		return 0, 0, pastLimit("dimensions", maxDimensions)
	}
	if len(a.shape) == 0 || slices.Min(a.shape) < 0 {
		return 0, 0, fmt.Errorf("an array of shape %v is not a table", a.shape)
	}
	rows, width = a.shape[0], 1
	for _, n := range a.shape[1:] {
		width = int(min(int64(width)*int64(min(n, MaxColumns+1)), MaxColumns+1))
	}
	if width == 0 {
		return 0, 0, errors.New("the array has no columns")
	}
	if err := checkShape(rows, width); err != nil {
		return 0, 0, fmt.Errorf("shape %v: %w", a.shape, err)
	}
	return rows, width, nil
}

// readBytes reads n bytes. A header may lie, so room is made only as they come.
func readBytes(r io.Reader, n int) ([]byte, error) {
	const firstBytes, growth = 1 << 20, 4
	var data []byte
	for len(data) < n {
		have := len(data)
		data = append(make([]byte, 0, min(n, max(growth*have, firstBytes))), data...)
		data = data[:cap(data)]
		if _, err := io.ReadFull(r, data[have:]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// expectEnd reads to the end, which is when gzip and zip verify their checksums.
func expectEnd(r io.Reader) error {
	_, err := io.ReadFull(r, make([]byte, 1))
	switch {
	case err == nil:
		return errors.New("there is more data than the header says")
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

func (t *Table) readArray(r io.Reader, a array) error {
	rows, width, err := a.size()
	if err != nil {
		return err
	}
	t.Width, t.mark = width, '.'
	source, rowBytes := r, width*a.element.size
	held := rows
	if t.isStreamed() && !a.fortran {
		held = 1
	}
	if err := CheckMemory("the array", int64(held)*int64(rowBytes)); err != nil {
		return fmt.Errorf("shape %v: %w", a.shape, err)
	}
	if a.fortran && rows > 0 {
		cells, err := readBytes(r, rows*rowBytes)
		if err != nil {
			return err
		}
		source = &transposer{array: a, cells: cells}
	}
	for done := 0; done < rows; {
		b := &block{rows: min(rows-done, 1+chunkBytes/rowBytes), element: a.element}
		b.cells, err = readBytes(source, b.rows*rowBytes)
		if err != nil {
			return err
		}
		if !a.element.isValid() {
			b = a.textBlock(b.cells, t.newBuilder())
		} else if a.bigEndian {
			swapBytes(b.cells, a.element.size)
		}
		if a.element.kind == 'f' {
			values := b.values()
			if at := slices.IndexFunc(values, isInf); at >= 0 {
				return fmt.Errorf("row %d, column %d: %v is not a finite number", done+at/width+1, at%width+1, values[at])
			}
		}
		done += b.rows
		if err := t.add(b); err != nil {
			return err
		}
	}
	return expectEnd(r)
}

func isInf(v float64) bool { return math.IsInf(v, 0) }

// textBlock reads fixed-width strings as the cells of a text file are read.
func (a array) textBlock(cells []byte, b builder) *block {
	if a.bigEndian && a.element.kind == 'U' {
		swapBytes(cells, utf32Bytes)
	}
	decoder := utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM).NewDecoder()
	for cell := range slices.Chunk(cells, a.element.size) {
		if a.element.kind == 'U' {
			cell, _ = decoder.Bytes(cell) // it replaces what it can't decode
		}
		b.addCell(bytes.TrimSpace(bytes.TrimRight(cell, "\x00")))
	}
	return b.finish()
}

// transposer reads the cells of a Fortran-order array in C order.
type transposer struct {
	array
	cells   []byte
	row     int
	pending []byte
}

func (t *transposer) Read(p []byte) (int, error) {
	if len(t.pending) == 0 {
		t.gather(1, t.row*t.element.size, t.shape[0]*t.element.size)
		t.row++
	}
	n := copy(p, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

// gather appends the cells from an offset along one dimension and those after it.
func (t *transposer) gather(dimension, offset, stride int) {
	if dimension == len(t.shape) {
		t.pending = append(t.pending, t.cells[offset:offset+t.element.size]...)
		return
	}
	for i := range t.shape[dimension] {
		t.gather(dimension+1, offset+i*stride, stride*t.shape[dimension])
	}
}
