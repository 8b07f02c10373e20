package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"descent/engine/kernel"
)

func prepareText[T kernel.Float](t testing.TB, content string, o Options, preferSparse bool) (*Data[T], error) {
	o.Path = "-"
	s, err := Read(t.Context(), o, strings.NewReader(content), nil)
	if err != nil {
		return nil, err
	}
	return Prepare[T](t.Context(), s, 1, preferSparse, nil)
}

func mustPrepare(t *testing.T, content string, o Options) *Data[float64] {
	t.Helper()
	d, err := prepareText[float64](t, content, o, false)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func tempFile(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "other")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// csvOf writes a header and n rows.
func csvOf(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n")
}

func featureNames(info Info) string {
	var names []string
	for _, c := range info.Features {
		names = append(names, c.Name)
	}
	return strings.Join(names, " ")
}

func TestTargetIsChosen(t *testing.T) {
	const rows = "\n1.5,7,2.5\n2.5,9,0.5\n4.5,3,1.5\n"
	for _, c := range []struct {
		header           string
		o                Options
		target, features string
	}{
		{"a,b,c", Options{}, "c", "a b"},
		{"a,Label,c", Options{}, "Label", "a c"},
		{"y,class,c", Options{}, "c", "y class"},
		{"a,b,c", Options{Target: "A"}, "a", "b c"},
		{"a,b,c", Options{Target: "2", Drop: []string{"a"}}, "b", "c"},
		{"a,b,c", Options{Drop: []string{"3"}}, "b", "a"},
		{"a,b,c", Options{Labels: tempFile(t, "0\n1\n0\n")}, "label", "a b c"},
		{"a\x1b[2J,b\u202e,c", Options{}, "c", `a\x1b[2J b\u202e`},
	} {
		d := mustPrepare(t, c.header+rows, c.o)
		if d.Target.Name != c.target || featureNames(d.Info) != c.features {
			t.Errorf("%q with %+v: target %s, features %s", c.header, c.o, d.Target.Name, featureNames(d.Info))
		}
	}
}

func TestTaskAndClassesAreInferred(t *testing.T) {
	for labels, want := range map[string]string{
		"yes no": "no yes", "+1 -1": "-1 1", "4 2": "2 4", "10 9 100": "9 10 100", "1.0 1 0": "0 1",
		"7 1 2 3 5 6": "1 2 3 5 6 7", "3 4 5 6 7 8": "", "0.5 1 1.5": "", "120 340 15 980 77": "",
	} {
		values := strings.Fields(labels)
		d := mustPrepare(t, csvOf("x,out", 60, func(i int) string { return fmt.Sprint(i%7, ",", values[i%len(values)]) }), Options{})
		if got := strings.Join(d.Classes, " "); got != want || (d.Task == Regression) != (want == "") {
			t.Errorf("%s: %s with classes %q, want %q", labels, d.Task, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	const good = "size,price\n1,2.5\n2,3.5\n4,1.5\n"
	for _, c := range []struct {
		content string
		o       Options
		want    string
		usage   bool
	}{
		{good, Options{Target: "prise"}, "did you mean price?", true},
		{good, Options{Drop: []string{"3"}}, "only 1 to 2", true},
		{good, Options{Holdout: new(1.0)}, "--holdout", true},
		{good, Options{PCA: 2}, "from only 1 feature", true},
		{good, Options{Test: "t", Labels: "l"}, "TRAIN,TEST", true},
		{"x,y\n1,a\n2,b\n", Options{Task: Regression}, `text like "a"`, true},
		{"\x00\x00\x08\x01\x00\x00\x00\x01\x07", Options{}, "--labels", true},
		{good, Options{Labels: tempFile(t, "0\n1\n")}, "2 labels for the 3 rows", false},
		{good, Options{Test: tempFile(t, "area,price\n1,2\n")}, `column named "size"`, false},
		{good, Options{Drop: []string{"size"}}, "no features", false},
		{"x,y\n1,a\n2,b\n", Options{Test: tempFile(t, "x,y\n1,c\n")}, `line 2, column 2 (y): the class "c"`, false},
		{"x,y\n1,a\n2,a\n", Options{}, "single class", false},
		{"x,y\n1e300,1\n2,0\n", Options{NoStandardize: true}, "--precision 64", false},
		{"x\x07,y\n1,1\n2,0\nz,1\n", Options{}, `(x\a)`, false},
	} {
		_, err := prepareText[float32](t, c.content, c.o, false)
		if _, usage := errors.AsType[*UsageError](err); err == nil || !strings.Contains(err.Error(), c.want) || usage != c.usage {
			t.Errorf("%q with %+v: %v (usage %v), want %q", c.content, c.o, err, usage, c.want)
		}
	}
	if CheckMemory("it", 1<<60) == nil || CheckMemory("it", -1) == nil || CheckMemory("it", 1<<20) != nil {
		t.Error("CheckMemory should refuse an exabyte and an overflow, and allow a megabyte")
	}
}

func TestNotes(t *testing.T) {
	d := mustPrepare(t, csvOf("n,user_id,who,day,size,colour,twice,y", 41, func(i int) string {
		size, y := fmt.Sprint(i%7), fmt.Sprint(i*i)
		if i%4 == 0 {
			size = "?"
		}
		if i == 40 {
			y = ""
		}
		return fmt.Sprintf("%d,%d,p%d,2024-01-%02d,%s,%c,%d,%s", i+1, 977*i%101, i, 1+i%28, size, 'r'+i%2, 2*i*i, y)
	}), Options{})
	want := []string{
		"Target y: regression. 32 training rows, 8 held out.",
		"Gives the target away (see --drop): twice.",
		"Left out 1 row with no target.",
		"To test on the latest rows by day, give --split time.",
		"Left out: n (identifier), user_id (identifier), who (names or free text).",
		"Missing cells filled: size.",
		"One-hot encoded: colour (2).",
		"Dates as days: day.",
	}
	if !slices.Equal(d.Notes, want) {
		t.Errorf("notes:\n%s", strings.Join(d.Notes, "\n"))
	}
}

func TestDigestFollowsEveryFile(t *testing.T) {
	digest := func(x, label string) string {
		return mustPrepare(t, "a,b\n1,2\n3,"+x, Options{Labels: tempFile(t, "0\n"+label)}).Digest
	}
	if first := digest("4", "1"); first != digest("4", "1") || first == digest("5", "1") || first == digest("4", "2") {
		t.Error("the digest should change with the files' bytes, and only then")
	}
}

func TestReadStopsOnASilentPipe(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = w.Write([]byte("a,b\n"))
		cancel()
	}()
	if _, err := Read(ctx, Options{Path: "-"}, r, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestKeepOverridesLeavingOut(t *testing.T) {
	content := csvOf("day,rooms,sales", 30, func(i int) string { return fmt.Sprint(i+1, ",", i%3, ",", 2.5*float64(i)) })
	if usual, kept := mustPrepare(t, content, Options{}), mustPrepare(t, content, Options{Keep: []string{"day"}}); len(usual.Features) != 1 || len(kept.Features) != 2 {
		t.Errorf("features %s, and with --keep %s", featureNames(usual.Info), featureNames(kept.Info))
	}
}

func TestTrailingRemarksAreNoTarget(t *testing.T) {
	d := mustPrepare(t, csvOf("x,sales,Remarks", 10, func(i int) string { return fmt.Sprint(i%4, ",", 2.5*float64(i), ",checked") }), Options{})
	if d.Target.Name != "sales" || len(d.Features) != 1 {
		t.Errorf("target %s, features %s", d.Target.Name, featureNames(d.Info))
	}
}
