//go:build linux

package e2e

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestEnterRacesWhatThePlaygroundShows(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.open(100, 30, "ravine", "--paused", "-l", "gd", "-l", "momentum")
	term.press("nnn")
	term.await(`paused · \w+ 3/`)
	term.press("s\x1b[C]j{")
	term.await(`playground · start \(-3.\d+, 1\)`, `gd +0.026 +0.04 `, `momentum +0.025 +0.0756 +0.89 +\d`, `condition +50 +50`)
	x := regexp.MustCompile(`start \((\S+),`).FindStringSubmatch(term.text())[1]
	loss := regexp.MustCompile(`0\.89 +(\S+)`).FindStringSubmatch(term.text())[1]
	term.press("\r+++++")
	term.await("finished", `momentum .*`+regexp.QuoteMeta(loss))
	term.press("q")
	term.restored(0)
	term.await("--init=" + x + ",1")

	want := u.json("run", "ravine", "--init", x+",1", "-l", "gd,lr=0.026", "-l", "momentum,gamma=0.89")
	if got := u.json("resume"); !reflect.DeepEqual(got.Lanes[1].Params, want.Lanes[1].Params) || got.Lanes[0].Spec != want.Lanes[0].Spec {
		t.Errorf("raced %s and %s", got.Lanes[0].Spec, got.Lanes[1].Spec)
	}
	if saves := u.saves(); len(saves) != 2 {
		t.Errorf("the old race should be saved beside the new one:\n%s", strings.Join(saves, "\n"))
	}
}

func TestThePlaygroundLeavesTheRaceAsItWas(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(80, 24, "ravine", "--paused")
	term.press("nns]]\x1b[As")
	term.await(`paused · \w+ 2/`, "rate 0.025")
	term.press("s+\r")
	term.await("rate 0.05|diverged")
	term.press("u")
	term.await(`paused · \w+ 2/`, "rate 0.025")
}

func TestGoingBackToAnUnsteppedRaceLeavesThePlaygroundsRaceInItsFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	term := u.open(200, 30, "ravine", "--paused", "--steps", "5", "--save", "race.descent")
	term.await("paused")
	term.press("s+\r+++++")
	term.await("finished")
	term.press("w")
	term.await("saved to")
	term.press("un")
	term.await(`paused · step 1/`)
	term.press("q")
	term.restored(0)
	u.wantSteps([]string{"race.descent"}, 5)
	u.wantSteps(u.saves(), 1)
}
