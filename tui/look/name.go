package look

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// wordKey matches a lane key whose value says enough by itself, as in schedule=cosine.
var wordKey = regexp.MustCompile(`\b\w+=([a-z]{4,})`)

// Abridge fits a lane's name into a width. Names tend to differ at their ends, so
// keys and the first word give way first: "stochastic nesterov" becomes "sto. nesterov".
func Abridge(name string, width int) string {
	if ansi.StringWidth(name) <= width {
		return name
	}
	name = wordKey.ReplaceAllString(name, "$1")
	first, rest, several := strings.Cut(name, " ")
	if ansi.StringWidth(name) <= width || !several || strings.Contains(first, "=") {
		return Cut(name, width)
	}
	stem, _, _ := strings.Cut(first, "-")
	for _, letters := range []int{3, 1} {
		if abridged := ansi.Truncate(stem, letters+1, ".") + " " + rest; ansi.StringWidth(abridged) <= width {
			return abridged
		}
	}
	return Cut(rest, width)
}
