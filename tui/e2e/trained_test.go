//go:build linux

package e2e

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFromTableToPredictions(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("train.csv", "a,kind,y\n"+strings.Repeat("1,p,=HYPERLINK()\n1.5,q,=HYPERLINK()\n3,p,-1\n3.5,q,-1\n", 10))
	u.write("new.csv", "kind,a\nq,3.2\nr,1\n")
	out, _, _ := u.run("run", "train.csv", "-l", "gd,lr=0.001", "-l", "adam,lr=0.1", "--epochs=20", "--save=race.descent", "--json")
	var race struct {
		Lanes []struct {
			Epochs []struct {
				AUC float64 `json:"test_auc"`
			}
		}
	}
	u.must(json.Unmarshal([]byte(out), &race))
	if table, _, _ := u.run("resume", "race.descent"); race.Lanes[1].Epochs[20].AUC != 1 || !strings.Contains(table, "test AUC") {
		t.Errorf("classes that lie apart should have an AUC of 1:\n%s\n%s", out, table)
	}
	if _, notes, status := u.run("export", "race.descent", "out", "--pick=1"); status != 0 || !strings.Contains(notes, "train.py") {
		t.Errorf("status %d: %s", status, notes)
	}

	u.must(os.Remove(filepath.Join(u.home, "train.csv")))
	out, notes, status := u.run("predict", "race.descent", "new.csv")
	rows, err := csv.NewReader(strings.NewReader(out)).ReadAll()
	if err != nil || status != 0 || len(rows) != 3 || strings.Join(rows[0], " ") != "prediction p_-1 p_=HYPERLINK()" ||
		rows[1][0] != "-1" || rows[2][0] != "'=HYPERLINK()" {
		t.Errorf("status %d, %v:\n%s", status, err, out)
	}
	if !strings.Contains(notes, "lane 2") || !strings.Contains(notes, "kind (1 row)") {
		t.Errorf("the notes should name the lane and the new category:\n%s", notes)
	}
	u.write("short.csv", "a\n1\n")
	if out, message, status := u.run("predict", "race.descent", "short.csv"); out != "" || status != 1 || !strings.Contains(message, "needs: kind") {
		t.Errorf("status %d: %q, %s", status, out, message)
	}
}
