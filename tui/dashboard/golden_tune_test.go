package dashboard_test

import (
	"regexp"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/dashboard"
	"descent/tui/screen"
	"descent/tui/search"
)

func TestGoldenTune(t *testing.T) {
	spec := problem.Spec{Problem: "sigmoid", Seed: problem.DefaultSeed, Budget: problem.ForEpochs(5)}
	p, err := problem.LoadToValidate(t.Context(), spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	tuning, err := tune.Start(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	<-tuning.Ended()
	// The title's padding goes too, as it depends on the length of the time.
	timing := regexp.MustCompile(` +finished in \S+|[\d.]+[µm]?s\b`)
	dashboard.CompareViews(t, "tune", func(on screen.Display) []string {
		lines, _ := search.New(tuning, search.Races{}).Draw(on)
		for i, line := range lines {
			lines[i] = timing.ReplaceAllString(ansi.Strip(line), " (time)")
		}
		return lines
	})
}
