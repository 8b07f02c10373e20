package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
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

// stream holds text that has been read but not yet parsed.
type stream struct {
	reader  io.Reader
	pending []byte
	line    int // of the first pending byte
	atEnd   bool
}

// fill reads until size bytes are pending or the file ends.
func (s *stream) fill(size int) error {
	s.pending = slices.Grow(s.pending, max(0, size-len(s.pending)))
	for len(s.pending) < size && !s.atEnd {
		n, err := s.reader.Read(s.pending[len(s.pending):size])
		s.pending = s.pending[:len(s.pending)+n]
		if s.atEnd = errors.Is(err, io.EOF); err != nil && !s.atEnd {
			return err
		}
	}
	return nil
}

func (s *stream) discard(n int) {
	s.line += bytes.Count(s.pending[:n], newline)
	s.pending = s.pending[:copy(s.pending, s.pending[n:])]
}

// next returns how many pending bytes are whole records, or 0 at the end.
func (s *stream) next(whole func([]byte) int) (int, error) {
	for size := chunkBytes; size <= maxLineBytes; size *= 2 {
		if err := s.fill(size); err != nil || s.atEnd {
			return len(s.pending), err
		}
		if n := whole(s.pending); n > 0 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("line %d: longer than the limit of %d MiB, or a quote is never closed", s.line, maxLineBytes>>20)
}

func wholeLines(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

func (t *Table) readText(ctx context.Context, r io.Reader) error {
	s := &stream{reader: r, line: 1}
	for size := chunkBytes; size <= maxLineBytes && !s.atEnd && bytes.Count(s.pending, newline) < headLines; size *= 2 {
		if err := s.fill(size); err != nil {
			return err
		}
		// One NUL is a damaged cell; many are a file that isn't text.
		if bytes.Count(s.pending, []byte{0}) > 1+len(s.pending)/500 {
			return errUnknownFormat
		}
	}
	n, err := s.next(wholeLines)
	if err != nil {
		return err
	}
	if isLIBSVM(s.pending[:n]) {
		return t.readLIBSVM(ctx, s)
	}
	return t.readDelimited(ctx, s, s.pending[:n])
}

// chunkParser parses whole records, the first of which is on the given line.
type chunkParser[R any] func(text []byte, line int) (R, error)

// parseChunks parses a stream on every core and hands the results to collect in
// file order, so the error reported is the file's first.
func parseChunks[R any](ctx context.Context, s *stream, whole func([]byte) int,
	newParser func() chunkParser[R], collect func(R) error,
) error {
	type worker struct {
		parse  chunkParser[R]
		text   []byte
		result R
		done   chan error
	}
	var busy []*worker // oldest first
	finishOldest := func() (*worker, error) {
		w := busy[0]
		busy = busy[1:]
		if err := <-w.done; err != nil {
			return nil, err
		}
		return w, collect(w.result)
	}
	workers := min(2*runtime.GOMAXPROCS(0), 16)
	for {
		n, err := s.next(whole)
		if err != nil {
			return err
		}
		if n == 0 {
			break
		}
		var w *worker
		if len(busy) < workers {
			w = &worker{parse: newParser(), done: make(chan error, 1)}
		} else if w, err = finishOldest(); err != nil {
			return err
		}
		w.text = append(w.text[:0], s.pending[:n]...)
		go func(line int) {
			var err error
			w.result, err = w.parse(w.text, line)
			w.done <- err
		}(s.line)
		busy = append(busy, w)
		s.discard(n)
	}
	for len(busy) > 0 {
		if _, err := finishOldest(); err != nil {
			return err
		}
	}
	return ctx.Err()
}
