//go:build linux

package e2e

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func sampleFile(u user, name string) string {
	path, err := filepath.Abs(filepath.Join("../../engine/dataset/testdata", name))
	u.must(err)
	return path
}

func TestLineOverTheLimitIsNamed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("long.csv", "a,b\n"+strings.Repeat("1", 65<<20)+",2\n3,4\n")
	if _, errs, status := u.run("run", "long.csv"); status != 1 || !strings.Contains(errs, "line 2: longer than the limit of 64 MiB") {
		t.Errorf("status %d, %q", status, errs)
	}
}

func TestTheOfferedNAFlagWorks(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	file := sampleFile(u, "sentinel-200.csv")
	if _, errs, status := u.run("run", file); status != 1 || !strings.Contains(errs, "give --na -200,") {
		t.Errorf("status %d, %q", status, errs)
	}
	notes := u.json("run", file, "--na", "-200", "--holdout", "0", "--epochs", "1", "-l", "gd,lr=0.1").Problem.Notes
	if !strings.Contains(notes[0], "55 training rows") {
		t.Errorf("notes %q", notes)
	}
}

func TestFormatsGiveTheSameRace(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	race := func(name string, flags ...string) result {
		return u.json(append([]string{"run", sampleFile(u, "formats/"+name), "--epochs", "2", "-l", "adam,lr=0.1"}, flags...)...)
	}
	want := race("table.csv").Lanes
	for name, got := range map[string]result{
		"Parquet":    race("table-index.parquet"),
		"workbook":   race("table.xlsx", "--sheet", "Sheet1"),
		"JSON lines": race("table.jsonl"),
	} {
		if !reflect.DeepEqual(got.Lanes, want) {
			t.Errorf("%s gives %+v, and CSV %+v", name, got.Lanes, want)
		}
	}
}
