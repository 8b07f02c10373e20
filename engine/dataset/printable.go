package dataset

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable spells out whatever could steer a terminal: control characters,
// line breaks, direction marks and bytes that aren't UTF-8. It is idempotent.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, steersTerminal) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if steersTerminal(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// printableError makes the message of an error that quotes a file safe to show.
type printableError struct{ error }

func (e printableError) Error() string { return Printable(e.error.Error()) }
func (e printableError) Unwrap() error { return e.error }

// brief shortens a name for a note.
func brief(name string) string {
	const longest = 24
	name = Printable(name)
	if utf8.RuneCountInString(name) > longest {
		return fmt.Sprintf("%.*s…", longest-1, name)
	}
	return name
}

// listWithin joins as many items as fit a width, and counts the rest.
func listWithin(width int, items []string) string {
	list := items[0]
	for i := 1; i < len(items); i++ {
		longer := list + ", " + items[i]
		room := width
		if i < len(items)-1 {
			room -= len(" and 999 more")
		}
		if utf8.RuneCountInString(longer) > room {
			return fmt.Sprintf("%s and %d more", list, len(items)-i)
		}
		list = longer
	}
	return list
}
