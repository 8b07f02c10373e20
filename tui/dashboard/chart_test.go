package dashboard

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/screen"
)

// after is the screen once each key has had its effect.
func after(d *Dashboard, keys string, width, height int) string {
	shown(d, look.Theme{}, width, height) // which starts the search for the optimum
	for _, key := range keys {
		press(d, string(key))
		d.race.Rest()
	}
	return strings.Join(shown(d, look.Theme{}, width, height), "\n")
}

func expect(t *testing.T, screen string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(screen, part) {
			t.Errorf("no %q in\n%s", part, screen)
		}
	}
}

// halving takes x from 1 to 2⁻ⁿ in n steps, so that its loss is 4⁻ⁿ.
var halving = problem.Spec{Problem: "x^2", Init: "1", Lanes: []string{"gd,lr=0.25"}, Budget: problem.Budget{Clock: problem.Steps, Amount: 40}}

func TestTheCursorReadsTrueValues(t *testing.T) {
	d := open(t, halving)
	expect(t, after(d, " hH", 80, 24), "step 30", "1: "+look.Loss(math.Pow(4, -30)))
	expect(t, after(d, "hhl", 80, 24), "step 29", "1: "+look.Loss(math.Pow(4, -29)))
	if screen := after(d, "\x1b", 80, 24); strings.Contains(screen, "┊") {
		t.Errorf("the cursor stays:\n%s", screen)
	}
}

func TestTheWindowZoomsAndMoves(t *testing.T) {
	d := open(t, halving)
	for _, c := range []struct {
		keys     string
		from, to float64
	}{{" ", 0, 40}, {".", 20, 40}, {".", 30, 40}, {"<", 25, 35}, {"<<<<<<", 0, 10}, {".", 0, 5}, {".", 0, 5}, {",>", 5, 15}, {",,", 0, 40}} {
		after(d, c.keys, 80, 24)
		if x := d.view(screen.Display{}).plot().Chart().X; x.Low != c.from || x.High != c.to {
			t.Fatalf("after %q the axis is %+v", c.keys, x)
		}
	}
}

// table writes a regression with three features and some noise.
func table(t *testing.T) problem.Spec {
	text := "a,b,c,y\n"
	for i := range 200 {
		a, b, c := math.Sin(float64(i)), math.Cos(float64(3*i)), math.Sin(float64(7*i))
		text += fmt.Sprintf("%.3f,%.3f,%.3f,%.3f\n", a, b, c, a-2*b+math.Sin(float64(i*i)))
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return problem.Spec{Problem: path, Seed: problem.DefaultSeed, Lanes: []string{"gd,batch=full,lr=0.3", "gd,batch=1,lr=0.001", "gd,batch=32,lr=0.02"}}
}

func TestALinearModelOpensOnItsGapWithDigitsThatTellLanesApart(t *testing.T) {
	d := open(t, table(t))
	screen := after(d, " ", 120, 40)
	expect(t, screen, "loss above optimum by epoch · log", " loss per epoch", "test loss")
	last := regexp.MustCompile(`│ *100 +(\S+) +(\S+) +([\d.]+)`).FindStringSubmatch(screen)
	if last == nil || len(slices.Compact(slices.Sorted(slices.Values(last[1:])))) != 3 {
		t.Errorf("the last epoch's losses are %q in\n%s", last, screen)
	}
	expect(t, after(d, "m", 120, 40), "train loss by epoch")
	expect(t, after(d, "t", 120, 40), "train and test loss", "2 test", "╌")
}

func TestTheRateIsThePresentOne(t *testing.T) {
	spec := halving
	spec.Lanes = []string{"gd,lr=0.25,schedule=cosine"}
	expect(t, after(open(t, spec), strings.Repeat("n", 20), 80, 24), "rate 0.125")
}

func TestAZoomedPaneKeepsItsLegend(t *testing.T) {
	expect(t, after(open(t, problem.Spec{}), "e\tz", 80, 24), "1▸full  2 stochastic  3 mini-batch", "○ start  ◆ minimum")
}

func TestTwoPointsPullAgainstEachOther(t *testing.T) {
	d := open(t, problem.Spec{Problem: "two-points", Lanes: []string{"gd,batch=1"}, Budget: problem.Budget{Clock: problem.Epochs, Amount: 200}})
	first, second := after(d, "f b", 80, 24), after(d, "b", 80, 24)
	expect(t, first, "pulls ↑ worse", "pulls ↓ better")
	expect(t, second, "pulls ↑ better", "pulls ↓ worse")
}

func TestANegativeLossGetsALinearAxis(t *testing.T) {
	spec := halving
	spec.Problem = "x^2 - 3"
	expect(t, after(open(t, spec), " ", 80, 24), "· linear", "-3┤", "-3.000")
}

// ticksOf reads the labels of the y axis of the test error's pane, from the top.
func ticksOf(d *Dashboard) (labels []string, pane look.Pane) {
	pane = errorPane{}.draw(d.view(screen.Display{}), area{width: 60, height: 20})
	for _, label := range regexp.MustCompile(`(?m)^ *(\S+)┤`).FindAllStringSubmatch(strings.Join(pane.Lines, "\n"), -1) {
		labels = append(labels, label[1])
	}
	return labels, pane
}

func TestALaneWithNoWrongRowStaysOnTheChart(t *testing.T) {
	d := open(t, problem.Spec{Problem: "spiral", Lanes: []string{"adam,batch=16,lr=0.02"}, Budget: problem.ForEpochs(100)})
	expect(t, after(d, " ", 160, 40), " 0.0% ")
	for _, keys := range []string{"", "..."} { // zoomed in, it has no other value
		after(d, keys, 160, 40)
		labels, pane := ticksOf(d)
		if drawn := strings.Join(pane.Lines, "\n"); labels[len(labels)-1] != "0%" || strings.Contains(drawn, "↓") {
			t.Errorf("after %q:\n%s", keys, drawn)
		}
	}
}

func TestTheTestErrorFillsItsPane(t *testing.T) {
	spec := table(t)
	spec.Budget = problem.ForEpochs(200)
	d := open(t, spec)
	for _, keys := range []string{" ", ".", "<<"} { // the whole race, its second half and its first
		after(d, keys, 120, 40)
		labels, pane := ticksOf(d)
		top, _ := strconv.ParseFloat(labels[0], 64)
		bottom, _ := strconv.ParseFloat(labels[len(labels)-1], 64)
		least, end := math.Inf(1), 0.0
		for _, l := range d.race.Snapshot().Lanes {
			end = max(end, l.Curve.Last().TestError)
			for _, point := range l.Curve {
				if point.TestError < least { // which passes over those that weren't measured
					least = point.TestError
				}
			}
		}
		if guess := d.race.Snapshot().Guess.Error; bottom < least-(top-bottom)/4 || top > (end+guess)/2 || pane.Legend != "" {
			t.Errorf("after %q, for errors from %g and guessing %g:\n%s", keys, least, guess, strings.Join(pane.Lines, "\n"))
		}
	}
}

func TestTheMediansOfSeedsHaveDigitsThatTellLanesApart(t *testing.T) {
	spec := table(t)
	spec.Seeds, spec.Lanes = 3, []string{"gd,batch=full,lr=0.3", "gd,batch=32,lr=0.05"}
	d := open(t, spec)
	after(d, " ", 120, 40)
	for _, width := range []int{120, 200} {
		screen := after(d, "", width, 40)
		last := regexp.MustCompile(`│ *100 +([\d.]+)(?: ± \S+)? +([\d.]+)`).FindStringSubmatch(screen)
		if last == nil || last[1] == last[2] {
			t.Errorf("the last epoch's medians are %q in\n%s", last, screen)
		}
	}
}
