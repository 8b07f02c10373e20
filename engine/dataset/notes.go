package dataset

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"
)

const noteWidth = 78

// notebook gathers what was decided for the user.
type notebook struct {
	lines    []string
	noTarget int // rows
	// Columns, as the notes show them.
	leftOut, filled, encoded, dates, leaks []string
	hasLookAlikes                          bool
}

func (n *notebook) addf(format string, args ...any) {
	n.lines = append(n.lines, fmt.Sprintf(format, args...))
}

func (n *notebook) leaveOut(name, why string) {
	n.leftOut = append(n.leftOut, brief(name)+" ("+why+")")
}

func (n *notebook) leftOutClause() string {
	if len(n.leftOut) == 0 {
		return ""
	}
	return "; left out " + listWithin(noteWidth, n.leftOut)
}

// lookAlikes notes the first two labels that differ only in case, width or a final period.
func (n *notebook) lookAlikes(name string, labels []string) {
	seen := map[string]string{}
	for _, label := range labels {
		key := strings.ToLower(strings.TrimSuffix(width.Fold.String(label), "."))
		if other, found := seen[key]; found && len(key) > 1 && !n.hasLookAlikes {
			n.addf("In %s, %.16q and %.16q count as different.", brief(name), other, label)
			n.hasLookAlikes = true
		}
		seen[key] = label
	}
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
	if n.noTarget > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s with no target.", countOf(n.noTarget, "row")))
	}
	for _, list := range []struct {
		lead  string
		names []string
	}{
		{"Left out: ", n.leftOut},
		{"Missing cells filled: ", n.filled},
		{"One-hot encoded: ", n.encoded},
		{"Dates as days: ", n.dates},
		{"Gives the target away (see --drop): ", n.leaks},
	} {
		if len(list.names) > 0 {
			lines = append(lines, list.lead+listWithin(noteWidth-len(list.lead)-1, list.names)+".")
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
