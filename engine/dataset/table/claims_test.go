package table

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"descent/engine/memory"
)

func TestClaimsAreCheckedBeforeUnpacking(t *testing.T) {
	content := []byte(parquetFile(t, 10))
	claiming := func(rows int64) string {
		const tail = 8 // the footer's length, and the magic string
		start := len(content) - tail - int(little.Uint32(content[len(content)-tail:]))
		var footer format.FileMetaData
		if err := thrift.Unmarshal(new(thrift.CompactProtocol), content[start:len(content)-tail], &footer); err != nil {
			t.Fatal(err)
		}
		footer.RowGroups[0].NumRows = rows
		changed, _ := thrift.Marshal(new(thrift.CompactProtocol), &footer)
		return string(binary.LittleEndian.AppendUint32(slices.Concat(content[:start], changed), uint32(len(changed)))) + "PAR1"
	}
	expectError(t, claiming(1<<40), "too many rows")
	expectError(t, claiming(11), "is damaged in")
	expectError(t, claiming(9), "a page is larger than its column")

	// Damage to a header or the footer may claim gigabytes, which must not be taken.
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Lz4Raw} {
		var small bytes.Buffer
		if err := parquet.Write(&small, make([]parquetRow, 20), parquet.Compression(codec), parquet.DataPageVersion(1)); err != nil {
			t.Fatal(err)
		}
		for at := range small.Len() {
			damaged := bytes.Clone(small.Bytes())
			copy(damaged[at:], "\xfc\xff\xff\xff\x07")
			before := allocated()
			_, err := Read(t.Context(), Input{Path: "-", Stdin: bytes.NewReader(damaged)})
			if taken := allocated() - before; taken > 256<<20 {
				t.Fatalf("%v, damaged at byte %d: took %d bytes, %v", codec, at, taken, err)
			}
		}
	}

	var book bytes.Buffer
	archive := zip.NewWriter(&book)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 40})
	_ = archive.Close()
	expectError(t, book.String(), "more than the limit of 2 GiB")
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// withPage returns a Parquet file whose only column, of ten rows, is in one page.
func withPage(t *testing.T, kind format.Type, codec format.CompressionCodec, encoding format.Encoding, size int, body []byte) string {
	const rows, magic = 10, "PAR1"
	marshal := func(value any) []byte {
		data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	header := marshal(&format.PageHeader{
		UncompressedPageSize: int32(size), CompressedPageSize: int32(len(body)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: rows, Encoding: encoding}),
	})
	column := format.ColumnMetaData{
		Type: kind, Codec: codec, PathInSchema: []string{"a"}, NumValues: rows,
		DataPageOffset: int64(len(magic)), TotalCompressedSize: int64(len(header) + len(body)),
	}
	footer := marshal(&format.FileMetaData{
		Schema: []format.SchemaElement{
			{Name: "root", NumChildren: thrift.New[int32](1)},
			{Name: "a", Type: thrift.New(kind), RepetitionType: thrift.New(format.Optional)},
		},
		RowGroups: []format.RowGroup{{NumRows: rows, Columns: []format.ColumnChunk{{MetaData: column}}}},
	})
	return magic + string(little.AppendUint32(slices.Concat(header, body, footer), uint32(len(footer)))) + magic
}

// expectCheapError also sees that nothing was allocated on the file's word.
func expectCheapError(t *testing.T, content, want string) {
	t.Helper()
	before := allocated()
	expectError(t, content, want)
	if taken := allocated() - before; taken > 32<<20 {
		t.Errorf("took %d bytes to say %q", taken, want)
	}
}

func TestClaimsWithinParquetPages(t *testing.T) {
	const (
		filled  = "\x02\x00\x00\x00\x14\x01" // levels: one run of ten 1s
		longRun = "\xfe\xff\xff\xff\x0f\x01" // 2³¹ − 1 of them
		blocks  = "\x80\x01\x04"             // of 128 differences, in 4 parts
		zeros   = blocks + "\x0a\x00" + "\x00\x00\x00\x00\x00"
		endless = blocks + "\xff\xff\xff\xff\x07\x00"
		huge    = blocks + "\x0a\xfe\xff\xff\xff\x0f" + "\x00\x00\x00\x00\x00" // ten times 2³¹ − 1
		tooMany = "more values than rows"
	)
	plain := func(kind format.Type, encoding format.Encoding, body string) string {
		return withPage(t, kind, format.Uncompressed, encoding, len(body), []byte(body))
	}
	expect(t, "a sound page", plain(format.Int32, format.DeltaBinaryPacked, filled+zeros), "a"+strings.Repeat(" | 0", 10))
	expectCheapError(t, plain(format.Int32, format.Plain, "\x06\x00\x00\x00"+longRun), tooMany)
	expectCheapError(t, plain(format.Int32, format.RLEDictionary, filled+"\x01"+longRun), tooMany)
	expectCheapError(t, plain(format.Boolean, format.RLE, filled+"\x06\x00\x00\x00"+longRun), tooMany)
	expectCheapError(t, plain(format.Int64, format.DeltaBinaryPacked, filled+endless), tooMany)
	expectCheapError(t, plain(format.ByteArray, format.DeltaLengthByteArray, filled+endless), tooMany)
	expectCheapError(t, plain(format.ByteArray, format.DeltaByteArray, filled+zeros+endless), tooMany)
	expectCheapError(t, plain(format.ByteArray, format.DeltaByteArray, filled+huge+zeros), "limit of 1 GiB")
	expectCheapError(t, plain(format.Boolean, format.Plain, filled+strings.Repeat("\xff", 1<<20)), tooMany)
	expectCheapError(t, plain(format.Int32, format.Plain, filled+"four"), "fewer values than rows")

	packer, _ := zstd.NewWriter(nil)
	frame := packer.EncodeAll([]byte(filled+zeros), nil)
	extra := bytes.Repeat(packer.EncodeAll(make([]byte, 1<<20), nil), 1000)
	packed := func(body []byte) string {
		return withPage(t, format.Int32, format.Zstd, format.DeltaBinaryPacked, len(filled+zeros), body)
	}
	expect(t, "one frame", packed(frame), "a"+strings.Repeat(" | 0", 10))
	expectCheapError(t, packed(slices.Concat(frame, extra)), "is damaged in a")
}

func TestWindowsOfPackedFiles(t *testing.T) {
	checked := func(header string) string {
		return string(little.AppendUint32([]byte(header), crc32.ChecksumIEEE([]byte(header))))
	}
	const want = "window past the limit of 128 MiB"
	expectCheapError(t, "\xfd7zXZ\x00"+checked("\x00\x01")+checked("\x02\x00\x21\x01\x27\x00\x00\x00"), want) // 3 GiB
	expectCheapError(t, "\x28\xb5\x2f\xfd\x00\x98\x21\x00\x00a,y\n", want)                                    // 512 MiB
}

// workbookWith returns the sample workbook with some of its parts replaced.
func workbookWith(t *testing.T, parts map[string]string) string {
	content := fileContent(t, "styled.xlsx")
	sample, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	var book bytes.Buffer
	archive := zip.NewWriter(&book)
	for _, f := range sample.File {
		if parts[f.Name] == "" {
			_ = archive.Copy(f)
		}
	}
	for name, part := range parts {
		w, _ := archive.Create(name)
		_, _ = io.WriteString(w, part)
	}
	_ = archive.Close()
	return book.String()
}

func TestWorkbooksThatGrowAsTheyAreRead(t *testing.T) {
	const space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	expectError(t, workbookWith(t, map[string]string{
		"xl/sharedStrings.xml":     "<sst" + space + "><si><t>" + strings.Repeat("a", 100_000) + "</t></si></sst>",
		"xl/worksheets/sheet1.xml": "<worksheet><sheetData><row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 1000) + "</row></sheetData></worksheet>",
	}), "a row is longer than the limit")

	usual := memoryLimit
	defer func() { memoryLimit = usual }()
	memoryLimit = func() memory.Limit { return memory.Limit{Bytes: 16 << 20} }
	styles := "<styleSheet" + space + "><cellXfs>" + strings.Repeat("<xf/>", 200_000) + "</cellXfs></styleSheet>"
	expectCheapError(t, workbookWith(t, map[string]string{"xl/styles.xml": styles}), "the workbook needs")
}
