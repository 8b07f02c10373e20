package table

import (
	"regexp"
	"time"
)

// calendar is a set of layouts that can share a column without ambiguity.
type calendar []string

// calendars lists day-first before month-first; a column that fits both is refused.
var calendars = []calendar{
	append(withTimes("2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06",
		"2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"),
		"2006-01", "Jan 2006", "January 2006", "15:04:05", "15:04"),
	withTimes("2/1/2006", "2-1-2006", "2/1/06", "2006-1-2"),
	withTimes("1/2/2006", "1-2-2006", "1/2/06", "2006-1-2"),
}

// dateShape spares most other words from being tried against every layout.
var dateShape = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?([-/.]\d|$)|\d\d?[ -][A-Za-z]{3}|[A-Za-z]{3,9} \d|\d\d?:\d\d)`)

func withTimes(dates ...string) (c calendar) {
	for _, date := range dates {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM"} {
			c = append(c, date+clock)
		}
	}
	for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", " 15:04:05 "} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " UTC"} {
			c = append(c, "2006-01-02"+clock+zone)
		}
	}
	return c
}

// reader returns a function from a date to its days since 1970. It tries the
// layout that last worked first, as a column seldom has two.
func (c calendar) reader() func(word string) (days float64, ok bool) {
	last := 0
	return func(word string) (float64, bool) {
		if !dateShape.MatchString(word) {
			return 0, false
		}
		for i := range c {
			layout := (last + i) % len(c)
			if moment, err := time.Parse(c[layout], word); err == nil {
				last = layout
				return (float64(moment.Unix()) + float64(moment.Nanosecond())/1e9) / (24 * 60 * 60), true
			}
		}
		return 0, false
	}
}

// isDate reports whether any calendar reads a word.
func isDate(word string) bool {
	for _, c := range calendars {
		if _, ok := c.reader()(word); ok {
			return true
		}
	}
	return false
}
