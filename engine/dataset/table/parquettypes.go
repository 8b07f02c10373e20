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
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// decoder appends the values of a page, which leave out its nulls.
type decoder[T any] func(dst []T, data encoding.Values) []T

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

func decodeNumbers(dst []float64, data encoding.Values) []float64 {
	switch data.Kind() {
	case encoding.Int32:
		return appendFloats(dst, data.Int32())
	case encoding.Int64:
		return appendFloats(dst, data.Int64())
	case encoding.Float:
		return appendFloats(dst, data.Float())
	case encoding.Int96:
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
	return func(dst []float64, data encoding.Values) []float64 {
		if data.Kind() == encoding.Int32 {
			return appendConverted(dst, data.Int32(), func(n int32) float64 { return convert(int64(n)) })
		}
		return appendConverted(dst, data.Int64(), convert)
	}
}

func fromBytes(convert func([]byte) float64) decoder[float64] {
	return func(dst []float64, data encoding.Values) []float64 {
		return appendConverted(dst, byteCells(nil, data), convert)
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

func decodeTexts(dst [][]byte, data encoding.Values) [][]byte {
	switch data.Kind() {
	case encoding.Boolean: // padded to whole bytes
		bits := data.Boolean()
		for i := range 8 * len(bits) {
			dst = append(dst, spellBool(bits[i/8]>>(i%8)&1 == 1))
		}
		return dst
	case encoding.FixedLenByteArray: // such as a UUID
		return appendConverted(dst, byteCells(nil, data), func(cell []byte) []byte { return hex.AppendEncode([]byte("0x"), cell) })
	}
	return byteCells(dst, data)
}

// byteCells appends a page's strings of bytes, as copies that outlast it.
func byteCells(dst [][]byte, data encoding.Values) [][]byte {
	if data.Kind() == encoding.FixedLenByteArray {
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
