package table

import (
	"maps"
	"math"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// markers are the cells that mean "no value", besides empty ones. The zero
// value stands for the usual words.
type markers struct {
	given   []string // as the user wrote them
	words   map[string]bool
	numbers []float64
}

// noMarkers is the value of --na that leaves only empty cells missing.
const noMarkers = "none"

func newMarkers(given []string) markers {
	if len(given) == 0 {
		return markers{}
	}
	m := markers{words: map[string]bool{}}
	if slices.Equal(given, []string{noMarkers}) {
		return m
	}
	m.given = given
	for _, cell := range given {
		cell = strings.TrimSpace(cell)
		m.words[cell] = true
		if number, ok := plainNumber([]byte(cell), '.'); ok {
			// A binary file may hold the number in single precision.
			m.numbers = append(m.numbers, number, float64(float32(number)))
		}
	}
	return m
}

func (m markers) areUsual() bool { return m.words == nil }

// has reports whether a trimmed cell is missing, whatever its column holds.
func (m markers) has(cell []byte) bool {
	if !m.areUsual() {
		return len(cell) == 0 || m.words[string(cell)]
	}
	switch string(cell) {
	case "", "?", "NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "-nan", "NaT", "NULL", "null", `\N`,
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!":
		return true
	}
	return false
}

// hasAmongValues reports whether a word is missing among numbers or dates.
// Among other words it is a category.
func (m markers) hasAmongValues(word string) bool {
	switch strings.ToLower(word) {
	case "-", "--", "–", "—", ".", "..", "none", "na", "n/a", "n.a.", "nan", "null":
		return m.areUsual()
	}
	return false
}

// erase turns the numbers that mean missing into NaN.
func (m markers) erase(values []float64) {
	for _, number := range m.numbers {
		for i, v := range values {
			if v == number {
				values[i] = math.NaN()
			}
		}
	}
}

// MissingWord is the first word that was read as a missing cell in column j, or "".
func (t *Table) MissingWord(j int) string { return t.missingWords[j] }

// NAFlagWithout spells the --na flag under which the missing word of column j is a value.
func (t *Table) NAFlagWithout(j int) string {
	return spellNAFlag(slices.DeleteFunc(t.missingCells(), func(cell string) bool { return cell == t.missingWords[j] }))
}

// naFlag spells the --na flag that adds some cells to those that were read as missing.
func (t *Table) naFlag(more ...string) string {
	return spellNAFlag(append(t.missingCells(), more...))
}

func (t *Table) missingCells() []string {
	return slices.AppendSeq(slices.Clone(t.missing.given), maps.Values(t.missingWords))
}

func spellNAFlag(cells []string) string {
	if len(cells) == 0 {
		return "--na " + noMarkers
	}
	slices.Sort(cells)
	cells = slices.Compact(cells)
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, ",", `\,`)
	}
	return "--na " + shellescape.Quote(strings.Join(cells, ","))
}
