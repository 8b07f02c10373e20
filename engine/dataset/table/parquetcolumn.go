package table

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// parquetCells are one column's cells in a batch, as numbers or as text.
type parquetCells struct {
	numbers []float64
	texts   [][]byte
}

// parquetColumn reads one column of a row group.
type parquetColumn interface {
	read(into *parquetCells, rows int) error
}

// parquetLeaf is a column that isn't nested.
type parquetLeaf struct {
	*parquet.Column
	decodeNumbers decoder[float64] // nil if it is read as text
}

func newParquetLeaf(file *parquet.File, column *parquet.Column) parquetLeaf {
	// The library's types lose this annotation.
	isHalf := func(e format.SchemaElement) bool {
		_, half := e.LogicalType.Value.(*format.Float16Type)
		return half && e.Name == column.Name()
	}
	if column.Type().Kind() == parquet.FixedLenByteArray && slices.ContainsFunc(file.Metadata().Schema, isHalf) {
		return parquetLeaf{column, fromBytes(func(cell []byte) float64 { return halfFloat(little.Uint16(cell)) })}
	}
	return parquetLeaf{column, numberDecoder(column.Type())}
}

// nullColumn is a column of the type that has no values.
type nullColumn struct{}

func (nullColumn) read(into *parquetCells, rows int) error {
	into.texts = make([][]byte, rows)
	return nil
}

func (leaf parquetLeaf) open(pages *pageSource) parquetColumn {
	if _, isNull := logicalType(leaf.Type()).(*format.NullType); isNull {
		return nullColumn{}
	}
	if decode := leaf.decodeNumbers; decode != nil {
		cells := func(c *parquetCells) *[]float64 { return &c.numbers }
		return &pageReader[float64]{pages: pages, stored: leaf.Type(), decode: decode, null: math.NaN(), cells: cells}
	}
	cells := func(c *parquetCells) *[][]byte { return &c.texts }
	return &pageReader[[]byte]{pages: pages, stored: leaf.Type(), decode: decodeTexts, cells: cells}
}

// pageReader hands out a column's values, however its pages part them.
type pageReader[T any] struct {
	pages  *pageSource
	stored parquet.Type
	decode decoder[T]
	null   T
	cells  func(*parquetCells) *[]T

	dictionary []T
	// Buffers, which each page reuses.
	raw         encoding.Values
	pageLevels  []byte
	pageValues  []T
	pageIndices []int32
	// What is left of the page: its rows, whether each is filled (nil if all
	// are), and their values or else their indices in the dictionary.
	rows    int
	filled  []byte
	values  []T
	indices []int32
}

func (r *pageReader[T]) nextPage() error {
	p, err := r.pages.next()
	if err != nil {
		return err
	}
	borrowed, err := p.checkCounts()
	if err != nil {
		return err
	}
	if err := r.pages.reserve(int64(len(p.values)) + borrowed); err != nil {
		return err
	}
	if p.isDictionary {
		r.dictionary, err = r.decodeValues(nil, p, p.count)
		return err
	}
	present, err := r.decodeLevels(p)
	if err != nil {
		return err
	}
	r.rows, r.values, r.indices = p.count, nil, nil
	switch {
	case present == 0:
	case p.encoding == format.RLEDictionary:
		r.pageIndices, err = parquet.RLEDictionary.DecodeInt32(r.pageIndices, p.values)
		if err == nil {
			r.indices, err = firstOf(r.pageIndices, present)
		}
	default:
		r.pageValues, err = r.decodeValues(r.pageValues[:0], p, present)
		r.values = r.pageValues
	}
	return err
}

// decodeLevels finds which of a page's rows are filled, and counts them.
func (r *pageReader[T]) decodeLevels(p page) (present int, err error) {
	if !r.pages.optional {
		return p.count, nil
	}
	flags := rle.Encoding{BitWidth: 1}
	r.pageLevels, err = flags.DecodeLevels(r.pageLevels, p.levels)
	if err != nil {
		return 0, err
	}
	r.filled, err = firstOf(r.pageLevels, p.count)
	present = p.count - bytes.Count(r.filled, []byte{0})
	if present == p.count {
		r.filled = nil
	}
	return present, err
}

func (r *pageReader[T]) decodeValues(dst []T, p page, count int) (values []T, err error) {
	r.raw, err = r.stored.Decode(r.stored.NewValues(r.raw.Data()), p.values, parquet.LookupEncoding(p.encoding))
	if err != nil {
		return nil, err
	}
	if countStrings(r.raw) > count+mostPadding {
		return nil, errTooManyValues
	}
	return firstOf(r.decode(dst, r.raw), count)
}

// countStrings counts the values of those kinds that take many times more memory as cells.
func countStrings(values encoding.Values) int {
	data, offsets := values.Data()
	switch values.Kind() {
	case encoding.Boolean:
		return 8 * len(data)
	case encoding.FixedLenByteArray:
		_, size := values.FixedLenByteArray()
		return len(data) / size
	}
	return len(offsets)
}

// firstOf drops the padding after a page's values.
func firstOf[T any](values []T, count int) ([]T, error) {
	if len(values) < count {
		return nil, errors.New("a page has fewer values than rows")
	}
	return values[:count], nil
}

func (r *pageReader[T]) read(into *parquetCells, rows int) error {
	cells := r.cells(into)
	*cells = resized(*cells, rows)
	for rest := *cells; len(rest) > 0; {
		for r.rows == 0 {
			if err := r.nextPage(); err != nil {
				return err
			}
		}
		n := min(r.rows, len(rest))
		r.take(rest[:n])
		r.rows -= n
		rest = rest[n:]
	}
	return nil
}

// take fills dst with the next rows of the page.
func (r *pageReader[T]) take(dst []T) {
	present := len(dst)
	if r.filled != nil {
		present -= bytes.Count(r.filled[:len(dst)], []byte{0})
	}
	if r.indices == nil {
		copy(dst, r.values[:present])
		r.values = r.values[present:]
	} else {
		for i, index := range r.indices[:present] {
			dst[i] = r.dictionary[index]
		}
		r.indices = r.indices[present:]
	}
	if r.filled == nil {
		return
	}
	// Spreading the values from the back overwrites none that is still to move.
	for i := len(dst) - 1; i >= present; i-- {
		if r.filled[i] == 0 {
			dst[i] = r.null
		} else {
			present--
			dst[i] = dst[present]
		}
	}
	r.filled = r.filled[len(dst):]
}
