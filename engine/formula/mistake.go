package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// A Line is one line of a formula or a rule file.
type Line struct {
	File   string // empty for a formula on the command line
	Number int    // from 1
	Text   string
}

// A Mistake is an error with its place in the text.
type Mistake struct {
	Line    Line
	Column  int // in characters, from 0
	Message string
}

// Mistake blames a column of the line, counted from 0.
func (l Line) Mistake(column int, format string, args ...any) error {
	return &Mistake{Line: l, Column: column, Message: fmt.Sprintf(format, args...)}
}

// Error gives three lines: the place and the message, the text, and a caret under it.
func (m *Mistake) Error() string {
	const lead, width = 50, 72 // of the excerpt from a long line
	text := []rune(m.Line.Text)
	from := 0
	if len(text) > width {
		from = min(max(0, m.Column-lead), len(text))
	}
	excerpt := string(text[from:min(from+width, len(text))])
	place := fmt.Sprintf("line %d, column %d", m.Line.Number, m.Column+1)
	if m.Line.File != "" {
		place = m.Line.File + ", " + place
	}
	caret := strings.Repeat(" ", m.Column-from) + "^"
	return Printable(place+": "+m.Message) + "\n  " + Printable(excerpt) + "\n  " + caret
}

// Printable keeps a line's length, and takes out whatever a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// elsewhere holds what other languages call our functions, or how to write theirs; nothing, if that can't be done.
var elsewhere = map[string]string{
	"ln": "log", "sgn": "sign", "fabs": "abs", "maximum": "max", "minimum": "min",
	"pow": "a^b", "square": "a^2", "where": "a > b ? c : d", "clip": "min(max(a, low), high)",
	// These are spelled much like functions that we have, which would be the wrong hint.
	"log10": "log(a)/log(10)", "log2": "log(a)/log(2)", "log1p": "log(1 + a)", "expm1": "exp(a) - 1", "exp2": "2^a",
	"cosh": "(exp(a) + exp(-a))/2", "sinh": "(exp(a) - exp(-a))/2", "cot": "1/tan(a)", "rsqrt": "1/sqrt(a)",
	"relu": "max(a, 0)", "sigmoid": "1/(1 + exp(-a))",
	"asin": "", "acos": "", "atan": "", "atanh": "", "atan2": "", "sinc": "",
}

// Hint suggests what an unknown name may have meant, as "; did you mean …?". It
// is empty if none of the known names is near.
func Hint(name string, known []string) string {
	known = append(slices.Clone(known), slices.Sorted(maps.Keys(constants))...)
	for split := 1; split < len(name); split++ {
		left, right := name[:split], name[split:]
		if !slices.Contains(known, left) {
			continue
		}
		if slices.Contains(known, right) {
			return suggest(left + "*" + right)
		}
		if right == "2" {
			return suggest(left + "^2")
		}
	}
	return suggest(nearest(name, known))
}

func suggest(text string) string {
	if text == "" {
		return ""
	}
	return "; did you mean " + text + "?"
}

func nearest(name string, known []string) (best string) {
	const farthest = 2 // edits
	limit := min(farthest, len(name)/2) + 1
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < limit {
			best, limit = candidate, distance
		}
	}
	return best
}
