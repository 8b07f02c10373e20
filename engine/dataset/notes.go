package dataset

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"descent/engine/dataset/table"
)

const noteWidth = 78

// notebook gathers what was decided for the user.
type notebook struct {
	lines         []string
	onScores      []string // lines on how far test scores can be trusted, which come early
	targetIsLast  bool     // and was chosen for no other reason
	noTarget      int      // rows
	noTargetCause string   // a sentence, if they may have one after all
	hasRespelled  bool
	// Columns, as the notes show them.
	leftOut, filled, encoded, dates, leaks, terms []string
}

func (n *notebook) addf(format string, args ...any) {
	n.lines = append(n.lines, fmt.Sprintf(format, args...))
}

func (n *notebook) onScoresf(format string, args ...any) {
	n.onScores = append(n.onScores, Printable(fmt.Sprintf(format, args...)))
}

func (n *notebook) leaveOut(name, why string) {
	n.leftOut = append(n.leftOut, Printable(name)+" ("+why+")")
}

func (n *notebook) leftOutClause() string {
	if len(n.leftOut) == 0 {
		return ""
	}
	return "; left out " + listWithin(noteWidth, n.leftOut)
}

// respelled notes the first word that was read as another spelling of itself.
func (n *notebook) respelled(name string, column *table.Column) {
	if r := column.Respelled; r.From != "" && !n.hasRespelled {
		n.addf("In %s, %.16q is read as %.16q.", brief(name), r.From, r.To)
		n.hasRespelled = true
	}
}

// ShortNotes cuts the notes that list very many columns down to fit a screen.
func ShortNotes(notes []string) []string {
	const longest = 3 * noteWidth
	short := make([]string, len(notes))
	for i, note := range notes {
		short[i] = note
		if utf8.RuneCountInString(note) > longest {
			const ending = "… (run --json has all)."
			short[i] = fmt.Sprintf("%.*s%s", longest-len(ending), note, ending)
		}
	}
	return short
}

// describe returns the notes; the first gives the target, the task and the split.
func (s *Source) describe(train, test int) []string {
	task := "regression"
	if s.task == Classification {
		task = countOf(len(s.classes), "") + " classes"
	}
	split := "none held out"
	if s.test != nil {
		split = countOf(test, "") + " in the test file"
	} else if test > 0 {
		split = countOf(test, "") + " held out"
	}
	n := s.notes
	lines := []string{fmt.Sprintf("Target %s: %s. %s, %s.", brief(s.target), task, countOf(train, "training row"), split)}
	// A leak makes every score worthless, and a small screen shows only the first notes.
	if len(n.leaks) > 0 {
		lines = append(lines, "Gives the target away (see --drop): "+strings.Join(n.leaks, ", ")+".")
	}
	if len(n.terms) > 0 {
		lines = append(lines, "The target is a sum of columns (see --drop): "+strings.Join(n.terms, ", ")+".")
	}
	if n.targetIsLast {
		lines = append(lines, fmt.Sprintf("The target, %s, is only the last column; choose another with --target.", brief(s.target)))
	}
	if n.noTarget > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s with no target.%s", countOf(n.noTarget, "row"), n.noTargetCause))
	}
	lines = append(lines, n.onScores...)
	for _, list := range []struct {
		lead  string
		names []string
	}{
		{"Left out: ", n.leftOut},
		{"Missing cells filled: ", n.filled},
		{"One-hot encoded: ", n.encoded},
		{"Dates as days: ", n.dates},
	} {
		if len(list.names) > 0 {
			lines = append(lines, list.lead+strings.Join(list.names, ", ")+".")
		}
	}
	for _, line := range n.lines {
		lines = append(lines, Printable(line))
	}
	return lines
}

// countOf is like "1 row" or "1,200 rows", or the bare number without a noun.
func countOf(n int, noun string) string {
	if noun != "" && n != 1 {
		noun += "s"
	}
	return strings.TrimSpace(humanize.Comma(int64(n)) + " " + noun)
}
