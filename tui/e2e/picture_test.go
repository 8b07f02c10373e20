//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPicturesFromTheDashboard(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("race-1.svg", "mine")
	term := u.open(80, 24, "ravine", "--paused", "--fine", "--plot", "race.svg")
	term.await("paused")
	term.press("nnn")
	term.await("epoch 3/", `┤ *[⠁-⣿]`)
	term.press("p")
	term.await("wrote race-2.svg")
	term.press("q")
	term.restored(0)
	for name, want := range map[string]string{"race-1.svg": "mine", "race-2.svg": ">3 nesterov<", "race.svg": ">3 nesterov<"} {
		if content, err := os.ReadFile(filepath.Join(u.home, name)); !strings.Contains(string(content), want) {
			t.Errorf("%s has no %q: %v", name, want, err)
		}
	}
}

func TestAPictureThatCannotBeWrittenIsRefusedBeforeTheRace(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{"race.pdf": "must end in .svg, .png or .gif", "nowhere/race.png": "no folder nowhere"} {
		if out, message, status := newUser(t).run("run", "--plot", path); status != 2 || out != "" || !strings.Contains(message, want) {
			t.Errorf("%s: status %d, %q", path, status, message)
		}
	}
}

func TestRunChartsTheLossAboveTheOptimumUnasked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("line.csv", "x,y\n0,0\n1,1\n2,1\n3,0\n") // the best line is level, and misses each row by ½
	out, _, status := u.run("run", "line.csv", "--holdout", "0", "--task", "regression")
	if title, _, _ := strings.Cut(out, "\n"); status != 0 || !strings.HasPrefix(title, "loss above optimum by epoch") ||
		!strings.HasSuffix(title, "lowest possible loss: 0.5") || strings.Contains(out, "optimum:") {
		t.Errorf("status %d:\n%s", status, out)
	}
}

func TestAPictureReplacesOnlyAPicture(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("rows.svg", "x,y\n0,0\n1,1\n2,1\n3,0\n")
	u.write("locked.svg", "<svg/>")
	u.must(os.Chmod(u.path("locked.svg"), 0o400))
	u.json("run", "--steps", "2", "--save", "race.png")
	for command, want := range map[string]string{
		"run rows.svg --plot rows.svg":      "is not a picture",
		"resume race.png --plot race.png":   "is not a picture",
		"run --plot locked.svg":             "read-only",
		"run --save new.svg --plot new.svg": "a file each",
	} {
		if _, message, status := u.run(strings.Fields(command)...); status != 2 || !strings.Contains(message, want) {
			t.Errorf("%s: status %d, %q", command, status, message)
		}
	}
	u.wantSteps([]string{"race.png"}, 2)
	for range 2 {
		u.json("run", "--steps", "2", "--plot", "again.svg")
	}

	// Here the save takes the picture's name only once the race has run.
	_, message, status := u.run("run", "--steps", "2", "--save", u.path("late.svg"), "--plot", "late.svg")
	if status != 1 || !strings.Contains(message, "is not a picture") {
		t.Errorf("status %d, %q", status, message)
	}
	u.wantSteps([]string{"late.svg"}, 2)
}
