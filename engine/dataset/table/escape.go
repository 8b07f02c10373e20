package table

import (
	"bytes"
	"regexp"
)

// escapes rewrites R's \" within quotes as the "" of standard CSV, in files that use it.
type escapes struct {
	decided, inUse bool
	done           int // bytes of the text already seen
}

var (
	escapedQuote, doubledQuote = []byte(`\"`), []byte(`""`)

	// wellQuoted matches a line whose quotes are all as standard CSV has them, whatever its separator.
	wellQuoted = regexp.MustCompile(`^(("([^"]|"")*"|[^"]*)([,;|\t ]|$))*$`)
)

// rewrite works in place on whole lines. The first \" decides for the file, as
// it may also be the end of a cell like "C:\".
func (e *escapes) rewrite(lines []byte) {
	for e.inUse || !e.decided {
		found := bytes.Index(lines[e.done:], escapedQuote)
		if found < 0 {
			break
		}
		at := e.done + found
		if !e.decided {
			line := lines[wholeLines(lines[:at]):indexFrom(lines, at, '\n')]
			e.inUse = !wellQuoted.Match(line) && wellQuoted.Match(bytes.ReplaceAll(line, escapedQuote, doubledQuote))
			e.decided = true
		}
		if e.inUse {
			copy(lines[at:], doubledQuote)
		}
		e.done = at + len(escapedQuote)
	}
	e.done = len(lines)
}
