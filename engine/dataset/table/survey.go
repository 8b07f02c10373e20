package table

import (
	"math"

	"golang.org/x/text/unicode/norm"
)

// survey is one column's cells, with its words counted.
type survey struct {
	table  *Table
	column int
	orDrop string // ends a piece of advice, if the column can be dropped
	values []float64
	wordAt []int32 // for each row, 1 + its index in words, or 0
	words  []tally // in order of appearance

	plain         int // cells that are plain numbers
	firstPlain    int
	distinctPlain map[float64]bool // stops growing past manyValues
	hasFractions  bool
}

type tally struct {
	text            string
	count, firstRow int
}

// manyValues is more than a column of categories written as numbers tends to have.
const manyValues = 12

func (t *Table) survey(j int) *survey {
	s := &survey{table: t, column: j, values: t.Values(j), wordAt: make([]int32, t.Rows), distinctPlain: map[float64]bool{}}
	known := map[string]int32{}
	for _, b := range t.blocks {
		for _, w := range b.words[j] {
			row, text := b.first+int(w.row), norm.NFC.String(b.texts[w.text])
			at := known[text]
			if at == 0 {
				s.words = append(s.words, tally{text: text, firstRow: row})
				at = int32(len(s.words))
				known[text] = at
			}
			s.words[at-1].count++
			s.wordAt[row] = at
		}
	}
	for row, v := range s.values {
		if s.wordAt[row] != 0 || math.IsNaN(v) {
			continue
		}
		s.plain++
		if s.plain == 1 {
			s.firstPlain = row
		}
		if len(s.distinctPlain) <= manyValues {
			s.distinctPlain[v] = true
		}
		s.hasFractions = s.hasFractions || v != math.Trunc(v)
	}
	return s
}

// read returns each word's value, or the first word that has none.
func (s *survey) read(parse func(string) (float64, bool)) (meanings []float64, stray *tally) {
	meanings = make([]float64, len(s.words))
	for i, w := range s.words {
		value, ok := math.NaN(), s.table.missing.hasAmongValues(w.text)
		if !ok {
			value, ok = parse(w.text)
		}
		if !ok {
			return nil, &s.words[i]
		}
		meanings[i] = value
	}
	return meanings, nil
}

// assign gives every word's cells its meaning.
func (s *survey) assign(meanings []float64) {
	for row, at := range s.wordAt {
		if at != 0 {
			s.values[row] = meanings[at-1]
		}
	}
}
