//go:build linux

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"descent/tui/look"
)

type repeat struct {
	Seed   int
	Status string
	Epochs []struct {
		Epoch     float64
		TrainLoss float64 `json:"train_loss"`
		TestLoss  float64 `json:"test_loss"`
	}
}

type seededLane struct {
	repeat
	Repeats []repeat
}

func (u user) seeded(args ...string) []seededLane {
	u.Helper()
	var race struct{ Lanes []seededLane }
	out, _, _ := u.run(append(args, "--json")...)
	u.must(json.Unmarshal([]byte(out), &race))
	return race.Lanes
}

func TestEachSeedIsTheRaceOfThatSeed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	race := []string{"run", "spiral", "-l", "adam,lr=0.01", "--seed"} // built-in data has one split, whatever the seed
	u.json(append(race, "7", "--seeds", "3", "--epochs", "2", "--save", "race.descent")...)
	lane := u.seeded("resume", "race.descent", "--epochs", "4")[0]
	if len(lane.Repeats) != 3 || !reflect.DeepEqual(lane.Epochs, lane.Repeats[0].Epochs) {
		t.Fatalf("%+v", lane)
	}
	for k, got := range lane.Repeats {
		want := u.seeded(append(race, strconv.Itoa(7+k), "--epochs", "4")...)[0].repeat
		want.Seed = 7 + k
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	out, _, _ := u.run("resume", "race.descent", "--csv")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 1+3*5 || rows[0][len(rows[0])-1] != "seed" || rows[15][len(rows[0])-1] != "9" {
		t.Errorf("%v: %q", err, rows)
	}
}

func TestSeedsShareOneSplit(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("homes.csv", table)
	repeats := u.seeded("run", "homes.csv", "--init", "zeros", "--seeds", "2", "--epochs", "1", "-l", "sgd,lr=0.1")[0].Repeats
	if a, b := repeats[0].Epochs, repeats[1].Epochs; a[0] != b[0] || a[1] == b[1] {
		t.Errorf("want the same start and other shuffles: %+v", repeats)
	}
}

func TestStandingsTellNoiseFromADifference(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for lanes, want := range map[string]string{
		"adam,lr=0.01 adam,lr=0.0101":            "no lane ends above the lowest test loss by more than noise",
		"gd,lr=1e-4 adam,lr=0.01":                "lane 2 ends with the lowest test loss, by more than noise",
		"adam,lr=0.01 gd,lr=1e-4 adam,lr=0.0101": "lanes 1 and 3 end within noise",
		"adam,lr=0.01 gd,lr=1e12":                "diverged on 5 of 5 seeds",
	} {
		args := []string{"run", "spiral", "--model", "mlp:8", "--seeds", "5", "--epochs", "20"}
		for lane := range strings.FieldsSeq(lanes) {
			args = append(args, "-l", lane)
		}
		if out, _, _ := u.run(args...); !strings.Contains(out, want) {
			t.Errorf("%s: no %q in\n%s", lanes, want, out)
		}
	}
	for _, args := range []string{"run --seeds 0", "run --seeds 101"} {
		if _, errs, status := u.run(strings.Fields(args)...); status != 2 || !strings.Contains(errs, "--seeds") {
			t.Errorf("%s: status %d, %s", args, status, errs)
		}
	}
}

func TestTheDashboardShowsTheSeedsMedian(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	race := []string{"spiral", "--seeds", "3", "--epochs", "3", "-l", "adam,lr=0.01"}
	var finals []float64
	for _, r := range u.seeded(append([]string{"run"}, race...)...)[0].Repeats {
		finals = append(finals, r.Epochs[3].TrainLoss)
	}
	slices.Sort(finals)
	term := u.visit("nnbceee", ` 48 +`+regexp.QuoteMeta(look.Loss(finals[1]))+` +0\.0[0-9]+ (?s:.*)≈`, race...)
	term.await("descent spiral --seeds 3")
}
