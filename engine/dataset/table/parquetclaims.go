package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
	"golang.org/x/sync/errgroup"
)

// The Parquet library allocates whatever a file claims, and running out of memory
// can't be recovered from. So the claims are checked here before it sees them.
// The lengths of runs within a page are not, as that would mean decoding it twice.

const maxPageBytes = 1 << 30 // unpacked

var errFalseSize = errors.New("a size is not as stated")

// thriftReader can be embedded, as thrift.Reader with its method of the same name cannot.
type thriftReader = thrift.Reader

// checkedLists reads Thrift, the encoding of Parquet's footer and page headers.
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

// decodeThrift fills a value from the start of data, and returns the rest.
func decodeThrift(data []byte, value any) (rest []byte, err error) {
	r := checkedLists{thriftReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	err = thrift.NewDecoder(r).Decode(value)
	return data[r.BytesRead():], err
}

func readSection(file *io.SectionReader, start, size int64) ([]byte, error) {
	if start < 0 || size < 0 || size > file.Size()-start {
		return nil, errFalseSize
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(file, start, size), data)
	return data, err
}

func openParquet(packed *io.SectionReader) (*parquet.File, error) {
	const tailBytes = 8 // the footer's length, and the magic string
	tail, err := readSection(packed, packed.Size()-tailBytes, tailBytes)
	if err != nil {
		return nil, err
	}
	size := int64(little.Uint32(tail))
	footer, err := readSection(packed, packed.Size()-tailBytes-size, size)
	if err != nil {
		return nil, err
	}
	if _, err := decodeThrift(footer, new(format.FileMetaData)); err != nil {
		return nil, err
	}
	return parquet.OpenFile(packed, packed.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// checkParquetSize holds the table and its pages against the limits.
func (t *Table) checkParquetSize(ctx context.Context, file *parquet.File, packed *io.SectionReader, leaves []parquetLeaf) error {
	rows := 0
	for _, group := range file.Metadata().RowGroups {
		rows += int(min(max(group.NumRows, 0), maxRows+1))
	}
	if err := checkShape(rows, t.Width); err != nil {
		return err
	}
	if !t.isStreamed() { // a cell takes at least a byte as read, and four when prepared
		if err := CheckMemory("the table", (1+4)*int64(rows)*int64(t.Width)); err != nil {
			return err
		}
	}
	for _, group := range file.Metadata().RowGroups {
		var open atomic.Int64 // a page of every column is open at once
		var running errgroup.Group
		running.SetLimit(runtime.GOMAXPROCS(0))
		for j, leaf := range leaves {
			running.Go(func() (err error) {
				defer recoverDamage(&err, "Parquet file")
				chunk := columnChunk{&group.Columns[leaf.Index()].MetaData, leaf.Compression().CompressionCodec(), group.NumRows}
				largest, err := chunk.largestPage(ctx, packed)
				switch {
				case err != nil:
					return t.damagedColumn(j, err)
				case largest > maxPageBytes:
					return fmt.Errorf("a page of %.40s unpacks to more than the limit of %d GiB", t.Name(j), maxPageBytes>>30)
				}
				return CheckMemory("unpacking the file", 2*open.Add(largest))
			})
		}
		if err := running.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// columnChunk is the part of a column that is in one row group.
type columnChunk struct {
	*format.ColumnMetaData
	codec format.CompressionCodec
	rows  int64
}

// largestPage returns the most bytes that a page needs. It stops at one past the limit.
func (c columnChunk) largestPage(ctx context.Context, packed *io.SectionReader) (largest int64, err error) {
	start := c.DataPageOffset
	if c.DictionaryPageOffset != 0 {
		start = c.DictionaryPageOffset
	}
	pages, err := readSection(packed, start, c.TotalCompressedSize)
	if err != nil {
		return 0, err
	}
	for values := int64(0); values < c.rows && ctx.Err() == nil; {
		var header format.PageHeader
		if pages, err = decodeThrift(pages, &header); err != nil {
			return 0, err
		}
		count := int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues))
		values += count
		if int(header.CompressedPageSize) > len(pages) || values > c.rows {
			return 0, errors.New("a page is larger than its column")
		}
		entries := max(count, int64(header.DictionaryPageHeader.V.NumValues))
		largest = max(largest, int64(header.UncompressedPageSize), float64Bytes*entries)
		if largest > maxPageBytes {
			break
		}
		if body := packedPart(&header, pages); len(body) > 0 && !unpacksWithin(c.codec, body, int(header.UncompressedPageSize)) {
			return 0, errFalseSize
		}
		pages = pages[header.CompressedPageSize:]
	}
	return largest, ctx.Err()
}

// packedPart returns the bytes that go to the codec, of the page that pages starts with.
func packedPart(header *format.PageHeader, pages []byte) []byte {
	page, v2 := pages[:header.CompressedPageSize], header.DataPageHeaderV2.V
	switch {
	case header.Type != format.DataPageV2:
		return page
	case v2.IsCompressed.Valid && !v2.IsCompressed.V:
		return nil
	}
	return page[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength:]
}

// unpacksWithin goes by the size that the codec will enforce, or else unpacks on trial.
func unpacksWithin(codec format.CompressionCodec, body []byte, size int) bool {
	fits := func(r io.Reader) bool {
		n, _ := io.CopyN(io.Discard, r, int64(size)+1) // other damage is for the library to report
		return n <= int64(size)
	}
	switch codec {
	case format.Snappy:
		n, err := snappy.DecodedLen(body)
		return err == nil && n <= size
	case format.Lz4Raw:
		_, err := lz4.UncompressBlock(body, make([]byte, size))
		return err == nil
	case format.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(body))
		return err == nil && fits(r)
	case format.Brotli:
		return fits(brotli.NewReader(bytes.NewReader(body)))
	case format.Zstd:
		var frame zstd.Header
		if frame.Decode(body) == nil && frame.HasFCS {
			return frame.FrameContentSize <= uint64(size)
		}
		r, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1))
		if err != nil {
			return false
		}
		defer r.Close()
		return fits(r)
	}
	return true
}
