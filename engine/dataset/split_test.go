package dataset

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"descent/engine/kernel"
)

// splitOf returns the rows that a table's split trains on, their folds and the notes.
func splitOf(t *testing.T, content string, o Options) (train []int32, folds Folds, notes string) {
	t.Helper()
	o.Path = "-"
	s, err := Read(t.Context(), o, strings.NewReader(content), nil)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Prepare[float64](t.Context(), s, 1, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	if folds, err = s.Folds(1); err != nil {
		t.Fatal(err)
	}
	return s.train, folds, strings.Join(d.Notes, "\n")
}

func dated(header string, dayOf func(i int) int) string {
	return csvOf(header+",a,y", 100, func(i int) string {
		return fmt.Sprintf("%s,%d,%d.5", time.Date(2024, 1, 1+dayOf(i), 0, 0, 0, 0, time.UTC).Format(time.DateOnly), i%7, i%11)
	})
}

func TestRowsInDateOrderAreSplitByTime(t *testing.T) {
	rising, scrambled := func(i int) int { return i }, func(i int) int { return i * 37 % 100 }
	for name, c := range map[string]struct {
		header    string
		dayOf     func(i int) int
		o         Options
		firstHeld int // the first day of the test rows; 0 for a random split
	}{
		"oldest first":   {"day", rising, Options{}, 80},
		"newest first":   {"day", func(i int) int { return 99 - i }, Options{}, 80},
		"dropped":        {"day", rising, Options{Drop: []string{"day"}}, 80},
		"as row names":   {"", rising, Options{}, 80},
		"days of 7 rows": {"day", func(i int) int { return i / 7 }, Options{}, 11},
		"a late entry":   {"day", func(i int) int { return i - 30*oneIf(i == 50) }, Options{}, 80},
		"overridden":     {"day", rising, Options{Split: SplitRandom}, 0},
		"no order":       {"day", scrambled, Options{}, 0},
		"two series":     {"day", func(i int) int { return i % 50 }, Options{}, 0},
		"asked for":      {"day", scrambled, Options{Split: SplitTime}, 80},
	} {
		train, folds, notes := splitOf(t, dated(c.header, c.dayOf), c.o)
		if noted := strings.Contains(notes, "Test rows are the latest"); noted != (c.firstHeld > 0) {
			t.Errorf("%s: notes %q", name, notes)
		}
		want := slices.DeleteFunc(kernel.Sequence(100), func(row int32) bool { return c.dayOf(int(row)) >= c.firstHeld })
		if c.firstHeld == 0 {
			want, _ = splitRows(kernel.Sequence(100), 1, func(int32) int { return 0 }, 0.2, 1)
		}
		if !slices.Equal(train, want) {
			t.Errorf("%s: trains on %v", name, train)
		}
		byDay := func(a, b int32) int { return c.dayOf(int(a)) - c.dayOf(int(b)) }
		rest, held := folds.Rows(0)
		if c.firstHeld > 0 && (folds.Len() != 1 || byDay(slices.MaxFunc(rest, byDay), slices.MinFunc(held, byDay)) >= 0) {
			t.Errorf("%s: %d folds, the first %v", name, folds.Len(), held)
		}
	}
}

func TestSplitByTimeWithNoDates(t *testing.T) {
	train, _, _ := splitOf(t, csvOf("a,y", 50, func(i int) string { return fmt.Sprint(i%7, ",", 1.5*float64(i)) }), Options{Split: SplitTime})
	if !slices.Equal(train, kernel.Sequence(40)) {
		t.Errorf("trains on %v", train)
	}
}

func TestGroupsStayOnOneSide(t *testing.T) {
	const rows, groups = 200, 40
	content := csvOf("patient,a,y", rows, func(i int) string {
		patient := fmt.Sprint(i % groups)
		if patient == "3" {
			patient = "3b" // a stray word is no fault among names
		}
		return fmt.Sprint(patient, ",", i%7, ",", oneIf(i%groups < 10))
	})
	train, folds, notes := splitOf(t, content, Options{Group: "patient"})
	expectWhole := func(part []int32) {
		t.Helper()
		for _, row := range part {
			if !slices.Contains(part, (row+groups)%rows) {
				t.Fatalf("%v has only part of row %d's group", part, row)
			}
		}
	}
	expectWhole(train)
	if len(train) != 160 || !strings.Contains(notes, "Class shares: 0 (75%), 1 (25%).") || !strings.Contains(notes, "patient (--group)") {
		t.Errorf("%d training rows; notes %q", len(train), notes)
	}
	if !strings.Contains(notes, "8 of 40 groups held out") {
		t.Errorf("notes %q", notes)
	}
	var all []int32
	for k := range folds.Len() {
		_, held := folds.Rows(k)
		expectWhole(held)
		all = append(all, held...)
	}
	if slices.Sort(all); folds.Len() != 5 || !slices.Equal(all, train) {
		t.Errorf("%d folds hold %v", folds.Len(), all)
	}
	_, err := prepareText[float64](t, "g,a,y\n1,1,2.5\n1,2,3\n1,4,1\n", Options{Group: "g"}, false)
	if err == nil || !strings.Contains(err.Error(), "one group") {
		t.Errorf("a single group gives %v", err)
	}
}

func TestValidationRowsAreNeverFitted(t *testing.T) {
	var held []int32
	prepared := func() *Data[float64] {
		content := csvOf("a,b,c,y", 200, func(i int) string {
			if slices.Contains(held, int32(i)) {
				return fmt.Sprintf("1e6,,new%d,%d000.5", i%2, i)
			}
			return fmt.Sprintf("%d,%d,%c,%d.5", i*i%13, i%9, 'p'+i%3, i)
		})
		s, err := Read(t.Context(), Options{Path: "-", PCA: 2}, strings.NewReader(content), nil)
		if err != nil {
			t.Fatal(err)
		}
		s.Lasting = true
		if _, err := Prepare[float64](t.Context(), s, 1, false, nil); err != nil {
			t.Fatal(err)
		}
		folds, _ := s.Folds(1)
		var train []int32
		train, held = folds.Rows(2)
		d, err := PrepareAgain[float64](t.Context(), s, train, held, false)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	plain, altered := prepared(), prepared()
	if len(held) != 32 || !reflect.DeepEqual(plain.Train, altered.Train) || !reflect.DeepEqual(plain.Transform, altered.Transform) ||
		reflect.DeepEqual(plain.Test, altered.Test) {
		t.Error("altering validation rows should change them and nothing else")
	}
}
