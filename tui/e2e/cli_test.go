//go:build linux

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestFaultsGetOneLineAndAStatus(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("homes.csv", table)
	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"run --epoch 3":                       {2, "--epochs"},
		"run --epochs -1":                     {2, "--epochs -1: want 0 to"},
		"run --epochs 1 --steps 1":            {2, "--epochs and --steps"},
		"run -l sgd,batch=0":                  {2, "batch=0"},
		"run --precision 16":                  {2, "want 32 or 64"},
		"run --init 1,2,3":                    {2, "2 parameters"},
		"run --time 1s -l gd,schedule=linear": {2, "not --time"},
		"run spiral --model mlp:99999,99999":  {2, "the limit is"},
		"sigmod":                              {2, "sigmoid, two-points"},
		"lesson speed":                        {2, "steps, points, noise"},
		"run homes.csv --target prise":        {2, "price"},
		"run --save homes.csv":                {1, "would overwrite"},
		"resume homes.csv":                    {1, "not a saved race"},
		"resume":                              {1, "no saved race"},
	} {
		out, errs, status := u.run(strings.Fields(args)...)
		if status != want.status || out != "" || strings.Count(errs, "\n") != 1 || !strings.Contains(errs, want.text) {
			t.Errorf("%s: status %d, %q; want %+v", args, status, errs, want)
		}
	}
}

func TestExports(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	lanes := u.json("run", "rosenbrock", "--init", "-1,2", "-l", "gd,lr=1e300", "-l", "adam", "--epochs", "3").Lanes
	if last := lanes[0].Epochs[len(lanes[0].Epochs)-1]; lanes[0].Status != "diverged" || last.TrainLoss != nil || *lanes[1].Epochs[0].TrainLoss != 104 {
		t.Errorf("%+v", lanes)
	}
	if again := u.json("run", "rosenbrock", "--init=-1,2", "-l", lanes[1].Spec, "--epochs", "3").Lanes[0]; !reflect.DeepEqual(again, lanes[1]) {
		t.Errorf("the spec %s gives %+v", lanes[1].Spec, again)
	}
	out, _, _ := u.run("run", "--csv", "--steps", "96", "-l", "sgd,name==1+1")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || len(rows) != 4 || !reflect.DeepEqual(rows[3][:3], []string{"'=1+1", "1.5", "96"}) {
		t.Fatalf("%v, %q", err, rows)
	}
	if last := len(rows[0]) - 1; rows[0][last] != "passes" || rows[3][last] != "1.5" {
		t.Errorf("the last column is not the passes: %q", rows)
	}
}

func TestAnInterruptGivesWhatThereIs(t *testing.T) {
	t.Parallel()
	for command, progress := range map[string]string{"run": "racing", "tune": "of [0-9]+ runs"} {
		u := newUser(t)
		term := u.openOver(link{}, 80, 24, u.command("sh", "-c", "exec descent "+command+" spiral --epochs 1000000 --json >out.json"))
		term.await(progress)
		term.press("\x03")
		term.restored(130)
		out, err := os.ReadFile(filepath.Join(u.home, "out.json"))
		if err != nil || !json.Valid(out) || !strings.Contains(string(out), `"status":"interrupted"`) {
			t.Errorf("%s: %v, %.200s", command, err, out)
		}
	}
}

func TestResume(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("homes.csv", table)
	race := []string{"run", "homes.csv", "--model", "mlp:4", "-l", "nadam,batch=3", "-l", "sgd"}
	whole := u.json(append(race, "--steps", "50")...)
	u.json(append(race, "--steps", "17", "--save", "race.descent")...)

	elsewhere := u
	elsewhere.home = t.TempDir()
	if got := elsewhere.json("resume", "--steps", "50"); !reflect.DeepEqual(got, whole) {
		t.Errorf("extended to\n%+v, want\n%+v", got, whole)
	}

	u.write("homes.csv", strings.Replace(table, "310", "311", 1))
	out, errs, status := u.run("resume", "race.descent", "--steps", "60")
	if status != 1 || !strings.Contains(errs, "changed") || !regexp.MustCompile(`nadam .* 50 `).MatchString(out) {
		t.Errorf("status %d, %s%s", status, errs, out)
	}
}
