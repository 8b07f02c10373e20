package dataset

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// loadSample prepares a file in testdata, where any other files of o are too.
func loadSample(t *testing.T, name string, o Options) (*Data[float64], error) {
	o.Path = name
	for _, path := range o.Paths() {
		if *path != "" {
			*path = filepath.Join("testdata", *path)
		}
	}
	s, err := Read(t.Context(), o, nil, nil)
	if err != nil {
		return nil, err
	}
	return Prepare[float64](t.Context(), s, 1, false, nil)
}

func mustLoadSample(t *testing.T, name string, o Options) *Data[float64] {
	t.Helper()
	d, err := loadSample(t, name, o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSamplesAreReadRight(t *testing.T) {
	for _, c := range []struct {
		file string
		o    Options
		want string // rows; features; target and classes
		note string
	}{
		{"accounting-negative.csv", Options{}, "100; cost; y []", ""},
		{"excel-errors.csv", Options{}, "40; a b; y []", "Missing cells filled: a."},
		{"stars-missing.csv", Options{NA: []string{"***"}}, "38; a b; y []", "Left out 2 rows with no target."},
		{"sentinel-200.csv", Options{NA: []string{"-200"}}, "55; dew wind; temp []", ""},
		{"sentinel-200.csv", Options{NA: []string{"none"}}, "60; dew wind; temp []", ""},
		{"na-class.csv", Options{}, "41; a b; region [AS EU]", "Some read NA; if that is a class, give --na none."},
		{"na-class.csv", Options{NA: []string{"none"}}, "60; a b; region [AS EU NA]", ""},
		{"mixed-case-target.csv", Options{}, "60; a b; paid [False True]", `"FALSE" is read as "False"`},
		{"dot-train.csv", Options{Test: "dot-test.csv"}, "52; a b; band [high low]", `"low." is read as "low"`},
		{"hash-rows.csv", Options{}, "40; tag=# 1 tag=# 2 tag=big tag=none size; y []", "Read 20 lines that start with #"},
		{"backslash.csv", Options{}, `30; note=12" pipe note=rod a b; y []`, ""},
		{"repeated-header-text.csv", Options{}, "40; colour=blue colour=red size=big size=tiny; verdict [keep toss]", "line 22"},
		{"comment-as-header.txt", Options{}, "30; column 1 column 2 column 3; column 4 []", "Skipped 5 comment lines"},
		{"hash-header.csv", Options{}, "100; a b c; y []", ""},
		{"numbered-header.csv", Options{}, "100; 0; 1 []", ""},
		{"r-features.csv", Options{Labels: "r-labels.csv"}, "150; Sepal.Length Sepal.Width Petal.Length Petal.Width; x [0 1]", ""},
		{"empty-last-year.csv", Options{}, "30; 2001 2002; 2003 []", "2004 (empty)"},
		{"label-first.csv", Options{}, "40; kind=keep kind=toss a; b []", "b, is only the last column; choose another with --target"},
		{"many-left-out.csv", Options{}, "40; a; y []", "ticket_summary (names or free text), shelf_code (names or free text)."},
		{"cp1252.csv", Options{Target: "1"}, `30; Temp \xb0C Preis \x80; Gr\xf6\xdfe []`, ""},
		{"arff-comment-as-header.arff", Options{}, "30; height width; class [keep toss]", ""},
		{"arff-trailing-comment.arff", Options{}, "30; height width; class [keep toss]", ""},
		{"empty-first-row.svm", Options{}, "100; column 0 column 1 column 2; label [0 1]", ""},
		{"ten-images.idx", Options{Labels: "ten-labels.idx"}, "10; column 1 column 2 column 3 column 4; label [0 1 2 3 4 5 6 7 8 9]", ""},
		{"version3.npy", Options{}, "100; column 1 column 2 column 3; column 4 []", ""},
	} {
		d, err := loadSample(t, c.file, c.o)
		if err != nil {
			t.Errorf("%s: %v", c.file, err)
			continue
		}
		got := fmt.Sprintf("%d; %s; %s %v", len(d.Train.Y)+len(d.Test.Y), featureNames(d.Info), d.Target.Name, d.Classes)
		if notes := strings.Join(d.Notes, "\n"); got != c.want || !strings.Contains(notes, c.note) {
			t.Errorf("%s:\n got %s\nwant %s, and the note %q among\n%s", c.file, got, c.want, c.note, notes)
		}
	}
}

func TestSamplesAreRefusedWithTheirCause(t *testing.T) {
	for _, c := range []struct {
		file string
		o    Options
		want string
	}{
		{"stars-missing.csv", Options{}, "give --na '***'"},
		{"sentinel-200.csv", Options{}, "if so give --na -200, and if not --na none"},
		{"time-among-dates.csv", Options{}, `line 2, column 1 (day): "09:15" is not a date`},
		{"stray-quote.tsv", Options{}, "lines 5 to 22"},
		{"cp1252.csv", Options{Target: "Größe"}, "the file is not UTF-8"},
		{"double-colon.dat", Options{}, "no separator was found"},
		{"formats/table.xlsx", Options{Sheet: "Sheet2"}, `has no sheet "Sheet2"; did you mean Sheet1?`},
		{"formats/table.csv", Options{Sheet: "Sheet1"}, "is not a workbook"},
	} {
		if _, err := loadSample(t, c.file, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.file, err, c.want)
		}
	}
}

func TestPaddedDashIsZero(t *testing.T) {
	if !haveSameRows(mustLoadSample(t, "excel-dash.csv", Options{}), mustLoadSample(t, "excel-plain.csv", Options{})) {
		t.Error("the accounting format should give the plain file's rows")
	}
}

func haveSameRows(a, b *Data[float64]) bool {
	return reflect.DeepEqual(a.Train, b.Train) && reflect.DeepEqual(a.Test, b.Test) &&
		strings.EqualFold(featureNames(a.Info), featureNames(b.Info))
}

// The best loss is half the mean squared residual of a least-squares fit.
func TestSentinelsNoLongerMakeTheFit(t *testing.T) {
	d := mustLoadSample(t, "sentinel-200.csv", Options{NA: []string{"-200"}, Holdout: new(0.0)})
	rows := len(d.Train.Y)
	x, y := mat.NewDense(rows, len(d.Features)+1, nil), mat.NewVecDense(rows, d.Train.Y)
	for i := range rows {
		x.SetRow(i, rowOf(d, &d.Train, i))
	}
	var weights, residual mat.VecDense
	if err := weights.SolveVec(x, y); err != nil {
		t.Fatal(err)
	}
	residual.MulVec(x, &weights)
	residual.SubVec(&residual, y)
	if loss := mat.Dot(&residual, &residual) / float64(2*rows); math.Abs(loss-0.494) > 5e-4 {
		t.Errorf("best loss %v, want 0.494", loss)
	}
}

func TestNPZBringsItsTestRows(t *testing.T) {
	const name = "train-and-test.npz"
	plain := mustLoadSample(t, name, Options{})
	if len(plain.Train.Y) != 50 || len(plain.Test.Y) != 50 || reflect.DeepEqual(plain.Train, plain.Test) {
		t.Errorf("%d training and %d test rows, which should differ", len(plain.Train.Y), len(plain.Test.Y))
	}
	for _, o := range []Options{{Test: name}, {Target: "y_test"}, {Target: "y_train"}} {
		if !haveSameRows(plain, mustLoadSample(t, name, o)) {
			t.Errorf("%+v should change nothing", o)
		}
	}
	if held := mustLoadSample(t, name, Options{Holdout: new(0.2)}); len(held.Train.Y) != 40 {
		t.Errorf("--holdout left %d training rows", len(held.Train.Y))
	}
}

func TestDummiesAreOneHotLabels(t *testing.T) {
	labels := tempFile(t, ",cat,dog\n0,True,False\n1,False,True\n2,True,False\n")
	d := mustPrepare(t, "a\n1.5\n2.5\n4.5\n", Options{Labels: labels, Holdout: new(0.0)})
	if !slices.Equal(d.Train.Y, []float64{0, 1, 0}) {
		t.Errorf("classes %v", d.Train.Y)
	}
}
