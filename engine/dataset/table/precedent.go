package table

import (
	"slices"
	"strings"
)

// Precedent is how an earlier file was written. It settles what another of the
// same kind leaves open, as a file of a few rows may. It can be saved.
type Precedent struct {
	Names  []string `json:"names,omitempty"` // nil if there was no header
	Mark   string   `json:"mark,omitempty"`  // the decimal mark, if the file showed it
	Sheet  string   `json:"sheet,omitempty"`
	LIBSVM bool     `json:"libsvm,omitempty"`
}

// Precedent describes t for Input.Like.
func (t *Table) Precedent() Precedent {
	return Precedent{Names: t.Names, Mark: spellMark(t.mark), Sheet: t.Sheet, LIBSVM: t.Format == LIBSVM}
}

// findHeader returns the index of the first record that has the precedent's names, or −1.
func (p *Precedent) findHeader(records []record) int {
	if p == nil || p.Names == nil {
		return -1
	}
	known := map[string]bool{}
	for _, name := range p.Names {
		known[strings.ToLower(name)] = name != ""
	}
	return slices.IndexFunc(records[:min(len(records), headLines)], func(r record) bool {
		shared := 0
		for _, name := range r.names() {
			if known[strings.ToLower(name)] {
				shared++
			}
		}
		return r.fits && 2*shared > min(len(r.cells), len(p.Names))
	})
}
