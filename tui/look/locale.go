package look

import (
	"cmp"
	"os"
	"regexp"
)

var (
	utf8Locale  = regexp.MustCompile(`(?i)utf-?8`)
	decTerminal = regexp.MustCompile(`^vt\d`)
)

// OnlyASCII reports whether the environment says that the terminal has no more
// than that. With no locale at all, as is usual over SSH, it says nothing.
func OnlyASCII() bool {
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	return locale != "" && !utf8Locale.MatchString(locale) || decTerminal.MatchString(os.Getenv("TERM"))
}
