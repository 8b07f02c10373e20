package table

import (
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The Parquet library allocates whatever a file claims, and running out of memory
// can't be recovered from. So every claim is checked before the library sees it:
// here those of the footer and the page headers, which are encoded with Thrift.

var errFalseSize = errors.New("a size is not as stated")

// thriftReader can be embedded, as thrift.Reader with its method of the same name cannot.
type thriftReader = thrift.Reader

type checkedLists struct {
	thriftReader
	size int
}

// ReadList refuses a list with more items than there are bytes.
func (r checkedLists) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if int(list.Size) > r.size-r.BytesRead() {
		return thrift.List{}, errFalseSize
	}
	return list, err
}

// decodeThrift fills a value from the start of data, and returns how many bytes that took.
func decodeThrift(data []byte, value any) (int64, error) {
	r := checkedLists{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	err := thrift.NewDecoder(r).Decode(value)
	return int64(r.BytesRead()), err
}

// readSection reads part of a file, into buffer if that has room.
func readSection(buffer []byte, file *io.SectionReader, start, size int64) ([]byte, error) {
	if start < 0 || size < 0 || size > file.Size()-start {
		return nil, errFalseSize
	}
	buffer = resized(buffer, int(size))
	_, err := io.ReadFull(io.NewSectionReader(file, start, size), buffer)
	return buffer, err
}

// resized reuses a buffer if it can. The contents are not kept.
func resized[T any](buffer []T, length int) []T { return slices.Grow(buffer[:0], length)[:length] }

func openParquet(packed *io.SectionReader) (*parquet.File, error) {
	const tailBytes = 8 // the footer's length, and the magic string
	tail, err := readSection(nil, packed, packed.Size()-tailBytes, tailBytes)
	if err != nil {
		return nil, err
	}
	size := int64(little.Uint32(tail))
	footer, err := readSection(nil, packed, packed.Size()-tailBytes-size, size)
	if err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, new(format.FileMetaData)); err != nil {
		return nil, err
	}
	return parquet.OpenFile(packed, packed.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// readPageHeader also returns the header's length, which shows only as it is decoded.
func readPageHeader(chunk *io.SectionReader, start int64) (*format.PageHeader, int64, error) {
	const usualBytes, mostBytes = 256, 16 << 20
	left := min(chunk.Size()-start, mostBytes)
	for size := int64(usualBytes); ; size *= 4 {
		data, err := readSection(nil, chunk, start, min(size, left))
		if err != nil {
			return nil, 0, err
		}
		header := new(format.PageHeader)
		length, err := decodeThrift(data, header)
		if err == nil || size >= left {
			return header, length, err
		}
	}
}
