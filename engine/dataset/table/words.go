package table

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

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
