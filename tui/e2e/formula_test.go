//go:build linux

package e2e

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestAFormulaRacesInTheDashboardAndReplays(t *testing.T) {
	t.Parallel()
	term := newUser(t).open(80, 24, "f=-cos(x)/2 + y^2", "-l", "gd,lr=0.25", "--paused")
	term.await(`-cos\(x\)/2 \+ y\^2 · 2 parameters`, "paused")
	term.press("a")
	term.await("momentum +keeps a share", "↓ 9 more")
	term.press("l")
	term.await("› lion", "lbfgs +learns the curvature")
	term.press("\x1b[B\t")
	term.await("add a lane: lbfgs,", "keys: .* memory")
	term.press("memory=3\rxxx+++++ ")
	term.await("finished · pass", `lbfgs +200 +-0\.5000`)
	term.press("q")
	term.restored(0)
	term.await(`descent 'f=-cos\(x\)/2 \+ y\^2' -l gd,lr=0.25 -l lbfgs,memory=3`)
}

func TestARaceOnAFormulaResumes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	want := u.json("run", "x", "-l", "momentum,lr=0.1", "--steps", "20")
	u.json("run", "x", "-l", "momentum,lr=0.1", "--steps", "10", "--save", "race.descent")
	u.write("x", table) // a file would now come first
	if got := u.json("resume", "race.descent", "--steps", "20"); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAMistakeInAFormulaGetsACaret(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	_, errs, status := u.run("run", "y + 2x")
	if lines := strings.Split(errs, "\n"); status != 2 || len(lines) != 4 || lines[1] != "  y + 2x" || lines[2] != "       ^" {
		t.Errorf("status %d:\n%s", status, errs)
	}
	if _, errs, status := u.run("run", "-x*y"); status != 2 || !strings.Contains(errs, "'f=-x*y'") {
		t.Errorf("status %d: %s", status, errs)
	}
}

func TestTheOptimumIsGivenOnlyWhenItIsSure(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("line.csv", "x,y\n1,1.5\n2,3.5\n3,2.5\n4,4.5\n")
	optimum := func(args string) (value any, present bool) {
		var result struct{ Problem map[string]any }
		out, _, _ := u.run(strings.Fields("run --json --epochs 1 -l lbfgs " + args)...)
		u.must(json.Unmarshal([]byte(out), &result))
		value, present = result.Problem["optimum_loss"]
		return value, present
	}
	// r² is 0.64, and the target's variance 1.
	if loss, _ := optimum("line.csv --holdout 0 --optimum"); loss == nil || math.Abs(loss.(float64)-0.36/2) > 1e-12 {
		t.Errorf("a line's optimum is %v", loss)
	}
	if loss, present := optimum("spiral --optimum"); loss != nil || !present {
		t.Errorf("an MLP's optimum is %v, present %v", loss, present)
	}
	if _, present := optimum("line.csv"); present {
		t.Error("there is an optimum that wasn't asked for")
	}
}
