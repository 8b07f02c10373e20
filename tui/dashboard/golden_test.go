package dashboard

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/tui/lesson"
	"descent/tui/look"
	"descent/tui/screen"
)

var update = flag.Bool("update", false, "rewrite the golden views in testdata")

// untimed is a race in which every step took a millisecond, so that its screen is the same on any machine.
func untimed(race engine.Snapshot) engine.Snapshot {
	const perStep = 1e-3
	retimed := func(points history.Series) history.Series {
		points = slices.Clone(points)
		for i := range points {
			points[i].Seconds = perStep * float64(points[i].Step)
		}
		return points
	}
	race.Lanes = slices.Clone(race.Lanes)
	for i := range race.Lanes {
		l := &race.Lanes[i]
		now := *l.Now
		now.Seconds = perStep * float64(now.Step)
		l.Now, l.Curve, l.Epochs = &now, retimed(l.Curve), retimed(l.Epochs)
	}
	return race
}

// After a change to a screen, run go test ./tui/dashboard -run Golden -update, and read the difference.
func TestGoldenViews(t *testing.T) {
	epochs := func(n int) string { return strings.Repeat("e", n) }
	sigmoid := problem.Spec{Seed: problem.DefaultSeed}
	for _, view := range []struct {
		name       string
		spec       problem.Spec
		race, look string // the keys that move the race, and those that then choose the screen
	}{
		{"start", sigmoid, "", ""},
		{"finished", sigmoid, " ", ""},
		{"fine-gap", sigmoid, "4 ", "mg"},
		{"window", sigmoid, epochs(40), "..hH"},
		{"split", sigmoid, epochs(40), "v"},
		{"inspector", sigmoid, "4nnn", "jjji"},
		{"help", sigmoid, "", "?"},
		{"fit", problem.Spec{Problem: "two-points"}, epochs(100) + "n", "jf"},
		{"table", table(t), epochs(12), ""},
		{"one-variable", problem.Spec{Problem: "x^4 - 2*x^2", Init: "1.8", Lanes: []string{"gd,lr=0.02", "momentum,lr=0.02"}}, epochs(20), ""},
		{"surface", problem.Spec{Problem: "ravine"}, epochs(15), "\tz"},
		{"playground", problem.Spec{Problem: "ravine"}, "", "s"},
	} {
		t.Run(view.name, func(t *testing.T) {
			raced := open(t, view.spec)
			after(raced, view.race, 80, 24)
			d := reopened(t, raced.race.Problem, untimed(raced.race.Snapshot()))
			after(d, view.look, 80, 24)
			compareDashboard(t, view.name, d)
		})
	}
}

func TestGoldenLesson(t *testing.T) {
	l, err := lesson.Open("momentum")
	if err != nil {
		t.Fatal(err)
	}
	fresh := open(t, l.Spec).race
	d := reopened(t, fresh.Problem, l.Stage(fresh.Snapshot()))
	d.Teach(l)
	after(d, " ", 80, 24)
	d = reopened(t, fresh.Problem, untimed(d.race.Snapshot()))
	d.Teach(l)
	after(d, "", 80, 24) // for the inspector's measurements
	compareDashboard(t, "lesson", d)
}

func reopened(t *testing.T, p *problem.Problem, race engine.Snapshot) *Dashboard {
	keeper := store.Keep(p, race, &store.Saver{})
	t.Cleanup(func() { keeper.Race().Stop() })
	d := New(t.Context(), keeper)
	d.race.Rest()
	return d
}

func compareDashboard(t *testing.T, name string, d *Dashboard) {
	t.Helper()
	CompareViews(t, name, func(on screen.Display) []string { return shown(d, on.Theme, on.Width, on.Height) })
}

// CompareViews checks a screen against its golden views. It is exported for the
// test of tune's screen, whose package imports this one.
func CompareViews(t *testing.T, name string, draw func(screen.Display) []string) {
	t.Helper()
	for _, size := range [][2]int{{80, 24}, {120, 40}} {
		lines := draw(screen.Display{Theme: look.Theme{Profile: colorprofile.ANSI256}, Width: size[0], Height: size[1]})
		compareGolden(t, fmt.Sprintf("%s-%dx%d.txt", name, size[0], size[1]), lines)
	}
}

func compareGolden(t *testing.T, name string, lines []string) {
	t.Helper()
	var got strings.Builder
	for _, line := range lines {
		got.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
	}
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); got.String() != string(want) {
		t.Errorf("%s (%v) is now\n%s\nand was\n%s", name, err, &got, want)
	}
}
