package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"descent/engine/kernel"
)

// rowOf returns a row's features and its constant, however they are stored.
func rowOf[T kernel.Float](d *Data[T], set *Set[T], i int) []float64 {
	row := make([]T, len(d.Features)+1)
	if set.IsSparse() {
		copy(row, set.Shift)
		columns, values := set.Sparse.Row(i)
		for k, j := range columns {
			row[j] += values[k]
		}
	} else {
		copy(row, set.Dense.Row(i))
	}
	var out []float64
	for _, v := range row {
		out = append(out, float64(v))
	}
	return out
}

func expectRow(t *testing.T, got []float64, tolerance float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance }) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestStandardisesFillsAndEncodes(t *testing.T) {
	// a is 1 3 (2) 2, c is p q p (p), and y has mean 25 and variance 125.
	o := Options{Test: tempFile(t, "Y,extra,c,a\n25,0,new,4\n")}.AsInVersion1()
	d := mustPrepare(t, "a,c,y\n1,p,10\n3,q,20\n,p,30\n2,,40\n", o)
	root2, root3, root5 := math.Sqrt(2), math.Sqrt(3), math.Sqrt(5)
	expectRow(t, rowOf(d, &d.Train, 0), 1e-14, -root2, 1/root3, -1/root3, 1)
	expectRow(t, rowOf(d, &d.Train, 1), 1e-14, root2, -root3, root3, 1)
	expectRow(t, rowOf(d, &d.Train, 2), 1e-14, 0, 1/root3, -1/root3, 1)
	expectRow(t, rowOf(d, &d.Train, 3), 1e-14, 0, 1/root3, -1/root3, 1)
	expectRow(t, d.Train.Y, 1e-14, -3/root5, -1/root5, 1/root5, 3/root5)
	expectRow(t, rowOf(d, &d.Test, 0), 1e-14, 2*root2, -root3, -1/root3, 1)
	expectRow(t, []float64{d.Target.Original(d.Test.Y[0])}, 1e-13, 25)

	d = mustPrepare(t, "a,y\n1,10\n,20\n5,60\n", Options{NoStandardize: true, Holdout: new(0.0)})
	expectRow(t, append(rowOf(d, &d.Train, 1), d.Train.Y...), 0, 3, 1, 10, 20, 60)
}

func TestPCAOption(t *testing.T) {
	// b is twice a, so the one component is a, standardised, up to its sign.
	d := mustPrepare(t, "a,b,y\n1,2,0\n3,6,1\n1,2,1\n3,6,0\n", Options{PCA: 1, Holdout: new(0.0)})
	first, second := rowOf(d, &d.Train, 0), rowOf(d, &d.Train, 1)
	expectRow(t, []float64{math.Abs(first[0]), first[0] + second[0], first[1]}, 1e-9, 1, 0, 1)
}

func TestAwkwardScales(t *testing.T) {
	d, err := prepareText[float32](t, csvOf("same,rounded,tiny,epoch,huge,y", 1000, func(i int) string {
		return []string{"0.1,0.3,1e-15,1700000000,1e200,0", "0.1,0.30000000000000004,3e-15,1700000001,3e200,1"}[i%2]
	}), Options{Holdout: new(0.0)}, false)
	if err != nil {
		t.Fatal(err)
	}
	expectRow(t, rowOf(d, &d.Train, 0), 1e-6, 0, 0, -1, -1, -1, 1)
	expectRow(t, rowOf(d, &d.Train, 1), 1e-6, 0, 0, 1, 1, 1, 1)
}

func TestSplit(t *testing.T) {
	classOf := func(row int32) int { return min(int(row)/10, 2) + int(row)/50 } // 10, 10, 30 and 1 rows
	train, test := splitRows(kernel.Sequence(51), 4, classOf, 0.2, 7)
	held := make([]int, 4)
	for _, row := range test {
		held[classOf(row)]++
	}
	all := slices.Sorted(slices.Values(slices.Concat(train, test)))
	if !slices.Equal(held, []int{2, 2, 6, 0}) || !slices.IsSorted(train) || !slices.Equal(all, kernel.Sequence(51)) {
		t.Errorf("train %v, test %v", train, test)
	}
	if pinned := []int32{0, 9, 11, 15, 25, 28, 32, 35, 39, 48}; !slices.Equal(test, pinned) {
		t.Errorf("held out %#v; saved races rely on %v", test, pinned)
	}
	if _, other := splitRows(kernel.Sequence(51), 4, classOf, 0.2, 8); slices.Equal(test, other) {
		t.Error("the seed should change the split")
	}
}

func TestHeldOutRowsAreNeverFitted(t *testing.T) {
	const rows = 200
	_, held := splitRows(kernel.Sequence(rows), 1, func(int32) int { return 0 }, 0.2, 1)
	prepared := func(altered bool) *Data[float64] {
		return mustPrepare(t, csvOf("a,b,c,y", rows, func(i int) string {
			if altered && slices.Contains(held, int32(i)) {
				return fmt.Sprintf("1e6,,new%d,%d.5", i, i)
			}
			return fmt.Sprintf("%v,%d,%c,%d.5", math.Sin(float64(i)), i%9, 'p'+i%3, i)
		}), Options{})
	}
	a, b := prepared(false), prepared(true)
	if !reflect.DeepEqual(a.Train, b.Train) || !slices.Equal(a.Features, b.Features) || reflect.DeepEqual(a.Test, b.Test) {
		t.Error("altering held-out rows should change the test set and nothing else")
	}
}

func TestSparseRowsEqualDenseOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	content := csvOf("full,rare,same,kind,often,y", 900, func(i int) string {
		return fmt.Sprintf("%d,%s,4,k%d,%c,%d",
			random.IntN(5), []string{"0", "0", "0", "0", "?", "2", "7"}[i%7], random.IntN(150), "aab"[i%3], i%2)
	})
	for _, scale := range []Scale{ScaleAuto, ScaleStandard, ScaleNone} {
		dense := mustPrepare(t, content, Options{Scale: scale})
		sparse, err := prepareText[float64](t, content, Options{Scale: scale}, true)
		if err != nil || dense.Train.IsSparse() || !sparse.Train.IsSparse() {
			t.Fatal("expected one dense and one sparse set", err)
		}
		if shifted := sparse.Train.Shift != nil; shifted != (scale == ScaleStandard) {
			t.Errorf("--scale %s: shifted is %v", scale, shifted)
		}
		for _, sets := range [][2]*Set[float64]{{&sparse.Train, &dense.Train}, {&sparse.Test, &dense.Test}} {
			for i := range sets[1].Y {
				expectRow(t, rowOf(sparse, sets[0], i), 1e-12, rowOf(dense, sets[1], i)...)
				if columns, _ := sets[0].Sparse.Row(i); !slices.IsSorted(columns) || len(columns) > 7 {
					t.Fatalf("row %d stores columns %v", i, columns)
				}
			}
		}
	}
}

func TestWideLIBSVMStaysSparse(t *testing.T) {
	content := csvOf("", 100, func(i int) string { return fmt.Sprintf("%d %d:3 50000:%d", i%2, 1+i/10, i%2) })
	d := mustPrepare(t, content, Options{Scale: ScaleStandard, Test: tempFile(t, "1 1:3 60000:1\n")})
	if len(d.Features) != 50_000 || !d.Train.IsSparse() || len(d.Train.Sparse.Value) > 300 {
		t.Fatalf("%d features, %d stored values", len(d.Features), len(d.Train.Sparse.Value))
	}
	// Feature 1 is 3 in a tenth of the rows: its mean is 0.3 and its deviation 0.9.
	row := rowOf(d, &d.Test, 0)
	expectRow(t, append(row[:2], row[49_998:]...), 1e-12, 3, -1.0/3, 0, -1, 1)
}

func FuzzPrepare(f *testing.F) {
	f.Add("id,a,c,y\n1,1.5,p,10\n2,,q,20\n3,4,p,30\n4,2,,40\n", "a,c,y\n1,z,5\n", "")
	f.Add("1 1:2 120:1\n-1 3:1\n1 2:1e30\n", "1 200:1\n", "")
	f.Add("2024-01-01;a;1,5\n2024-02-01;b;2\n2024-02-03;a;3\n", "", "2")
	f.Fuzz(func(t *testing.T, content, test, target string) {
		o := Options{Target: target}
		if test != "" {
			o.Test = tempFile(t, test)
		}
		d, err := prepareText[float32](t, content, o, true)
		if err != nil {
			if message := err.Error(); message != Printable(message) {
				t.Errorf("unprintable error %q", message)
			}
			return
		}
		if text := featureNames(d.Info) + strings.Join(slices.Concat(d.Notes, d.Classes), ""); text != Printable(text) {
			t.Errorf("unprintable text %q", text)
		}
		for _, set := range []*Set[float32]{&d.Train, &d.Test} {
			for i, y := range set.Y {
				if row := append(rowOf(d, set, i), float64(y)); slices.ContainsFunc(row, func(v float64) bool { return math.IsNaN(v - v) }) {
					t.Errorf("row %d is %v", i, row)
				}
			}
		}
	})
}

// BenchmarkLoad reads and prepares files of MNIST's shape, and a tenth of it.
func BenchmarkLoad(b *testing.B) {
	for _, kind := range []struct {
		name string
		cell func(*rand.Rand) string
	}{
		{"pixels", func(r *rand.Rand) string { return strconv.Itoa(max(0, r.IntN(1280)-1024)) }},
		{"decimals", func(r *rand.Rand) string { return strconv.FormatFloat(r.NormFloat64(), 'f', 4, 64) }},
	} {
		for _, rows := range []int{4_200, 42_000} {
			b.Run(fmt.Sprint(kind.name, "/", rows), func(b *testing.B) {
				random, cells := rand.New(rand.NewPCG(5, 6)), make([]string, 784)
				content := csvOf("label"+strings.Repeat(",pixel", len(cells)), rows, func(i int) string {
					for j := range cells {
						cells[j] = kind.cell(random)
					}
					return fmt.Sprint(i%10, ",", strings.Join(cells, ","))
				})
				b.SetBytes(int64(len(content)))
				path := tempFile(b, content)
				b.ReportAllocs()
				for b.Loop() {
					s, err := Read(b.Context(), Options{Path: path}, nil, nil)
					if err == nil {
						_, err = Prepare[float32](b.Context(), s, 1, false, nil)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				againstPandas(b, path)
			})
		}
	}
}

// againstPandas reports our time over read_csv's, if DESCENT_PYTHON names a Python that has pandas.
func againstPandas(b *testing.B, path string) {
	const script = "import pandas, sys, timeit; print(min(timeit.repeat(lambda: pandas.read_csv(sys.argv[1]), number=1, repeat=3)))"
	if python := os.Getenv("DESCENT_PYTHON"); python != "" {
		out, err := exec.Command(python, "-c", script, path).Output()
		seconds, parseErr := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
		if err != nil || parseErr != nil {
			b.Fatal(err, parseErr)
		}
		b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/seconds, "of-pandas")
	}
}
