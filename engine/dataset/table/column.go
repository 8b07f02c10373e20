package table

import (
	"math"
	"strconv"

	"golang.org/x/text/unicode/norm"
)

// Kind is what a column holds.
type Kind int

// The kinds.
const (
	Number Kind = iota
	Date        // as days since 1970
	Text        // as indices into Words
)

// Column is what resolving found a column to be.
type Column struct {
	Kind  Kind
	Words []string // the distinct cells of a Text column
	Unit  string   // what was written beside each Number

	index    int
	values   []float64
	calendar calendar
}

var plainColumn = &Column{}

// Resolve decides whether column j holds numbers, dates or text, and gives its
// words their values. If like isn't nil, the column is read as that one was.
func (t *Table) Resolve(j int, like *Column) (*Column, error) {
	if !t.HasWords(j) && (like == nil || like.Kind == Number) {
		return plainColumn, nil
	}
	s := t.survey(j)
	c := &Column{index: j, values: s.values}
	if like != nil {
		c.Kind, c.Unit, c.calendar = like.Kind, like.Unit, like.calendar
	} else {
		c.Kind, c.Unit = s.guessKind()
	}
	var err error
	switch c.Kind {
	case Number:
		err = s.readNumbers(c.Unit)
	case Date:
		c.calendar, err = s.readDates(c.calendar)
	case Text:
		c.Words = s.readText()
	}
	if err != nil {
		return nil, err
	}
	for _, b := range t.blocks {
		delete(b.words, j)
	}
	t.resolved, t.worded[j] = append(t.resolved, c), c
	return c, nil
}

// HasWords reports whether column j has cells other than plain numbers and missing ones.
func (t *Table) HasWords(j int) bool {
	_, has := t.worded[j]
	return has
}

// survey is one column's cells, with its words counted.
type survey struct {
	table  *Table
	column int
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
		if s.plain++; s.plain == 1 {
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
		value, ok := math.NaN(), isBlank(w.text)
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

// readText numbers the distinct cells, plain numbers among them.
func (s *survey) readText() (words []string) {
	for _, w := range s.words {
		words = append(words, w.text)
	}
	numbers := map[float64]int{}
	for row, v := range s.values {
		if at := s.wordAt[row]; at != 0 {
			s.values[row] = float64(at - 1)
		} else if !math.IsNaN(v) {
			if _, seen := numbers[v]; !seen {
				numbers[v] = len(words)
				words = append(words, FormatNumber(v))
			}
			s.values[row] = float64(numbers[v])
		}
	}
	return words
}

// FormatNumber spells a number that serves as a category or a class.
func FormatNumber(v float64) string {
	switch {
	case v == 0:
		return "0" // not -0
	case v == math.Trunc(v) && math.Abs(v) < 1e21:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
