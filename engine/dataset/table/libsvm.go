package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
)

var (
	libsvmRow = regexp.MustCompile(`^[^\s;:"]+[ \t]+(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|\s*$)`)
	clockTime = regexp.MustCompile(`^\S*\d[-/.]\d+[-/.]\d+\s`)
)

// isLIBSVM reports whether the first line with more than a label has index:value pairs.
func isLIBSVM(head []byte) bool {
	for line := range bytes.Lines(head) {
		line = withoutComment(line)
		if bytes.ContainsAny(line, " \t,;") {
			return libsvmRow.Match(line) && !clockTime.Match(line)
		}
	}
	return false
}

func withoutComment(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte{'#'})
	return bytes.TrimSpace(line)
}

type libsvmChunk struct{ features, labels *block }

func (t *Table) readLIBSVM(ctx context.Context, s *stream) error {
	t.Format, t.First, t.Width = LIBSVM, 1, 1
	t.Labels = &Table{File: t.File, Width: 1, Names: []string{"label"}, mark: '.'}
	return parseChunks(ctx, s, wholeLines, func() chunkParser[libsvmChunk] {
		p := &libsvmParser{labels: builder{width: 1, mark: '.'}}
		return p.parse
	}, func(c libsvmChunk) error {
		for _, j := range c.features.columns {
			t.First, t.Width = min(t.First, int(j)), max(t.Width, int(j)+1)
		}
		return cmp.Or(t.add(c.features), t.Labels.add(c.labels))
	})
}

type libsvmParser struct {
	labels builder
	pairs  []pair
}

type pair struct {
	index int32
	value float64
}

func (p *libsvmParser) parse(text []byte, line int) (libsvmChunk, error) {
	p.pairs = p.pairs[:0]
	starts := []int32{0}
	for row := range bytes.Lines(text) {
		if row = withoutComment(row); len(row) > 0 {
			if err := p.addRow(row); err != nil {
				return libsvmChunk{}, fmt.Errorf("line %d: %w", line, err)
			}
			p.labels.endRow(line)
			starts = append(starts, int32(len(p.pairs)))
		}
		line++
	}
	labels := p.labels.finish()
	features := &block{rows: labels.rows, lines: labels.lines, starts: starts, columns: make([]int32, len(p.pairs))}
	values := make([]float64, len(p.pairs))
	for i, pair := range p.pairs {
		features.columns[i], values[i] = pair.index, pair.value
	}
	features.element, features.cells = pack(values)
	return libsvmChunk{features, labels}, nil
}

func (p *libsvmParser) addRow(row []byte) error {
	start, labelled := len(p.pairs), false
	for field := range bytes.FieldsSeq(row) {
		index, value, isPair := bytes.Cut(field, []byte{':'})
		switch {
		case !labelled && (isPair || bytes.ContainsRune(field, ',')):
			return fmt.Errorf("a LIBSVM row starts with one label, not %.40q", field)
		case !labelled:
			p.labels.addCell(field)
			labelled = true
		case string(index) != "qid":
			j, err := strconv.ParseUint(string(index), 10, 64)
			if j > MaxColumns {
				return fmt.Errorf("index %.40s: %w", index, pastLimit("columns", MaxColumns))
			}
			v, ok := plainNumber(value, '.')
			if !ok && len(value) > 0 && isMissing(value) {
				v, ok = math.NaN(), true
			}
			if err != nil || !ok {
				return fmt.Errorf("%.40q is not index:number; the row is damaged, or the file is cut off", field)
			}
			p.pairs = append(p.pairs, pair{int32(j), v})
		}
	}
	pairs := p.pairs[start:]
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.index, b.index) })
	for i := 1; i < len(pairs); i++ {
		if pairs[i].index == pairs[i-1].index {
			return fmt.Errorf("index %d appears twice", pairs[i].index)
		}
	}
	return nil
}
