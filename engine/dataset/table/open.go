package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Input says what to read.
type Input struct {
	Path     string // "-" is Stdin
	Stdin    io.Reader
	Target   string              // names the array of labels in an .npz
	Progress func(share float64) // negative if the size is unknown; may be nil
}

var errCutOff = errors.New("the file is cut off")

// Read reads a file in any of the formats, gzipped or not, going by its content.
func Read(ctx context.Context, in Input) (*Table, error) {
	t := &Table{File: in.Path}
	if in.Path == "-" {
		t.File = "standard input"
	}
	err := t.open(ctx, in)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // without the system call's name
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return nil, t.Errorf("%w", errCutOff)
	case err != nil:
		return nil, t.Errorf("%w", err)
	case t.Rows == 0:
		return nil, t.Errorf("no rows of data")
	}
	return t, nil
}

func (t *Table) open(ctx context.Context, in Input) error {
	source := &meter{ctx: ctx, reader: in.Stdin, progress: in.Progress}
	var file *os.File // only if it can be read at any offset
	if in.Path != "-" {
		f, err := os.Open(in.Path)
		if err != nil {
			return err
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			file, source.size = f, info.Size()
		}
		source.reader = f
	}
	r := bufio.NewReaderSize(source, 1<<16)
	if startsWith(r, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return err
		}
		file, r = nil, bufio.NewReaderSize(&meter{ctx: ctx, reader: unzipped}, 1<<16)
	}

	var err error
	switch {
	case startsWith(r, "\x93NUMPY"):
		err = t.readNPY(r)
	case startsWith(r, "PK\x03\x04", "PK\x05\x06"):
		err = t.readNPZ(ctx, r, file, in.Target)
	case startsWith(r, "\x00\x00"):
		err = t.readIDX(r)
	case startsWith(r, "PAR1", "\x89HDF", "\xd0\xcf\x11\xe0", "BZh91AY", "\xfd7zXZ", "\x28\xb5\x2f\xfd"):
		err = errUnknownFormat
	default:
		err = t.readText(ctx, &lineEnds{reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))})
	}
	t.Digest = fmt.Sprintf("%x-%08x", source.count, source.checksum)
	return err
}

var errUnknownFormat = errors.New("not delimited text (UTF-8, or UTF-16 with a byte-order mark), LIBSVM, NumPy or IDX; save it as CSV")

func startsWith(r *bufio.Reader, magics ...string) bool {
	start, _ := r.Peek(8) // the meter repeats any error at the next read
	for _, magic := range magics {
		if bytes.HasPrefix(start, []byte(magic)) {
			return true
		}
	}
	return false
}

// meter counts and checksums what is read through it, and stops when its context does.
type meter struct {
	ctx         context.Context
	reader      io.Reader
	progress    func(share float64)
	size, count int64
	checksum    uint32
	err         error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.reader.Read(p)
	m.checksum = crc32.Update(m.checksum, crc32.IEEETable, p[:n])
	before := m.count
	m.count += int64(n)
	if m.progress != nil && m.ctx.Err() == nil && (before == 0 || before>>20 != m.count>>20) {
		share := -1.0
		if m.size > 0 {
			share = min(1, float64(m.count)/float64(m.size))
		}
		m.progress(share)
	}
	return n, m.err
}
