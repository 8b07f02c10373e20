package report

import (
	"slices"
	"strings"
	"testing"

	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/look"
)

func TestMapsShareTheirRatesAndTheWinnerIsSolid(t *testing.T) {
	spec := problem.Spec{
		Problem: "spiral", Model: "linear", Lanes: []string{"gd,batch=16", "adam,batch=16"},
		Budget: problem.Budget{Clock: problem.Epochs, Amount: 3},
	}
	p, err := problem.LoadToValidate(t.Context(), spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	search, err := tune.Start(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	<-search.Ended()
	heat := Heat{State: search.State()}
	gd, adam := heat.Map(0, 120).Lines, heat.Map(1, 120).Lines
	both := strings.Join(slices.Concat(gd, adam), "\n")
	if rates := gd[len(gd)-1]; rates != adam[len(adam)-1] || !strings.Contains(rates, " 0.1 ") || !strings.Contains(both, "█◆█") {
		t.Errorf("got\n%s", both)
	}
}

func TestTheLegendHasTheMapsSignsInASCII(t *testing.T) {
	theme := look.Theme{ASCII: true}
	want := "* best; above it by up to # 1%  & 5%  + 25%  : 100%  . more; x diverged"
	if got := theme.Spell(HeatLegend(theme)); got != want {
		t.Errorf("got %s", got)
	}
}
