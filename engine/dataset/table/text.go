package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	chunkBytes = 1 << 19
	headLines  = 30 // the fewest lines to judge a file's layout by
)

var newline = []byte{'\n'}

// lineEnds turns CR LF and CR into LF.
type lineEnds struct {
	reader  io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.reader.Read(p)
	kept := 0
	for rest := p[:n]; len(rest) > 0; {
		if l.afterCR {
			rest = bytes.TrimPrefix(rest, newline)
		}
		var line []byte
		line, rest, l.afterCR = bytes.Cut(rest, []byte{'\r'})
		kept += copy(p[kept:], line)
		if l.afterCR {
			p[kept] = '\n'
			kept++
		}
	}
	return kept, err
}

// textBuffer holds text that has been read but not yet parsed.
type textBuffer struct {
	reader   io.Reader
	pending  []byte
	line     int // of the first pending byte
	openLine int // bytes of the last line, which has not ended yet
	atEnd    bool
	escapes  *escapes // nil unless the text is delimited
}

// mostPending leaves room to tell a line at the limit from one past it.
const mostPending = 2 * maxLineBytes

// fill reads until size bytes are pending or the file ends.
func (s *textBuffer) fill(size int) error {
	s.pending = slices.Grow(s.pending, max(0, size-len(s.pending)))
	for len(s.pending) < size && !s.atEnd {
		room := s.pending[len(s.pending):size]
		n, err := s.reader.Read(room)
		s.atEnd = errors.Is(err, io.EOF)
		if err != nil && !s.atEnd {
			return err
		}
		if s.openLine+indexFrom(room[:n], 0, '\n') > maxLineBytes {
			return fmt.Errorf("line %d: longer than the limit of %d MiB", s.line+bytes.Count(s.pending, newline), maxLineBytes>>20)
		}
		s.openLine += n
		if ended := wholeLines(room[:n]); ended > 0 {
			s.openLine = n - ended
		}
		s.pending = s.pending[:len(s.pending)+n]
	}
	if s.escapes != nil {
		s.escapes.rewrite(s.lines())
	}
	return nil
}

// lines returns the pending lines that are whole.
func (s *textBuffer) lines() []byte {
	if s.atEnd {
		return s.pending
	}
	return s.pending[:len(s.pending)-s.openLine]
}

func (s *textBuffer) discard(n int) {
	s.line += bytes.Count(s.pending[:n], newline)
	s.pending = s.pending[:copy(s.pending, s.pending[n:])]
	if s.escapes != nil {
		s.escapes.done -= n
	}
}

// next returns how many pending bytes are whole records, or 0 at the end.
func (s *textBuffer) next(whole func([]byte) int) (int, error) {
	for size := chunkBytes; size <= mostPending; size *= 2 {
		if err := s.fill(size); err != nil || s.atEnd {
			return len(bytes.TrimRight(s.pending, "\n")), err
		}
		if n := whole(s.pending); n > 0 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("line %d: a quote is not closed within the limit of %d MiB", s.line, maxLineBytes>>20)
}

func wholeLines(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// bufferHead reads enough of a text to judge its layout by.
func bufferHead(r io.Reader) (*textBuffer, error) {
	s := &textBuffer{reader: r, line: 1}
	for size := chunkBytes; size <= mostPending && !s.atEnd && bytes.Count(s.pending, newline) < headLines; size *= 2 {
		if err := s.fill(size); err != nil {
			return nil, err
		}
		// One NUL is a damaged cell; many are a file that isn't text.
		const bytesPerStrayNUL = 500
		if bytes.Count(s.pending, []byte{0}) > 1+len(s.pending)/bytesPerStrayNUL {
			return nil, errUnknownFormat
		}
	}
	return s, nil
}

// readText tells the text formats apart.
func (t *Table) readText(ctx context.Context, r io.Reader) error {
	s, err := bufferHead(r)
	if err != nil {
		return err
	}
	switch head := s.lines(); {
	case isJSON(head):
		return t.readJSONLines(ctx, s)
	case isARFF(head):
		return t.readARFF(ctx, s)
	case isLIBSVM(head, t.like != nil && t.like.LIBSVM):
		return t.readLIBSVM(ctx, s)
	}
	s.escapes = &escapes{}
	s.escapes.rewrite(s.lines())
	return t.readDelimited(ctx, s, t.sniff(s.lines()))
}
