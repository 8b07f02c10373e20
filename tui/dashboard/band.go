package dashboard

import (
	"strings"

	"descent/engine/dataset"
	"descent/tui/look"
)

// The band, under the title, is a lesson's caption or what was decided about a file.
type band struct {
	lines   []string
	tallest int // a caption's figures change its length, and the panes shouldn't jump
}

func (b *band) refresh(v *view) {
	const mostLines, more = 4, " (? for more)"
	text, ink, most := strings.Join(dataset.ShortNotes(v.now.Notes), " "), look.Dim, min(mostLines, v.Height/12)
	if v.caption != nil {
		text, ink, most = v.caption(v.problem, v.now), look.Plain, min(mostLines, v.Height/6)
	}
	b.lines = nil
	if text == "" || most == 0 {
		return
	}
	wrapped := look.Wrap(v.Theme.Spell(text), v.Width-2)
	if len(wrapped) > most {
		wrapped = wrapped[:most]
		wrapped[most-1] = look.Cut(wrapped[most-1]+"…", v.Width-2-len(more)) + more
	}
	for _, line := range wrapped {
		b.lines = append(b.lines, " "+v.Theme.Paint(ink, line))
	}
	if v.caption != nil {
		b.tallest = min(most, max(b.tallest, len(b.lines)))
		b.lines = append(b.lines, make([]string, b.tallest-len(b.lines))...)
	}
}
