package table

import (
	"bytes"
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
}

// word is a cell that isn't a plain number. It indexes its block's rows and texts.
type word struct{ row, text int32 }

// decode fills dst with cells, starting at the given one.
func (b *block) decode(dst []float64, from int) {
	b.element.decode(dst, b.cells[from*b.element.size:])
}

func (b *block) size() int64 {
	n := len(b.cells) + 4*(len(b.lines)+len(b.starts)+len(b.columns))
	for _, words := range b.words {
		n += 8 * len(words)
	}
	for _, text := range b.texts {
		n += 16 + len(text)
	}
	return int64(n)
}

// builder gathers the cells of one block after another, reusing its buffers.
type builder struct {
	width  int
	mark   byte
	values []float64
	lines  []int32
	words  []pendingWord
	texts  map[string]int32
}

type pendingWord struct{ cell, text int32 }

// addCell appends a number, a missing cell or a word.
func (b *builder) addCell(cell []byte) {
	cell = bytes.TrimSpace(cell)
	value, isNumber := plainNumber(cell, b.mark)
	switch {
	case isNumber:
	case isMissing(cell):
		value = math.NaN()
	default:
		value = 0
		text, seen := b.texts[string(cell)]
		if !seen {
			if b.texts == nil {
				b.texts = map[string]int32{}
			}
			text = int32(len(b.texts))
			b.texts[string(cell)] = text
		}
		b.words = append(b.words, pendingWord{int32(len(b.values)), text})
	}
	b.values = append(b.values, value)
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
	out := &block{rows: len(b.lines), lines: slices.Clone(b.lines), words: map[int][]word{}}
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
	clear(b.texts)
	return out
}
