package dashboard

import (
	"strings"

	"descent/engine/dataset"
	"descent/tui/look"
)

// The band, under the title, is a lesson's caption or what was decided about a file.
type band struct {
	lines   []string
	tallest int // captions differ in length, and the panes shouldn't jump
	width   int // at which they did
}

func (b *band) refresh(v *view) {
	const mostLines, more = 4, " (? for more)"
	text, ink, most := v.Theme.Spell(strings.Join(dataset.ShortNotes(v.now.Notes), " ")), look.Dim, min(mostLines, v.Height/12)
	if v.teaching != nil {
		text, ink, most = v.caption, look.Plain, min(mostLines, v.Height/6)
	}
	b.lines = nil
	if text == "" && v.teaching == nil || most == 0 {
		return
	}
	wrapped := look.Wrap(text, v.Width-2)
	if len(wrapped) > most {
		wrapped = wrapped[:most]
		wrapped[most-1] = look.Cut(wrapped[most-1]+"…", v.Width-2-len(more)) + more
	}
	for _, line := range wrapped {
		b.lines = append(b.lines, " "+v.Theme.Paint(ink, line))
	}
	if v.teaching != nil {
		if b.width != v.Width {
			b.width, b.tallest = v.Width, 0
		}
		b.tallest = min(most, max(b.tallest, len(b.lines)))
		b.lines = append(b.lines, make([]string, b.tallest-len(b.lines))...)
	}
}
