package table

import (
	"cmp"
	"math"
	"slices"
)

// block is a run of rows, kept in the narrowest element that loses nothing.
type block struct {
	first, rows int
	element     element
	cells       []byte
	lines       []int32 // each row's line in a text file

	// In a sparse block, row i is at starts[i]:starts[i+1] of columns and cells.
	starts, columns []int32

	words map[int][]word // by column
	texts []string

	missingWords map[int]string // the first in each column
	oddities     oddities
}

// word is a cell that isn't a plain number. It indexes its block's rows and texts.
type word struct{ row, text int32 }

// decode fills dst with cells, starting at the given one.
func (b *block) decode(dst []float64, from int) {
	b.element.decode(dst, b.cells[from*b.element.size:])
}

// values returns all the cells.
func (b *block) values() []float64 {
	values := make([]float64, len(b.cells)/b.element.size)
	b.decode(values, 0)
	return values
}

// erase turns the numbers that mean missing into NaN.
func (b *block) erase(missing markers) {
	if len(missing.numbers) > 0 {
		values := b.values()
		missing.erase(values)
		b.element, b.cells = pack(values)
	}
}

func (b *block) size() int64 {
	const indexBytes, wordBytes, stringBytes = 4, 8, 16
	n := len(b.cells) + indexBytes*(len(b.lines)+len(b.starts)+len(b.columns))
	for _, words := range b.words {
		n += wordBytes * len(words)
	}
	for _, text := range b.texts {
		n += stringBytes + len(text)
	}
	return int64(n)
}

// builder gathers the cells of one block after another, reusing its buffers.
type builder struct {
	width   int
	mark    byte
	missing markers

	values       []float64
	lines        []int32 // stays empty for a file that isn't text
	words        []pendingWord
	texts        map[string]int32
	missingWords map[int]string
	oddities     oddities
}

type pendingWord struct{ cell, text int32 }

func (t *Table) newBuilder() builder {
	return builder{width: t.Width, mark: cmp.Or(t.mark, '.'), missing: t.missing}
}

// addCell appends a trimmed cell: a number, a missing cell or a word.
func (b *builder) addCell(cell []byte) {
	b.values = append(b.values, 0)
	b.setCell(len(b.values)-1, cell)
}

// setCell gives one of the values its cell. Within a column, rows come in order.
func (b *builder) setCell(at int, cell []byte) {
	value, isNumber := plainNumber(cell, b.mark)
	switch {
	case isNumber:
		b.values[at] = value
	case b.missing.has(cell):
		b.values[at] = math.NaN()
		if j := at % b.width; len(cell) > 0 && b.missingWords[j] == "" {
			if b.missingWords == nil {
				b.missingWords = map[int]string{}
			}
			b.missingWords[j] = string(cell)
		}
	default:
		b.values[at] = 0
		text, seen := b.texts[string(cell)]
		if !seen {
			if b.texts == nil {
				b.texts = map[string]int32{}
			}
			text = int32(len(b.texts))
			b.texts[string(cell)] = text
		}
		b.words = append(b.words, pendingWord{int32(at), text})
	}
}

// abandonRow forgets the cells of a row that was begun but not ended.
func (b *builder) abandonRow() {
	b.values = b.values[:len(b.lines)*b.width]
	for len(b.words) > 0 && int(b.words[len(b.words)-1].cell) >= len(b.values) {
		b.words = b.words[:len(b.words)-1]
	}
}

func (b *builder) endRow(line int) { b.lines = append(b.lines, int32(line)) }

// finish returns the rows so far and empties the builder.
func (b *builder) finish() *block {
	out := &block{
		rows:         len(b.values) / b.width,
		lines:        slices.Clone(b.lines),
		words:        map[int][]word{},
		missingWords: b.missingWords,
		oddities:     b.oddities,
	}
	out.element, out.cells = pack(b.values)
	out.texts = make([]string, len(b.texts))
	for text, i := range b.texts {
		out.texts[i] = text
	}
	for _, w := range b.words {
		row, j := int(w.cell)/b.width, int(w.cell)%b.width
		out.words[j] = append(out.words[j], word{int32(row), w.text})
	}
	b.values, b.lines, b.words = b.values[:0], b.lines[:0], b.words[:0]
	b.missingWords, b.oddities = nil, oddities{}
	clear(b.texts)
	return out
}
