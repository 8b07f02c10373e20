package screen

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

// TitleBar is a screen's first line. The subject gives way to the state, part by part.
func TitleBar(theme look.Theme, subject, state string, width int) string {
	parts := strings.Split(subject, " · ")
	for len(parts) > 1 && ansi.StringWidth(" descent  "+strings.Join(parts, " · ")+state)+3 > width {
		parts = parts[:len(parts)-1]
	}
	return look.Spread(" "+theme.Paint(look.Accent, "descent")+"  "+strings.Join(parts, " · "), state+" ", width)
}

// A Hint is a key and a word in a footer. The highest ranks are dropped first.
type Hint struct {
	Key, Word string
	Rank      int
}

// Footer is a screen's last line, with as many of the hints as fit.
func Footer(theme look.Theme, width int, all ...Hint) string {
	for {
		var parts []string
		for _, h := range all {
			parts = append(parts, h.Key+" "+theme.Paint(look.Dim, h.Word))
		}
		line := theme.Spell(" " + strings.Join(parts, "  "))
		last := slices.MaxFunc(all, func(a, b Hint) int { return a.Rank - b.Rank })
		if ansi.StringWidth(line) <= width || last.Rank == 0 {
			return line
		}
		all = slices.DeleteFunc(all, func(h Hint) bool { return h == last })
	}
}
