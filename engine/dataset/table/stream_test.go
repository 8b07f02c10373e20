package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// streamed spells the pieces of a file as load spells the whole.
func streamed(t *testing.T, content string, like *Precedent) (spelled string, pieces int) {
	t.Helper()
	var out strings.Builder
	_, err := Stream(t.Context(), Input{Path: "-", Stdin: strings.NewReader(content), Like: like}, func(piece *Table) error {
		text, err := spell(piece)
		if pieces > 0 {
			text = strings.TrimPrefix(text, strings.Join(piece.Names, ","))
		}
		out.WriteString(text)
		pieces++
		return err
	})
	if err != nil {
		t.Errorf("%.80q: %v", content, err)
	}
	return out.String(), pieces
}

func TestPiecesMakeTheWhole(t *testing.T) {
	const rows = 80_000
	lines := func(format string) string {
		var out strings.Builder
		for i := range rows {
			fmt.Fprintf(&out, format+"\n", i, i%7)
		}
		return out.String()
	}
	for name, content := range map[string]string{
		"CSV":        "a,b\n" + lines("%d.5,word%d") + "Total,\n",
		"JSON lines": lines(`{"a":%d,"b":"w%d"}`),
		"LIBSVM":     lines("1 1:%d 9:%d"),
		"Parquet":    parquetFile(t, rows),
		"NumPy":      npyFile("<f8", "False", fmt.Sprint(rows, ","), make([]float64, rows)),
	} {
		whole, err := load(t, content)
		whole, _, _ = strings.Cut(whole, " => ")
		if got, pieces := streamed(t, content, nil); err != nil || got != whole || pieces < 2 {
			t.Errorf("%s: %d pieces give %.100s, and the whole %.100s, %v", name, pieces, got, whole, err)
		}
	}
}

func TestPrecedentSettlesSmallFiles(t *testing.T) {
	named := &Precedent{Names: []string{"a", "b", "home town", "y"}, Mark: ","}
	for _, c := range []struct {
		like          *Precedent
		content, want string
	}{
		{named, "b,a\na,b\n", "b,a | <a>,<b>"},
		{named, "a,b\n,\n1,2\n,\n\n", "a,b | NaN,NaN | 1,2 | NaN,NaN"},
		{named, "a;b\n1.234;7\n", "a,b | 1234,7"},
		{named, "a,b\n1.234,7\n", "a,b | 1.234,7"},
		{named, "home town\nNew York\n\nSan Jose\n", "home town | <New York> | NaN | <San Jose>"},
		{&Precedent{}, "p,q\nr,s\n", " | <p>,<q> | <r>,<s>"},
		{&Precedent{LIBSVM: true}, "1:2 3:4\n2:5\n", " | 1:2,3:4 | 2:5"},
		{&Precedent{}, npzFile("X", square, "weights", vector, "ids", vector), " | 0.1,2 | 3,4"},
	} {
		if got, _ := streamed(t, c.content, c.like); got != c.want {
			t.Errorf("%q: got %s, want %s", c.content, got, c.want)
		}
	}
}

func TestColumnsAreReadAsInTraining(t *testing.T) {
	for _, c := range []struct{ training, cell, want string }{
		{"13/01/1970\n01/02/1970", "01/02/1970", "31"},
		{"01/13/1970\n01/02/1970", "01/02/1970", "1"},
		{"13/01/1970\n01/02/1970", "01/13/1970", "is not a date"},
		{"Low\nHigh", "LOW.", "Low"},
		{"1\n3+\n3+\n3+", "1", "1"},
		{"1\n2", "soon", "is not a number"},
	} {
		column := func(cells string) *Table { return mustRead(t, "n,a\n1,"+strings.ReplaceAll(cells, "\n", "\n1,")) }
		like, err := column(c.training).Resolve(1, nil)
		if err != nil {
			t.Fatal(err)
		}
		table := column(c.cell)
		read, err := table.Resolve(1, &Column{Reading: like.Reading, Words: like.Words})
		switch {
		case err != nil && strings.Contains(err.Error(), c.want) && len(c.want) > len("Low"):
		case err != nil:
			t.Errorf("%s after %q: %v", c.cell, c.training, err)
		case read.Kind == Text && read.Words[0] != c.want, read.Kind != Text && fmt.Sprint(table.Values(1)[0]) != c.want:
			t.Errorf("%s after %q: got %v %v, want %s", c.cell, c.training, table.Values(1), read.Words, c.want)
		}
	}
}

func TestStreamReturnsTheCallersError(t *testing.T) {
	full := errors.New("the disk is full")
	in := Input{Path: "-", Stdin: strings.NewReader(strings.Repeat("1,2\n", chunkBytes))}
	if _, err := Stream(t.Context(), in, func(*Table) error { return full }); err == nil || err.Error() != full.Error() {
		t.Errorf("got %v", err)
	}
}
