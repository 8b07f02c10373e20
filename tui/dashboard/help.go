package dashboard

import (
	"slices"
	"strings"

	"descent/engine/dataset"
	"descent/tui/lesson"
	"descent/tui/look"
)

// The helpPane lists the keys, and says what the marks mean.
type helpPane struct {
	open bool
	top  int // the first line shown
}

func (p *helpPane) scroll(v *view, a area, by int) {
	last := max(0, len(helpLines(v, a.width))-a.height)
	p.top = max(0, min(last, min(p.top, last)+by))
}

func (p *helpPane) draw(v *view, a area) look.Pane {
	lines := helpLines(v, a.width)
	top := max(0, min(p.top, len(lines)-a.height))
	pane := look.Pane{Title: "help", Lines: lines[top:]}
	if len(pane.Lines) > a.height {
		pane.Legend = "↓ more"
	}
	return pane
}

func helpLines(v *view, width int) []string {
	const entryWidth = 38
	var entries []string
	for _, b := range v.bindings {
		if b.help != "" {
			entries = append(entries, look.Fit(" "+v.Theme.Paint(look.Accent, look.Fit(v.Theme.Spell(b.label), 8))+" "+b.help, entryWidth))
		}
	}
	columns := max(1, min(3, width/entryWidth))
	lines := look.Beside(slices.Collect(slices.Chunk(entries, (len(entries)+columns-1)/columns))...)

	var metrics []string
	for _, m := range v.metrics() {
		metrics = append(metrics, m.Name)
	}
	paragraphs := []string{
		"",
		"An epoch is one pass over the N training rows, in batches of B. A step is one update. A loss is the mean over all rows.",
		"Metrics: " + strings.Join(metrics, ", ") + ".",
		"On a curve: ▲ ▼ rate changed, ◇ batch changed, ↑ ↓ off the chart, × diverged. A shaded band holds most of a noisy curve, whose line is the median. When a race ends, * marks the leader on each clock.",
	}
	if v.explanation != "" {
		paragraphs = []string{"", v.explanation}
	}
	if len(v.now.Notes) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{""}, dataset.ShortNotes(v.now.Notes))
	}
	if v.teaching != nil {
		paragraphs = append(paragraphs, "", v.caption, "In a lesson, space goes to the next scene, and r starts again with the lesson's own lanes.")
	}
	paragraphs = append(paragraphs, "", "Lessons explain all this a scene at a time: descent lesson NAME, with "+strings.Join(lesson.Names, ", ")+".")
	for _, line := range look.Wrap(v.Theme.Spell(strings.Join(paragraphs, "\n")), width-2) {
		lines = append(lines, " "+line)
	}
	return lines
}
