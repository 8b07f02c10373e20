package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func prepareSample(t *testing.T, name string, o Options) *Data[float64] {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return mustPrepare(t, string(content), o)
}

// noteWith returns the first note that has a text in it, or "".
func noteWith(d *Data[float64], text string) string {
	if i := slices.IndexFunc(d.Notes, func(note string) bool { return strings.Contains(note, text) }); i >= 0 {
		return d.Notes[i]
	}
	return ""
}

// leastSquaresLoss is the lowest training loss that a linear model can have.
func leastSquaresLoss(t *testing.T, d *Data[float64]) float64 {
	t.Helper()
	x := mat.NewDense(len(d.Train.Y), len(d.Features)+1, nil)
	for i := range d.Train.Y {
		x.SetRow(i, rowOf(d, &d.Train, i))
	}
	var svd mat.SVD
	if !svd.Factorize(x, mat.SVDFull) {
		t.Fatal("no SVD")
	}
	var weights mat.VecDense
	squares := svd.SolveVecTo(&weights, mat.NewVecDense(len(d.Train.Y), d.Train.Y), svd.Rank(1e-10))
	return squares / 2 / float64(len(d.Train.Y))
}

func TestRareValuesAreNotMagnified(t *testing.T) {
	const rows = 1000
	d := mustPrepare(t, csvOf("plain,half,rare,nearlyAll,usual,sparse,kind,y", rows, func(i int) string {
		if i == 0 {
			return "0,0,30,0,7,4,odd,0.5"
		}
		sparse := ""
		if i == 1 {
			sparse = "8"
		}
		return fmt.Sprintf("%d,%d,0,1,2,%s,even,%d.5", i%4*10, i%2, sparse, i%17)
	}), Options{Holdout: new(0.0)})
	// Row 0 has every unusual value. A thousandth of each is the column's mean, if that is subtracted.
	plain := -15 / math.Sqrt(125)
	expectRow(t, rowOf(d, &d.Train, 0), 1e-12, plain, -1, 2, -1.998, 1.998, -2, -1.998, 2, 1)
	expectRow(t, rowOf(d, &d.Train, 4), 1e-12, plain, -1, 0, 0.002, -0.002, 0, 0.002, 0, 1)
}

func TestScalingIsTheSameInAnyFormat(t *testing.T) {
	cells := func(i int) []any { return []any{i % 2, i % 5, 3 * oneIf(i%40 == 0), 2 + oneIf(i%25 == 0)} }
	o := Options{Target: "label"}
	csv := mustPrepare(t, csvOf("label,a,b,c", 200, func(i int) string { return fmt.Sprintf("%d,%d,%d,%d", cells(i)...) }), o)
	libsvm := mustPrepare(t, csvOf("", 200, func(i int) string {
		return strings.NewReplacer(" 1:0", "", " 2:0", "").Replace(fmt.Sprintf("%d 1:%d 2:%d 3:%d", cells(i)...))
	}), o)
	for i := range csv.Train.Y {
		expectRow(t, rowOf(libsvm, &libsvm.Train, i), 1e-13, rowOf(csv, &csv.Train, i)...)
	}
}

func TestMissingTextIsACategory(t *testing.T) {
	for name, want := range map[string]float64{"blank-means-none.csv": 0.0262, "na-region.csv": 0.0028} {
		d := prepareSample(t, name, Options{Holdout: new(0.0)})
		if got := leastSquaresLoss(t, d); math.Abs(got-want) > 0.00005 || !strings.Contains(featureNames(d.Info), "=(missing)") {
			t.Errorf("%s: best loss %v with %s, want %v", name, got, featureNames(d.Info), want)
		}
	}
	released := prepareSample(t, "blank-means-none.csv", Options{Holdout: new(0.0)}.AsInVersion1())
	if got := leastSquaresLoss(t, released); math.Abs(got-0.360) > 0.0005 {
		t.Errorf("a version 1 race has best loss %v, want 0.360", got)
	}
}

func TestVersion1KeepsSpellingsApart(t *testing.T) {
	d := mustPrepare(t, "k,y\nRed,1.5\nred,2\nRed,3\n", Options{Holdout: new(0.0)}.AsInVersion1())
	if names := featureNames(d.Info); names != "k=Red k=red" {
		t.Errorf("features %s", names)
	}
}

func TestUnseenCategoriesAreCounted(t *testing.T) {
	test := tempFile(t, "shop,y\np,1\nr,2\nr,3\n,4\n")
	d := mustPrepare(t, "shop,y\np,1.5\nq,2\np,3\n", Options{Test: test})
	if note := noteWith(d, "never saw"); !strings.Contains(note, "shop (2, in 3 rows)") {
		t.Errorf("notes %q", d.Notes)
	}
}

func TestLeaksAreNoted(t *testing.T) {
	if d := prepareSample(t, "leak-class.csv", Options{}); !strings.Contains(noteWith(d, "Gives the target away"), "town") {
		t.Errorf("notes %q", d.Notes)
	}
	for noise, want := range map[float64]string{0: ": net, tax, discount.", 5: ""} {
		random := rand.New(rand.NewPCG(1, 2))
		d := mustPrepare(t, csvOf("net,other,tax,discount,again,total", 100, func(int) string {
			net, tax, discount := 100*random.Float64(), 20*random.Float64(), 5*random.Float64()
			total := net + tax - discount + noise*random.NormFloat64()
			return fmt.Sprintf("%.2f,%.2f,%.2f,%.2f,%.2[1]f,%.2[5]f", net, random.Float64(), tax, discount, total)
		}), Options{})
		if note := noteWith(d, "sum of columns"); !strings.HasSuffix(note, want) || (note == "") != (want == "") {
			t.Errorf("noise %v: notes %q", noise, d.Notes)
		} else if note != "" && d.Notes[1] != note {
			t.Errorf("the leak comes after lesser notes: %q", d.Notes)
		}
	}
	// One odd row with a category of its own is no evidence.
	d := mustPrepare(t, csvOf("a,kind,y", 50, func(i int) string {
		return fmt.Sprint(i%7, []string{",p,no", ",q,no", ",r,yes"}[i%2+oneIf(i == 9)])
	}), Options{})
	if note := noteWith(d, "away"); note != "" {
		t.Error(note)
	}
}

func manyCategories() string {
	random := rand.New(rand.NewPCG(7, 8))
	return csvOf("a,shop,y", 100_000, func(int) string {
		return fmt.Sprintf("%.3f,s%d,%.3f", random.NormFloat64(), random.IntN(20_000), random.NormFloat64())
	})
}

func TestManyCategoriesStaySparse(t *testing.T) {
	d := mustPrepare(t, manyCategories(), Options{})
	if len(d.Features) < 19_000 || d.Train.Shift != nil || len(d.Train.Sparse.Value) != 3*len(d.Train.Y) {
		t.Errorf("%d features, %d values in %d rows", len(d.Features), len(d.Train.Sparse.Value), len(d.Train.Y))
	}
}

func BenchmarkManyCategories(b *testing.B) {
	content := manyCategories()
	b.ReportAllocs()
	for b.Loop() {
		if _, err := prepareText[float32](b, content, Options{}, false); err != nil {
			b.Fatal(err)
		}
	}
}

func TestApplyingCountsWhatItMakesUp(t *testing.T) {
	d := mustPrepare(t, "size,shop,y\n1,p,1.5\n2,q,2\n4,p,3\n", Options{Holdout: new(0.0)})
	rows := Options{Path: tempFile(t, "shop,size\np,\nr,NA\nq,3\n")}
	notes, err := d.Transform.Apply(t.Context(), rows, nil, func(*Set[float64]) error { return nil })
	want := []string{"Missing cells filled with the training mean: size (2 rows).", "Categories that training never saw: shop (1 row)."}
	if err != nil || !slices.Equal(notes, want) {
		t.Errorf("notes %q, %v", notes, err)
	}
}

func TestTestFileTellsLetterCasesApart(t *testing.T) {
	test := tempFile(t, "y,A,a\n1,20,3\n")
	d := mustPrepare(t, "a,A,y\n1,10,1.5\n2,30,2\n4,20,3\n", Options{Test: test, Scale: ScaleNone})
	if row := rowOf(d, &d.Test, 0); row[0] != 3 || row[1] != 20 {
		t.Errorf("the test row is %v", row)
	}
}
