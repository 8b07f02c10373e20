package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/history"
	"descent/tui/look"
)

// A Page is output for people, of a given width.
type Page struct {
	Out   io.Writer
	Theme look.Theme
	Width int
}

// Print writes blocks of lines with an empty line between them.
func (p Page) Print(blocks ...[]string) error {
	var texts []string
	for _, block := range blocks {
		for i, line := range block {
			block[i] = strings.TrimRight(line, " ")
		}
		if len(block) > 0 {
			texts = append(texts, strings.Join(block, "\n")+"\n")
		}
	}
	_, err := io.WriteString(p.Out, p.Theme.Spell(strings.Join(texts, "\n")))
	return err
}

func (p Page) tables(s engine.Snapshot) Tables {
	return Tables{Snapshot: s, Theme: p.Theme.Showing(s.Racing()), Shown: s.Racing(), Selected: -1, NameWidth: p.Width / 3}
}

// Summary is the title and the final table, with a word on lanes that didn't finish.
func (p Page) Summary(s engine.Snapshot) []string {
	lines := append([]string{p.Theme.Paint(look.Strong, Title(s.Setup))}, p.tables(s).LaneTable().Lines(p.Theme, p.Width)...)
	if guessed := guessedScores(s.Setup); guessed != "" {
		lines = append(lines, p.Theme.Paint(look.Dim, guessed))
	}
	for _, i := range s.Racing() {
		l := &s.Lanes[i]
		if fate := Divergence(l); fate != "" {
			lines = append(lines, p.Theme.Paint(look.Alert, l.Spec.Name+" "+fate))
		}
		if warning := Warning(l); warning != "" {
			lines = append(lines, p.Theme.Paint(look.Alert, fmt.Sprintf("%s %s: %s", WarningMark, l.Spec.Name, warning)))
		}
	}
	if !s.Over() {
		lines = append(lines, fmt.Sprintf("interrupted at %.0f%% of the budget", 100*s.Progress()))
	}
	return append(lines, p.tables(s).seedsVerdict(p.Width)...)
}

// Race writes all that `run` shows. Given the optimum of a linear model, its chart
// is of the loss above that. Fine curves are braille.
func (p Page) Race(s engine.Snapshot, optimum *analyze.Optimum, fine bool) error {
	const chartHeight = 16
	t := p.tables(s)
	whole := PlotOf(s)
	whole.Metric = OpeningMetric(s.Setup, optimum)
	chart := whole.Chart()
	chart.Fine = fine
	legend := whole.Guessing(chart)
	if whole.Metric.Name == AboveOptimumName {
		legend = OptimumLegend(optimum)
	}
	picture := slices.Concat(
		[]string{p.Theme.Paint(look.Strong, whole.Title(chart)) + "   " + p.Theme.Paint(look.Dim, legend)},
		chart.Draw(t.Theme, p.Width, chartHeight))

	var standings []string
	if title, table := t.StandingsTable(); table != nil {
		standings = append([]string{p.Theme.Paint(look.Strong, "standings: "+title) + "   " + p.Theme.Paint(look.Dim, StandingsKey(s.Setup))}, table.Lines(p.Theme, p.Width)...)
	}
	return p.Print(picture, p.epochs(t), p.Summary(s), standings)
}

// epochs is the loss per epoch, in as many tables as the width needs.
func (p Page) epochs(t Tables) []string {
	title, columnWidth := "train loss per epoch", 14
	if Seeded(t.Setup) {
		title, columnWidth, t.Spreads = title+": median ± standard deviation", 24, true
	}
	lines, ends := []string{p.Theme.Paint(look.Strong, title)}, milestones(t.EpochEnds())
	digits := t.Digits(TrainLoss, ends)
	for lanes := range slices.Chunk(t.Shown, max(1, (p.Width-8)/columnWidth)) {
		t.Shown, t.NameWidth = lanes, (p.Width-8)/len(lanes)-3
		lines = append(lines, t.EpochTable(ends, TrainLoss, "epoch", digits).Lines(p.Theme, p.Width)...)
	}
	return lines
}

// milestones keeps all of a few epochs; of many, 0, 1, 2, 5, 10… and the last.
func milestones(ends history.Series) history.Series {
	if len(ends) <= 21 {
		return ends
	}
	return slices.DeleteFunc(slices.Clone(ends), func(p history.Point) bool {
		return p.Epoch > 0 && p.Epoch != ends.Last().Epoch && p.Epoch != analyze.Rung(analyze.RungOf(p.Epoch))
	})
}
