package table

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// Kind is what a column holds.
type Kind string

// The kinds.
const (
	Number Kind = "number"
	Date   Kind = "date" // as days since 1970
	Text   Kind = "text" // as indices into Words
)

// Reading is how a column's cells are read. It can be saved, to read new rows alike.
type Reading struct {
	Kind     Kind   `json:"kind,omitzero"`     // Number if empty
	Unit     string `json:"unit,omitzero"`     // what is written beside each Number
	Mark     string `json:"mark,omitzero"`     // the decimal mark, if not the file's
	Calendar string `json:"calendar,omitzero"` // the order of a Date's parts
}

// Column is what resolving found a column to be.
type Column struct {
	Reading
	Words []string // the distinct cells of a Text column
	// Respelled is an example of a word that was read as another, if any was.
	Respelled struct{ From, To string }

	index  int
	values []float64
}

var plainColumn = &Column{Reading: Reading{Kind: Number}}

// Resolve decides whether column j holds numbers, dates or text, and gives its
// words their values. If like isn't nil, the column is read as that one was,
// and words that are among like's get the same spelling.
func (t *Table) Resolve(j int, like *Column) (*Column, error) {
	return t.resolve(j, like, ", or --drop the column")
}

// ResolveNeeded is Resolve for a column that can't be dropped, such as the target.
func (t *Table) ResolveNeeded(j int, like *Column) (*Column, error) { return t.resolve(j, like, "") }

func (t *Table) resolve(j int, like *Column, orDrop string) (*Column, error) {
	c := &Column{Reading: Reading{Kind: t.declared[j]}, index: j}
	var known []string
	if like != nil {
		c.Reading, known = like.Reading, like.Words
		c.Kind = cmp.Or(c.Kind, Number)
	}
	_, hasWords := t.worded[j]
	inMilliseconds := !hasWords && cmp.Or(c.Kind, Date) == Date && t.holdsMilliseconds(j, c.Kind == Date)
	if inMilliseconds {
		c.Kind = Date
	}
	if !hasWords {
		switch stored := cmp.Or(t.declared[j], Number); {
		case stored == Date && c.Kind == Number:
			return nil, t.CellErrorf(0, j, "the column holds dates, but in training it held numbers")
		case stored == Date && c.Kind == Date:
			return c, nil
		case c.Kind == "", c.Kind == Number:
			return plainColumn, nil
		}
	}
	s := t.survey(j)
	s.orDrop, c.values = orDrop, s.values
	if c.Kind == "" {
		c.Kind, c.Unit = s.guessKind()
	}
	var err error
	switch {
	case inMilliseconds:
		s.readMilliseconds()
	case c.Kind == Date:
		err = s.readDates(&c.Reading)
	case c.Kind == Text:
		s.readText(c, known)
	default:
		err = s.readNumbers(&c.Reading)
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
	return has || t.declared[j] == Date || t.holdsMilliseconds(j, false)
}

// IsEmpty reports whether every cell of column j is missing.
func (t *Table) IsEmpty(j int) bool {
	if _, hasWords := t.worded[j]; hasWords {
		return false
	}
	for v := range t.cellsOf(j) {
		if !math.IsNaN(v) {
			return false
		}
	}
	return true
}

// cellsOf is like Values, for callers that may stop after a few rows.
func (t *Table) cellsOf(j int) iter.Seq[float64] {
	if c := t.worded[j]; c != nil {
		return slices.Values(c.values)
	}
	return func(yield func(float64) bool) {
		var cell [1]float64
		for _, b := range t.blocks {
			for i := range b.rows {
				b.decode(cell[:], i*t.Width+j)
				if !yield(cell[0]) {
					return
				}
			}
		}
	}
}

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

// wordKey is the same for spellings of one word. They may differ in letter
// case, unless the word is a single letter, in width and in a final period.
func wordKey(word string) string {
	if !utf8.ValidString(word) {
		return word
	}
	word = strings.TrimSpace(width.Fold.String(word))
	if bare := strings.TrimSuffix(word, "."); strings.Trim(bare, ".") != "" {
		word = bare
	}
	if utf8.RuneCountInString(word) == 1 {
		return word
	}
	return strings.ToLower(word)
}

// readText numbers the distinct words, plain numbers among them. A word with
// several spellings gets the known one, or else the commonest.
func (s *survey) readText(c *Column, known []string) {
	type spelling struct{ index, count int }
	byKey := make(map[string]spelling, len(s.words))
	indices := make([]float64, len(s.words))
	keyOf := wordKey
	if s.table.exactWords {
		keyOf = strings.TrimSpace
	}
	for i, w := range s.words {
		key := keyOf(w.text)
		best, seen := byKey[key]
		if !seen {
			best.index = len(c.Words)
			c.Words = append(c.Words, "")
		}
		if w.count > best.count {
			c.Words[best.index] = strings.TrimSpace(w.text)
			byKey[key] = spelling{best.index, w.count}
		}
		indices[i] = float64(best.index)
	}
	for _, word := range known {
		if best, seen := byKey[keyOf(word)]; seen {
			c.Words[best.index] = word
		}
	}
	for i, w := range s.words {
		if chosen := c.Words[int(indices[i])]; chosen != strings.TrimSpace(w.text) {
			c.Respelled.From, c.Respelled.To = w.text, chosen
			break
		}
	}
	numbers := map[float64]int{}
	for row, v := range s.values {
		if s.wordAt[row] != 0 || math.IsNaN(v) {
			continue
		}
		if _, seen := numbers[v]; !seen {
			numbers[v] = len(c.Words)
			c.Words = append(c.Words, FormatNumber(v))
		}
		s.values[row] = float64(numbers[v])
	}
	s.assign(indices)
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
