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
	libsvmRow   = regexp.MustCompile(`^[^\s;:"]+[ \t]+(qid:\d+[ \t]+)?\d+:[^\s,;:]+([ \t]+\d+:|\s*$)`)
	libsvmZeros = regexp.MustCompile(`^[^\s,;]*([ \t]+qid:\d+)?$`) // a row with no pairs
	libsvmPair  = regexp.MustCompile(`^\d+:`)
	clockTime   = regexp.MustCompile(`^\S*\d[-/.]\d+[-/.]\d+\s`)
)

// isLIBSVM reports whether the first line with more than a label has index:value
// pairs. Where LIBSVM is expected, the label or all the pairs may be absent.
func isLIBSVM(head []byte, expected bool) bool {
	for line := range bytes.Lines(head) {
		line = withoutComment(line)
		if expected && libsvmPair.Match(line) {
			return true
		}
		if !libsvmZeros.Match(line) {
			return libsvmRow.Match(line) && !clockTime.Match(line)
		}
	}
	return expected
}

func withoutComment(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte{'#'})
	return bytes.TrimSpace(line)
}

type libsvmChunk struct{ features, labels *block }

func (t *Table) readLIBSVM(ctx context.Context, s *textBuffer) error {
	t.Format, t.First, t.Width = LIBSVM, 1, 1
	t.Labels = &Table{File: t.File, Width: 1, Names: []string{"label"}, mark: '.', missing: t.missing}
	return parseChunks(ctx, s, wholeLines, func() chunkParser[libsvmChunk] {
		p := &libsvmParser{labels: t.Labels.newBuilder(), needsLabels: !t.isStreamed()}
		return p.parse
	}, func(c libsvmChunk) error {
		for _, j := range c.features.columns {
			t.First, t.Width = min(t.First, int(j)), max(t.Width, int(j)+1)
		}
		if err := t.add(c.features); err != nil || t.isStreamed() {
			return err
		}
		return t.Labels.add(c.labels)
	})
}

type libsvmParser struct {
	labels      builder
	needsLabels bool
	pairs       []pair
}

type pair struct {
	index int32
	value float64
}

func (p *libsvmParser) parse(text []byte, line int) (libsvmChunk, error) {
	p.pairs = p.pairs[:0]
	starts := []int32{0}
	var skipped oddities
	for whole := range bytes.Lines(text) {
		if row := withoutComment(whole); len(row) > 0 {
			if err := p.addRow(row); err != nil {
				return libsvmChunk{}, fmt.Errorf("line %d: %w", line, err)
			}
			p.labels.endRow(line)
			starts = append(starts, int32(len(p.pairs)))
		} else if startsWithHash(bytes.TrimSpace(whole)) {
			skipped.add(commentLine, line)
		}
		line++
	}
	labels := p.labels.finish()
	features := &block{rows: labels.rows, lines: labels.lines, starts: starts, oddities: skipped}
	features.columns = make([]int32, len(p.pairs))
	values := make([]float64, len(p.pairs))
	for i, pair := range p.pairs {
		features.columns[i], values[i] = pair.index, pair.value
	}
	features.element, features.cells = pack(values)
	return libsvmChunk{features, labels}, nil
}

func (p *libsvmParser) addRow(row []byte) error {
	start, labelled := len(p.pairs), false
	if !p.needsLabels && libsvmPair.Match(row) {
		p.labels.addCell(nil)
		labelled = true
	}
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
			if !ok && len(value) > 0 && p.labels.missing.has(value) {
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
