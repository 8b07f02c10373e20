package table

import (
	"regexp"
	"time"
)

// calendar is a set of layouts that can share a column without ambiguity.
type calendar struct {
	name    string // as Reading.Calendar saves it
	layouts []string
}

const (
	yearFirst  = "year-first" // and every other form that can be read only one way
	dayFirst   = "day-first"
	monthFirst = "month-first"
	timeOfDay  = "time"
)

// calendars are tried in turn. A column that fits two, with different results, is refused.
var calendars = []calendar{
	{yearFirst, append(withTimes("2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06",
		"2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006"),
		"2006-01", "Jan 2006", "January 2006")},
	{dayFirst, withTimes("2/1/2006", "2-1-2006", "2/1/06", "2006-1-2")},
	{monthFirst, withTimes("1/2/2006", "1-2-2006", "1/2/06", "2006-1-2")},
	{timeOfDay, []string{"15:04:05", "15:04", "3:04 PM", "3:04:05 PM"}},
}

// follows reports whether a column that was once read by the named calendar may now be read by c.
func (c calendar) follows(earlier string) bool {
	switch earlier {
	case "", c.name:
		return true
	case yearFirst:
		return c.name != timeOfDay
	}
	return c.name == yearFirst && earlier != timeOfDay
}

// SecondsPerDay is the length of the unit that dates are read in.
const SecondsPerDay = 24 * 60 * 60

func daysOf(moment time.Time) float64 {
	return (float64(moment.Unix()) + float64(moment.Nanosecond())/float64(time.Second)) / SecondsPerDay
}

// dateShape spares most other words from being tried against every layout.
var dateShape = regexp.MustCompile(`^(\d{1,4}[-/.]\d\d?([-/.]\d|$)|\d\d?[ -][A-Za-z]{3}|[A-Za-z]{3,9} \d|\d\d?:\d\d)`)

func withTimes(dates ...string) (layouts []string) {
	for _, date := range dates {
		for _, clock := range []string{"", " 15:04", " 15:04:05", " 3:04 PM", " 3:04:05 PM"} {
			layouts = append(layouts, date+clock)
		}
	}
	for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", " 15:04:05 "} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " UTC"} {
			layouts = append(layouts, "2006-01-02"+clock+zone)
		}
	}
	return layouts
}

// reader returns a function from a date to its days since 1970. It tries the
// layout that last worked first, as a column seldom has two.
func (c calendar) reader() func(word string) (days float64, ok bool) {
	last := 0
	return func(word string) (float64, bool) {
		if !dateShape.MatchString(word) {
			return 0, false
		}
		for i := range c.layouts {
			layout := (last + i) % len(c.layouts)
			if moment, err := time.Parse(c.layouts[layout], word); err == nil {
				last = layout
				return daysOf(moment), true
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
