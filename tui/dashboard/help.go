package dashboard

import (
	"slices"
	"strings"

	"descent/tui/look"
)

func (d *Dashboard) helpPane(width, height int) look.Pane {
	const entryWidth = 38
	var entries []string
	for _, b := range bindings {
		if b.help != "" {
			entries = append(entries, look.Fit(" "+d.theme.Paint(look.Accent, look.Fit(d.theme.Spell(b.label), 8))+" "+b.help, entryWidth))
		}
	}
	columns := max(1, min(3, width/entryWidth))
	lines := look.Beside(slices.Collect(slices.Chunk(entries, (len(entries)+columns-1)/columns))...)

	var metrics []string
	for _, m := range d.metrics() {
		metrics = append(metrics, m.Name)
	}
	paragraphs := []string{
		"",
		"An epoch is one pass over the N training rows, in batches of B. A step is one update. A loss is the mean over all rows.",
		"Metrics: " + strings.Join(metrics, ", ") + ".",
		"On a curve: ▲ ▼ rate changed, ◇ batch changed, ↑ ↓ off the chart, × diverged. When a race ends, * marks the leader on each clock.",
	}
	if len(d.now.Notes) > 0 {
		paragraphs = slices.Concat(paragraphs, []string{""}, d.now.Notes)
	}
	if d.caption != nil {
		paragraphs = append(paragraphs, "", d.caption(d.problem, d.now))
	}
	for _, line := range look.Wrap(d.theme.Spell(strings.Join(paragraphs, "\n")), width-2) {
		lines = append(lines, " "+line)
	}
	d.helpTop = max(0, min(d.helpTop, len(lines)-height))
	pane := look.Pane{Title: "help", Lines: lines[d.helpTop:]}
	if len(pane.Lines) > height {
		pane.Legend = "↓ more"
	}
	return pane
}
