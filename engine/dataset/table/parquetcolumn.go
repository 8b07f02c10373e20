package table

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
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
	close()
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

func (nullColumn) close() {}

func (nullColumn) read(into *parquetCells, rows int) error {
	into.texts = make([][]byte, rows)
	return nil
}

func (leaf parquetLeaf) open(group parquet.RowGroup) parquetColumn {
	if _, isNull := logicalType(leaf.Type()).(*format.NullType); isNull {
		return nullColumn{}
	}
	pages := group.ColumnChunks()[leaf.Index()].Pages()
	if decode := leaf.decodeNumbers; decode != nil {
		cells := func(c *parquetCells) *[]float64 { return &c.numbers }
		return &pageReader[float64]{pages: pages, decode: decode, null: math.NaN(), cells: cells}
	}
	cells := func(c *parquetCells) *[][]byte { return &c.texts }
	return &pageReader[[]byte]{pages: pages, decode: decodeTexts, cells: cells}
}

// decoder appends the values of a page, which leave out its nulls.
type decoder[T any] func(dst []T, page parquet.Page) []T

// pageReader hands out a column's values, however its pages part them.
type pageReader[T any] struct {
	pages  parquet.Pages
	decode decoder[T]
	null   T
	cells  func(*parquetCells) *[]T

	dictionary []T
	buffer     []T
	page       parquet.Page
	// What is left of the page: its rows, whether each is filled (nil if all
	// are), and their values or else their indices in the dictionary.
	rows    int
	filled  []byte
	values  []T
	indices []int32
}

func (r *pageReader[T]) close() {
	parquet.Release(r.page)
	_ = r.pages.Close() // they were only read
}

func (r *pageReader[T]) nextPage() (err error) {
	parquet.Release(r.page)
	if r.page, err = r.pages.ReadPage(); err != nil {
		return err
	}
	r.rows, r.filled, r.indices = int(r.page.NumValues()), nil, nil
	if r.page.NumNulls() > 0 {
		r.filled = r.page.DefinitionLevels()
	}
	dictionary := r.page.Dictionary()
	if dictionary == nil {
		r.buffer = r.decode(r.buffer[:0], r.page)
		r.values = r.buffer
		return nil
	}
	if r.dictionary == nil {
		r.dictionary = r.decode(nil, dictionary.Page())
	}
	data := r.page.Data()
	r.indices = data.Int32()
	return nil
}

func (r *pageReader[T]) read(into *parquetCells, rows int) error {
	cells := r.cells(into)
	*cells = slices.Grow((*cells)[:0], rows)[:rows]
	for rest := *cells; len(rest) > 0; {
		if r.rows == 0 {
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

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func holdsDates(t parquet.Type) bool {
	switch logicalType(t).(type) {
	case *format.DateType, *format.TimestampType, *format.TimeType:
		return true
	}
	return t.Kind() == parquet.Int96
}

// numberDecoder returns nil for a type that is read as text. Dates become days, as in a text file.
func numberDecoder(t parquet.Type) decoder[float64] {
	isInteger := t.Kind() == parquet.Int32 || t.Kind() == parquet.Int64
	switch logical := logicalType(t).(type) {
	case *format.TimestampType:
		return ticksSince(time.Unix(0, 0), logical.Unit.Value.Duration())
	case *format.TimeType: // on the day that time.Parse gives a bare time
		return ticksSince(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC), logical.Unit.Value.Duration())
	case *format.DecimalType:
		scale := math.Pow10(int(logical.Scale))
		if isInteger {
			return fromIntegers(func(n int64) float64 { return float64(n) / scale })
		}
		return fromBytes(func(cell []byte) float64 { return signedBigEndian(cell) / scale })
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return fromIntegers(func(n int64) float64 { return float64(uint32(n)) })
		}
		if !logical.IsSigned {
			return fromIntegers(func(n int64) float64 { return float64(uint64(n)) })
		}
	}
	if isInteger || t.Kind() == parquet.Float || t.Kind() == parquet.Double || t.Kind() == parquet.Int96 {
		return decodeNumbers
	}
	return nil
}

func decodeNumbers(dst []float64, page parquet.Page) []float64 {
	data := page.Data()
	switch page.Type().Kind() {
	case parquet.Int32:
		return appendFloats(dst, data.Int32())
	case parquet.Int64:
		return appendFloats(dst, data.Int64())
	case parquet.Float:
		return appendFloats(dst, data.Float())
	case parquet.Int96:
		return appendConverted(dst, data.Int96(), sparkDays)
	}
	return append(dst, data.Double()...)
}

func appendFloats[N int32 | int64 | float32](dst []float64, numbers []N) []float64 {
	dst = slices.Grow(dst, len(numbers))
	for _, n := range numbers {
		dst = append(dst, float64(n))
	}
	return dst
}

func appendConverted[From, To any](dst []To, values []From, convert func(From) To) []To {
	dst = slices.Grow(dst, len(values))
	for _, v := range values {
		dst = append(dst, convert(v))
	}
	return dst
}

func fromIntegers(convert func(int64) float64) decoder[float64] {
	return func(dst []float64, page parquet.Page) []float64 {
		data := page.Data()
		if page.Type().Kind() == parquet.Int32 {
			return appendConverted(dst, data.Int32(), func(n int32) float64 { return convert(int64(n)) })
		}
		return appendConverted(dst, data.Int64(), convert)
	}
}

func fromBytes(convert func([]byte) float64) decoder[float64] {
	return func(dst []float64, page parquet.Page) []float64 {
		return appendConverted(dst, byteCells(nil, page), convert)
	}
}

func ticksSince(start time.Time, tick time.Duration) decoder[float64] {
	perSecond := int64(time.Second / tick)
	return fromIntegers(func(ticks int64) float64 {
		return daysOf(time.Unix(start.Unix()+ticks/perSecond, ticks%perSecond*int64(tick)))
	})
}

// sparkDays reads the timestamps of Spark and Impala: nanoseconds, then a Julian day.
func sparkDays(stamp deprecated.Int96) float64 {
	const julian1970 = 2_440_588
	nanoseconds := int64(stamp[1])<<32 | int64(stamp[0])
	return daysOf(time.Unix(0, nanoseconds).UTC().AddDate(0, 0, int(stamp[2])-julian1970))
}

// signedBigEndian reads a whole number in two's complement.
func signedBigEndian(cell []byte) float64 {
	n := new(big.Int).SetBytes(cell)
	if bits := 8 * len(cell); n.BitLen() == bits && bits > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	value, _ := n.Float64()
	return value
}

func decodeTexts(dst [][]byte, page parquet.Page) [][]byte {
	switch page.Type().Kind() {
	case parquet.Boolean:
		data := page.Data()
		bits := data.Boolean()
		for i := range page.NumValues() - page.NumNulls() {
			dst = append(dst, spellBool(bits[i/8]>>(i%8)&1 == 1))
		}
		return dst
	case parquet.FixedLenByteArray: // such as a UUID
		return appendConverted(dst, byteCells(nil, page), func(cell []byte) []byte { return hex.AppendEncode([]byte("0x"), cell) })
	}
	return byteCells(dst, page)
}

// byteCells appends a page's strings of bytes, as copies that outlast it.
func byteCells(dst [][]byte, page parquet.Page) [][]byte {
	data := page.Data()
	if page.Type().Kind() == parquet.FixedLenByteArray {
		joined, size := data.FixedLenByteArray()
		return slices.AppendSeq(dst, slices.Chunk(bytes.Clone(joined), size))
	}
	joined, offsets := data.ByteArray()
	joined = bytes.Clone(joined)
	for i := 1; i < len(offsets); i++ {
		dst = append(dst, joined[offsets[i-1]:offsets[i]])
	}
	return dst
}
