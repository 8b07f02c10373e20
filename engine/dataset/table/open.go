package table

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Input says what to read.
type Input struct {
	Path     string // "-" is Stdin
	Stdin    io.Reader
	NA       []string            // the cells that mean missing, if not the usual words; or just "none"
	Sheet    string              // of a workbook; if empty, the first with a table
	Target   string              // names the array of labels in an .npz
	Like     *Precedent          // nil for the first file of its kind
	Progress func(share float64) // negative if the size is unknown; may be nil
	// ExactWords keeps the spellings of a word apart, as in Red and red.
	ExactWords bool
}

// UnknownPartError says that a file has no array or sheet of the name asked for.
type UnknownPartError struct {
	Part  string // "array" or "sheet"
	Names []string
}

func (e *UnknownPartError) Error() string {
	return "no such " + e.Part + " among " + strings.Join(e.Names, ", ")
}

var (
	errCutOff        = errors.New("the file is cut off")
	errUnknownFormat = errors.New("not delimited text (UTF-8, or UTF-16 with a byte-order mark), Parquet, .xlsx, " +
		"JSON lines, ARFF, LIBSVM, NumPy or IDX; save it as CSV")
)

// Read reads a file in any of the formats, packed or not, going by its content.
func Read(ctx context.Context, in Input) (*Table, error) {
	t := newTable(in)
	if err := t.read(ctx, in); err != nil {
		return nil, err
	}
	return t, nil
}

func newTable(in Input) *Table {
	t := &Table{File: in.Path, missing: newMarkers(in.NA), like: in.Like, exactWords: in.ExactWords}
	if in.Path == "-" {
		t.File = "standard input"
	}
	return t
}

func (t *Table) read(ctx context.Context, in Input) error {
	err := t.open(ctx, in)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // without the system call's name
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, xz.ErrBuf):
		return t.Errorf("%w", errCutOff)
	case errors.Is(err, xz.ErrMemlimit), errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return t.Errorf("packed with a window past the limit of %d MiB; unpack it first", maxWindowBytes>>20)
	case err != nil:
		return t.Errorf("%w", err)
	case t.earlierRows+t.Rows == 0:
		return t.Errorf("no rows of data")
	}
	t.Notes = append(t.oddities.notes(), t.Notes...)
	return nil
}

// content is the bytes of a file, or what they unpack to.
type content struct {
	*bufio.Reader
	file   *os.File // the same bytes, if they can be read at any offset
	layers int      // of packing, already taken off
}

const readBufferBytes = 1 << 16

func (t *Table) open(ctx context.Context, in Input) error {
	source := &meter{ctx: ctx, reader: in.Stdin, progress: in.Progress}
	c := content{Reader: bufio.NewReaderSize(source, readBufferBytes)}
	if in.Path != "-" {
		f, err := os.Open(in.Path)
		if err != nil {
			return err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			c.file, source.size = f, info.Size()
		}
		source.reader = f
	}
	err := t.readContent(ctx, in, c)
	t.Digest = fmt.Sprintf("%x-%08x", source.count, source.checksum)
	return err
}

// readContent tells the formats apart by their first bytes.
func (t *Table) readContent(ctx context.Context, in Input, c content) error {
	const tarMagicOffset = 257
	switch {
	case c.has(0, "\x1f\x8b"):
		unpacked, err := gzip.NewReader(c)
		if err != nil {
			return err
		}
		return t.readUnpacked(ctx, in, c, unpacked)
	case c.has(0, "BZh") && c.has(len("BZh9"), "1AY&SY"):
		return t.readUnpacked(ctx, in, c, bzip2.NewReader(c))
	case c.has(0, "\xfd7zXZ"):
		unpacked, err := xz.NewReader(c, maxWindowBytes)
		if err != nil {
			return err
		}
		return t.readUnpacked(ctx, in, c, unpacked)
	case c.has(0, "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"):
		unpacked, err := zstd.NewReader(c, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindowBytes))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		return t.readUnpacked(ctx, in, c, unpacked)
	case c.has(0, "PK\x03\x04", "PK\x05\x06"):
		return t.readZip(ctx, in, c)
	case c.has(0, "PAR1\x15"):
		return t.readParquet(ctx, c)
	case c.has(0, "\x93NUMPY"):
		return t.readNPY(c.Reader)
	case c.has(0, "\x00\x00"):
		return t.readIDX(c)
	case c.has(0, "\xd0\xcf\x11\xe0"):
		return errors.New("an old .xls workbook, or one with a password; save it as .xlsx with no password, or as CSV")
	case c.has(tarMagicOffset, "ustar\x00", "ustar  \x00"):
		return errors.New("a tar archive; unpack it, and name the file with the table")
	case c.has(0, "\x89HDF", "ARROW1", "PAR1\x00", "PARE\x15"):
		return errUnknownFormat
	}
	return t.readText(ctx, &lineEnds{reader: transform.NewReader(c, unicode.BOMOverride(transform.Nop))})
}

// readUnpacked reads what was packed in outer.
func (t *Table) readUnpacked(ctx context.Context, in Input, outer content, unpacked io.Reader) error {
	const maxLayers = 3
	if outer.layers == maxLayers {
		return pastLimit("archives within archives", maxLayers)
	}
	inner := bufio.NewReaderSize(&meter{ctx: ctx, reader: unpacked}, readBufferBytes)
	return t.readContent(ctx, in, content{Reader: inner, layers: outer.layers + 1})
}

// has reports whether one of the magic strings stands at an offset.
func (c content) has(offset int, magics ...string) bool {
	for _, magic := range magics {
		start, err := c.Peek(offset + len(magic)) // the meter repeats any error at the next read
		if err == nil && string(start[offset:]) == magic {
			return true
		}
	}
	return false
}
