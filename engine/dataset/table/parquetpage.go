package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"sync/atomic"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

const maxPageBytes = 1 << 30 // unpacked

// refusedPageError is about a page that may be sound, but that is not read.
type refusedPageError struct{ error }

// page is some rows of one column, or their dictionary, unpacked but still encoded.
type page struct {
	isDictionary bool
	count        int // of rows, or of the dictionary's entries
	encoding     format.Encoding
	levels       []byte // which rows are filled, if the column is optional
	values       []byte
}

// pageSource unpacks the pages that a column has in one row group. It stands in
// for the library's reader, which can't be held to the sizes that pages state.
type pageSource struct {
	chunk    *io.SectionReader
	offset   int64
	rowsLeft int64
	codec    format.CompressionCodec
	optional bool

	packed, unpacked []byte
	largest          int64         // the most bytes that a page has needed
	inUse            *atomic.Int64 // the sum of that over all columns, as each has a page open
}

func newPageSource(file *io.SectionReader, column *format.ColumnMetaData, rows int64, optional bool, inUse *atomic.Int64) *pageSource {
	start := cmp.Or(column.DictionaryPageOffset, column.DataPageOffset)
	chunk := io.NewSectionReader(file, start, min(column.TotalCompressedSize, file.Size()))
	return &pageSource{chunk: chunk, rowsLeft: rows, codec: column.Codec, optional: optional, inUse: inUse}
}

// reserve refuses a page whose decoding would take too many bytes.
func (s *pageSource) reserve(size int64) error {
	if size > maxPageBytes {
		return refusedPageError{fmt.Errorf("a page unpacks to more than the limit of %d GiB", maxPageBytes>>30)}
	}
	if size <= s.largest {
		return nil
	}
	total := s.inUse.Add(size - s.largest)
	s.largest = size
	const copies = 4 // packed, unpacked, decoded and as cells
	if err := CheckMemory("unpacking its pages", copies*total); err != nil {
		return refusedPageError{err}
	}
	return nil
}

// next returns a page that holds until the next call.
func (s *pageSource) next() (page, error) {
	header, length, err := readPageHeader(s.chunk, s.offset)
	if err != nil {
		return page{}, err
	}
	p, err := describePage(header)
	if err != nil {
		return p, err
	}
	if !p.isDictionary {
		s.rowsLeft -= int64(p.count)
	}
	if s.rowsLeft < 0 || p.count < 0 {
		return p, errors.New("a page is larger than its column")
	}
	if err := s.reserve(max(int64(header.UncompressedPageSize), float64Bytes*int64(p.count))); err != nil {
		return p, err
	}
	s.packed, err = readSection(s.packed, s.chunk, s.offset+length, int64(header.CompressedPageSize))
	if err != nil {
		return p, err
	}
	s.offset += length + int64(len(s.packed))
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(s.packed) {
		return p, errors.New("a page fails its checksum")
	}
	p.levels, p.values, err = s.split(header)
	return p, err
}

func describePage(header *format.PageHeader) (page, error) {
	switch header.Type {
	case format.DictionaryPage:
		return page{isDictionary: true, count: int(header.DictionaryPageHeader.V.NumValues), encoding: format.Plain}, nil
	case format.DataPage:
		return dataPage(header.DataPageHeader.V.NumValues, header.DataPageHeader.V.Encoding), nil
	case format.DataPageV2:
		return dataPage(header.DataPageHeaderV2.V.NumValues, header.DataPageHeaderV2.V.Encoding), nil
	}
	return page{}, errors.New("a page is of an unknown kind")
}

func dataPage(rows int32, encoding format.Encoding) page {
	if encoding == parquet.PlainDictionary.Encoding() { // an older name for the same
		encoding = format.RLEDictionary
	}
	return page{count: int(rows), encoding: encoding}
}

// split parts the page that was just read. Version 1 packs its levels along with
// its values, and version 2 leaves them in front.
func (s *pageSource) split(header *format.PageHeader) (levels, values []byte, err error) {
	size := int(header.UncompressedPageSize)
	if header.Type != format.DataPageV2 {
		values, err = s.unpack(s.packed, size)
		if err != nil || header.Type == format.DictionaryPage || !s.optional {
			return nil, values, err
		}
		return cutCounted(values)
	}
	v2 := header.DataPageHeaderV2.V
	from := int(v2.RepetitionLevelsByteLength)
	to := from + int(v2.DefinitionLevelsByteLength)
	levels, values = s.packed[from:to], s.packed[to:]
	if v2.IsCompressed.V || !v2.IsCompressed.Valid {
		values, err = s.unpack(values, size-to)
	}
	return levels, values, err
}

// cutCounted cuts off as many bytes as the number in front of them says.
func cutCounted(data []byte) (counted, rest []byte, err error) {
	const numberBytes = 4
	if len(data) < numberBytes || int(little.Uint32(data)) > len(data)-numberBytes {
		return nil, nil, errFalseSize
	}
	end := numberBytes + int(little.Uint32(data))
	return data[numberBytes:end], data[end:], nil
}

// zstdPages never outgrows the buffer that it is given.
var zstdPages = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// unpack takes no more memory than the size that the page states.
func (s *pageSource) unpack(packed []byte, size int) ([]byte, error) {
	if s.codec == format.Uncompressed || len(packed) == 0 {
		return packed, nil
	}
	s.unpacked = resized(s.unpacked, size)
	switch s.codec {
	case format.Snappy:
		if stated, _ := snappy.DecodedLen(packed); stated != size {
			return nil, errFalseSize
		}
		return snappy.Decode(s.unpacked, packed)
	case format.Zstd:
		decoder, err := zstdPages()
		if err != nil {
			return nil, err
		}
		return decoder.DecodeAll(packed, s.unpacked[:0:size])
	case format.Lz4Raw:
		n, err := lz4.UncompressBlock(packed, s.unpacked)
		return s.unpacked[:n], err
	case format.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		return s.unpacked, readExactly(r, s.unpacked)
	case format.Brotli:
		return s.unpacked, readExactly(brotli.NewReader(bytes.NewReader(packed)), s.unpacked)
	}
	return nil, refusedPageError{fmt.Errorf("pages packed with %v can't be read; save the file with Snappy or zstd", s.codec)}
}

// readExactly fills data, and then expects the end, where a codec checks its sum.
func readExactly(r io.Reader, data []byte) error {
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, 1); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errFalseSize)
	}
	return nil
}
