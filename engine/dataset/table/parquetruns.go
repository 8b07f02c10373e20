package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// In some of Parquet's encodings a few bytes can stand for billions of values.
// These checks hop from one count to the next, without decoding what lies between.

// mostPadding is how many values a writer may add, to fill up a page's last run.
const mostPadding = 1024

var errTooManyValues = errors.New("a page has more values than rows")

// checkCounts holds the counts within a page against its rows. It returns how
// many bytes its strings borrow from one another, and so will grow by.
func (p page) checkCounts() (borrowed int64, err error) {
	const flagBits = 1
	if err := checkRuns(p.levels, flagBits, p.count); err != nil || len(p.values) == 0 {
		return 0, err
	}
	switch p.encoding {
	case format.RLEDictionary:
		return 0, checkRuns(p.values[1:], int(p.values[0]), p.count)
	case format.RLE: // of booleans
		runs, _, err := cutCounted(p.values)
		if err != nil {
			return 0, err
		}
		return 0, checkRuns(runs, flagBits, p.count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray:
		return 0, skipDeltas(bytes.NewBuffer(p.values), p.count)
	case format.DeltaByteArray:
		return checkPrefixes(p.values, p.count)
	}
	return 0, nil
}

// checkRuns takes runs that each repeat one value or list groups of eight.
func checkRuns(runs []byte, bits, rows int) error {
	const groupSize = 8
	left := uint64(rows + mostPadding)
	for data := bytes.NewBuffer(runs); data.Len() > 0; {
		header, err := binary.ReadUvarint(data)
		if err != nil {
			return err
		}
		length, isList := min(header>>1, left+1), header&1 == 1
		values, size := length, (bits+7)/8
		if isList || length == 0 {
			values, size = groupSize*length, bits*int(length)
		}
		if values > left {
			return errTooManyValues
		}
		if size > data.Len() {
			return io.ErrUnexpectedEOF
		}
		left -= values
		data.Next(size)
	}
	return nil
}

// skipDeltas passes over numbers that are stored as differences: a header, then
// blocks that are made of parts, each with its own number of bits.
func skipDeltas(data *bytes.Buffer, rows int) (err error) {
	var blockSize, parts, count, first uint64
	for _, field := range []*uint64{&blockSize, &parts, &count, &first} {
		*field, err = binary.ReadUvarint(data)
		if err != nil {
			return err
		}
	}
	const largestBlock = 1 << 16 // as in the library
	switch {
	case count > uint64(rows):
		return errTooManyValues
	case parts == 0 || parts > blockSize || blockSize > largestBlock:
		return errFalseSize
	}
	partSize := int(blockSize / parts)
	for left := int(count) - 1; left > 0; {
		if _, err := binary.ReadUvarint(data); err != nil { // the block's least difference
			return err
		}
		for _, bits := range data.Next(int(parts)) {
			if left > 0 {
				data.Next(partSize * int(bits) / 8)
				left -= partSize
			}
		}
	}
	return nil
}

// checkPrefixes takes strings that each start with part of the one before: the
// lengths of those parts, then the lengths of the rests.
func checkPrefixes(values []byte, rows int) (borrowed int64, err error) {
	data := bytes.NewBuffer(values)
	if err := skipDeltas(data, rows); err != nil {
		return 0, err
	}
	if err := skipDeltas(data, rows); err != nil {
		return 0, err
	}
	lengths, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, values)
	for _, length := range lengths {
		borrowed += int64(max(length, 0))
	}
	return borrowed, err
}
