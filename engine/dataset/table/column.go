package table

import (
	"cmp"
	"math"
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
