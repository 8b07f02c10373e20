package dashboard

import (
	"math"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/screen"
)

func TestNudgesLandOnRoundRatesAndUndoEachOther(t *testing.T) {
	for _, pair := range [][2]float64{{0.039, 0.04}, {0.099, 0.1}, {0.1, 0.11}, {9.9, 10}, {2.9e-7, 3e-7}} {
		if up, down := nudged(pair[0], 1), nudged(pair[1], -1); up != pair[1] || down != pair[0] {
			t.Errorf("%v goes up to %v, and %v down to %v", pair[0], up, pair[1], down)
		}
	}
	if up, down := nudged(0.0125, 1), nudged(0.0125, -1); up != 0.013 || down != 0.012 {
		t.Errorf("0.0125 goes to %v and %v", up, down)
	}
}

// traced draws frames until the playground's lanes are whole.
func traced(d *Dashboard, display screen.Display) string {
	for {
		lines, work := d.Draw(display)
		if d.playground.now.Over() {
			return strings.Join(lines, "\n")
		}
		finish(work)
	}
}

// On the ravine, plain descent multiplies x by 1 − η at each step, and y by 1 − 50η.
func TestThePlaygroundTracesWhatIsSet(t *testing.T) {
	d, display := open(t, problem.Spec{Problem: "ravine"}), screen.Display{Width: 80, Height: 24}
	press(d, "s"+strings.Repeat("]", 14))
	for _, key := range []tea.KeyPressMsg{{Code: tea.KeyRight}, {Code: tea.KeyUp}, {Code: tea.KeyUp, Mod: tea.ModShift}} {
		d.Update(key, display)
	}
	text := traced(d, display)
	start, end := d.playground.problem.Origin, d.playground.now.Lanes[0].Curve.Last().At
	want := [2]float64{start[0] * math.Pow(1-0.039, 150), start[1] * math.Pow(1-50*0.039, 150)}
	if start[0] <= -4 || start[1] <= 1 || math.Hypot(end[0]-want[0], end[1]-want[1]) > 1e-12 || strings.Contains(text, "!") {
		t.Errorf("from %v to %v, want %v:\n%s", start, end, want, text)
	}
	press(d, "]]j{{{{{")
	text = traced(d, display)
	for _, want := range []string{`gd +!0.041 +0.04 `, `momentum +0.025 +0.074 +0.85 `, `nesterov +0.025 +0.0271 `, `condition +50 +50`} {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
	press(d, "s")
	if race := d.race.Flush(); race.Lanes[0].Rate() != 0.025 || race.Lanes[0].Now.Step != 0 || !race.Paused {
		t.Errorf("leaving the playground changed the race: %v", race.Lanes[0].Current())
	}
}

// BenchmarkPlaygroundKey is the time from a key that moves the start to the frame
// with every lane's whole path and curve.
func BenchmarkPlaygroundKey(b *testing.B) {
	display := screen.Display{Theme: look.Theme{Profile: colorprofile.ANSI256}, Width: 160, Height: 48}
	for _, name := range []string{"sigmoid", "sigmoid-1024", "two-points", "rosenbrock", "sin(3*x)+x^2/4+y^2"} {
		for _, lanes := range []struct{ name, keys string }{{"three lanes", "s"}, {"nine lanes", "s456789"}} {
			b.Run(strings.ReplaceAll(name, "/", "÷")+"/"+lanes.name, func(b *testing.B) {
				d := open(b, problem.Spec{Problem: name, Seed: problem.DefaultSeed})
				shown(d, display.Theme, display.Width, display.Height)
				press(d, lanes.keys)
				traced(d, display)
				arrows := []rune{tea.KeyLeft, tea.KeyRight}
				for i := 0; b.Loop(); i++ {
					d.Update(tea.KeyPressMsg{Code: arrows[i%len(arrows)]}, display)
					traced(d, display)
				}
			})
		}
	}
}
