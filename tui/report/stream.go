package report

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"
)

// A jsonStream writes one JSON value without holding all of it. The pieces are
// encoded by encoding/json, and it writes only the punctuation between them.
type jsonStream struct {
	out   *bufio.Writer
	piece bytes.Buffer
	err   error
}

func newJSONStream(out io.Writer) *jsonStream { return &jsonStream{out: bufio.NewWriter(out)} }

func (s *jsonStream) text(text string) { _, _ = s.out.WriteString(text) } // Flush has any failure

// inside writes a struct or a list without its brackets.
func (s *jsonStream) inside(value any) {
	s.piece.Reset()
	s.err = cmp.Or(s.err, writeJSON(&s.piece, value))
	if s.err == nil {
		encoded := bytes.TrimSpace(s.piece.Bytes())
		_, s.err = s.out.Write(encoded[1 : len(encoded)-1])
	}
}

// object writes the fields of a struct, and then those that more writes.
func (s *jsonStream) object(fields any, more func()) {
	s.text("{")
	s.inside(fields)
	more()
	s.text("}")
}

// list adds a field to an object. Each call of item writes one or more of its values.
func (s *jsonStream) list(name string, calls int, item func(i int)) {
	s.text(`,"` + name + `":[`)
	for i := 0; i < calls && s.err == nil; i++ {
		if i > 0 {
			s.text(",")
		}
		item(i)
	}
	s.text("]")
}

// streamList adds a field that has what convert makes of each value.
func streamList[V, J any](s *jsonStream, name string, values []V, convert func(V) J) {
	const atOnce = 1024
	chunks, converted := slices.Collect(slices.Chunk(values, atOnce)), []J(nil)
	s.list(name, len(chunks), func(i int) {
		converted = converted[:0]
		for _, value := range chunks[i] {
			converted = append(converted, convert(value))
		}
		s.inside(converted)
	})
}

func (s *jsonStream) end() error {
	s.text("\n")
	return cmp.Or(s.err, s.out.Flush())
}
