package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"descent/engine/memory"
)

// load reads and resolves a file, and spells it as "names | row | row…".
func load(t testing.TB, content string) (string, error) {
	table, err := Read(t.Context(), Input{Path: "-", Stdin: iotest.HalfReader(strings.NewReader(content))})
	if err != nil {
		return "", err
	}
	return spell(table)
}

func mustRead(t *testing.T, content string) *Table {
	t.Helper()
	table, err := Read(t.Context(), Input{Path: "-", Stdin: strings.NewReader(content)})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func spell(t *Table) (string, error) {
	columns := make([]*Column, t.Width)
	for j := range columns {
		var err error
		if columns[j], err = t.Resolve(j, nil); err != nil {
			return "", err
		}
	}
	lines, cursor := []string{strings.Join(t.Names, ",")}, t.Cursor()
	for row := range t.Rows {
		var cells []string
		at, values := cursor.Row(row)
		for k, v := range values {
			cell := fmt.Sprint(v)
			if c := columns[at[k]]; c.Kind == Text && !math.IsNaN(v) {
				cell = "<" + c.Words[int(v)] + ">"
			}
			if t.Format == LIBSVM {
				cell = fmt.Sprint(at[k], ":", cell)
			}
			cells = append(cells, cell)
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	if t.Labels == nil {
		return strings.Join(lines, " | "), nil
	}
	labels, err := spell(t.Labels)
	return strings.Join(lines, " | ") + " => " + labels, err
}

func expect(t *testing.T, name, content, want string) {
	t.Helper()
	if got, err := load(t, content); err != nil || got != want {
		t.Errorf("%s:\n got %.300s, %v\nwant %.300s", name, got, err, want)
	}
}

func expectError(t *testing.T, content, want string) {
	t.Helper()
	if got, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80q:\n got %.200s, %v\nwant an error with %q", content, got, err, want)
	}
}

func gzipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return out.String()
}

// zipped takes names and contents in turn.
func zipped(files ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		w, _ := archive.Create(file[0])
		_, _ = w.Write([]byte(file[1]))
	}
	_ = archive.Close()
	return out.String()
}

func inUTF16(content string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(content)) {
		out = little.AppendUint16(out, unit)
	}
	return string(out)
}

const clean = "a,b,c\n1.5,-2,x\n1234.5,0.25,y\n3,4,x\n"

var savedForms = map[string]string{
	"clean":                clean,
	"gzip":                 gzipped(clean),
	"byte-order mark":      "\ufeff" + clean,
	"UTF-16":               inUTF16(strings.NewReplacer(",", "\t", "\n", "\r\n").Replace(clean)),
	"CR":                   strings.ReplaceAll(clean, "\n", "\r"),
	"no last line end":     strings.TrimSpace(clean),
	"bars":                 strings.ReplaceAll(clean, ",", "|"),
	"spaces after":         strings.ReplaceAll(clean, ",", ", "),
	"separator at ends":    strings.ReplaceAll(clean, "\n", ",\n"),
	"one stray":            "a,b,c\n1.5,-2,x,\n1234.5,0.25,y\n3,4,x\n",
	"aligned":              "     a     b c\n   1.5    -2 x\n1234.5  0.25\t\"y\"\n     3     4 x \n",
	"doubled tab":          "a\tb\tc\n1.5\t\t-2\tx\n1234.5\t0.25\ty\n3\t4\tx\n",
	"tabs to align":        "a\tb\tc\n1.5\t\t-2\tx\n1234.5\t\t0.25\ty\n3\t\t4\tx\n",
	"decimal commas":       "a;b;c\n1,5;-2;x\n1.234,5;0,25;y\n3;4;x\n",
	"quoted commas":        "a,b,c\n\"1,5\",-2,x\n\"1234,5\",\"0,25\",y\n3,4,x\n",
	"written numbers":      "a,b,c\n$1.50,(2),x\n\"$1,234.50\",2.5e-1,y\n3,+4.,x\n",
	"units":                "a,b,c\n1.5 kg,−2,x\n1234.5 kg,.25,y\n3 kg,４,x\n",
	"all quoted":           "\"a\",\"b\",\"c\"\n\"1.5\" ,\"-2\",\"x\"\n\"1234.5\", \"0.25\",\"y\"\n\"3\",\"4\",\"x\"\n",
	"title":                "Sales, by week\n\n" + clean,
	"title of equal width": "My little table\n\n" + strings.ReplaceAll(clean, ",", " "),
	"padded title":         "Sales,,\n,,\n" + clean,
	"comments":             "# made \"today\n" + clean + "# the end\n",
	"commented header":     "# " + clean,
	"separator hint":       "sep=,\n" + clean,
	"groups and units":     "Sizes,,Kind\na,b,c\nkg,cm,\n" + clean[6:],
	"empty rows":           "a,b,c\n\n1.5,-2,x\n  \n1234.5,0.25,y\n3,4,x\n,,\n,,\n",
	"totals at the foot":   clean + "Total,2.25,\n",
	"header again":         "a,b,c\n1.5,-2,x\n\ufeffa,b,c\n1234.5,0.25,y\n3,4,x\n",
	"row commented out":    clean + "# 7,8,y\n",
	"accounting":           "a,b,c\n $ 1.50 , $(2.00),x\n\" $   1,234.50 \", $0.25 ,y\n $3.00 , $4.00 ,x\n",
	"Weka's CSV":           "'a',b,c\n1.5,-2,'x'\n1234.5,0.25,y\n3,4,x\n",
	"ARFF":                 "% c\n@RELATION r\n@attribute 'a' real\n@attribute b numeric\n@attribute c{x,y}\n@DATA\n1.5, -2, 'x' % c\n1234.5,.25,y\n3,4,x",
	"JSON lines":           `{"a":1.5,"b":-2,"c":"x"}` + "\n\n" + `{"c":"y","b":"0.25","a":1234.5,"d":[1]}` + "\n" + `{"a":3,"b":4e0,"c":"\u0078"}`,
	"zip of one file":      zipped("data/t.csv", clean, "__MACOSX/data/._t.csv", "\x00\x05"),
}

func TestSavedFormsReadAlike(t *testing.T) {
	for name, content := range savedForms {
		expect(t, name, content, "a,b,c | 1.5,-2,<x> | 1234.5,0.25,<y> | 3,4,<x>")
	}
}

var readings = []struct{ name, content, want string }{
	{"no header", "1,2,3\n4,5,6\n", " | 1,2,3 | 4,5,6"},
	{"no header, decimal commas", "1,5;2,5\n3,5;4\n", " | 1.5,2.5 | 3.5,4"},
	{"missing", "a,b\n,NA\n?,NaN\n-,2\n1,3\n", "a,b | NaN,NaN | NaN,NaN | NaN,2 | 1,3"},
	{"text header", "a,b\nx,p\nx,q\ny,p\n", "a,b | <x>,<p> | <x>,<q> | <y>,<p>"},
	{"text, no header", "x,p\nx,q\ny,p\n", " | <x>,<p> | <x>,<q> | <y>,<p>"},
	{"pandas header", ",0,1\n0,5,7\n1,3,9\n", ",0,1 | 0,5,7 | 1,3,9"},
	{"numbers as names", "900,950,class\n1,2,a\n3,5,b\n", "900,950,class | 1,2,<a> | 3,5,<b>"},
	{"R row names", "\"a\" \"b\"\n\"1\" 5 7\n\"2\" 3 9\n", ",a,b | 1,5,7 | 2,3,9"},
	{"quotes", "a,b\n\"x,\n\"\"y\",1\n5'10\",2\n", "a,b | <x,\n\"y>,1 | <5'10\">,2"},
	{"numbers among categories", "a,b\n1,1\n3+,2\n3+,3\n3+,4\n2,5\n", "a,b | <1>,1 | <3+>,2 | <3+>,3 | <3+>,4 | <2>,5"},
	{"dates", "a,b\n1970-01-03,1\n1970-01-02T18:00:00+06:00,2\n", "a,b | 2,1 | 1.5,2"},
	{"month names", "a,b\n\"Jan 2, 1970\",1\n3 January 1970,2\n4-Jan-70,3\n", "a,b | 1,1 | 2,2 | 3,3"},
	{"day first", "a,b\n01/02/1970,1\n13/01/1970,2\n", "a,b | 31,1 | 12,2"},
	{"month first", "a,b\n01/02/1970,1\n01/13/1970,2\n", "a,b | 1,1 | 12,2"},
	{"Latin-1", "a,b\n\xe9,1\n\xe8,2\n", "a,b | <\xe9>,1 | <\xe8>,2"},
	{"R row names by text", "\"\",\"x\"\n\"1\",\"p\"\n\"2\",\"q\"\n", ",x | 1,<p> | 2,<q>"},
	{"pandas Series", ",0\n0,1\n1,0\n2,1\n", ",0 | 0,1 | 1,0 | 2,1"},
	{"0,1 as a row", "0,1\n1,2.5\n2,4\n3,5\n4,7\n5,9\n", " | 0,1 | 1,2.5 | 2,4 | 3,5 | 4,7 | 5,9"},
	{"R's quotes", "\"a\" \"b\"\n\"12\\\"\" 1\n\"a \\\"b\\\" c\" 2\n", `a,b | <12">,1 | <a "b" c>,2`},
	{"a last backslash", "a,b\n\"C:\\\",1\n\"D:\\\",2\n", `a,b | <C:\>,1 | <D:\>,2`},
	{"Weka's quotes", "a,b\n'p, q',1\n'it\\'s',2\n", "a,b | <p, q>,1 | <it's>,2"},
	{"dashes", "a,b,c\n -   , $-   ,\"1,200.5\"\n-,$2, - \n3,$4,5\n", "a,b,c | 0,0,1200.5 | NaN,2,0 | 3,4,5"},
	{"dashes between bars", "a | b | c\n1 | - | 2\n3 | 4 | 5\n", "a,b,c | 1,NaN,2 | 3,4,5"},
	{"a column named #", "#,a\n1,5\n2,6\n", "#,a | 1,5 | 2,6"},
	{"an error first", "#N/A,1\n2,3\n4,5\n", " | NaN,1 | 2,3 | 4,5"},
	{"letter case", "a,b\nYes,m\nyes,M\nyes.,m\nyes,M\n", "a,b | <yes>,<m> | <yes>,<M> | <yes>,<m> | <yes>,<M>"},
	{"ARFF categories", "@relation r\n@attribute a {1,2}\n@attribute b {NA,EU}\n@data\n2,NA\n?,EU\n", "a,b | <2>,<NA> | NaN,<EU>"},
	{"JSON keys left out", `{"a":1,"y":true}` + "\n" + `{"a":NaN,"b":2,"y":null}`, "a,b,y | 1,NaN,<True> | NaN,2,NaN"},
	{"LIBSVM", "-1\n+1 qid:3 7:1e-3 2:.5 # why\n", " |  | 2:0.5,7:0.001 => label | -1 | 1"},
}

func TestReadings(t *testing.T) {
	for _, r := range readings {
		expect(t, r.name, r.content, r.want)
	}
}

var faults = map[string]string{
	"":                                             "no rows",
	"a,b\n":                                        "no rows",
	"a,b\n1,2\n3,4\n5,oops\n":                      `line 4, column 2 (b): "oops" is not a number`,
	"a,b\noops,x\n3,x\n5,y\n":                      `line 2, column 1 (a): "oops" is not a number`,
	"a,b\n\"x\ny\",2\nz,inf\nz,1\n":                `line 4, column 2 (b): "inf" is not a finite`,
	"a,b,c\n1,2,3\n4,5,6\n7,8":                     "line 4: only 2 of the 3 cells",
	"a,b\n1,2\n3,4,5\n6,7\n":                       "line 3: 3 cells where the table has 2",
	"a,b,c,d\n1,2,3\n4,5,6\n":                      "line 1: the header has 4 names",
	"a,b\n1,2\n3,\"4\n5,6\n":                       "line 3: a quote is never closed",
	"a,b\n\"1,234\",1\n\"2,500\",2\n":              `"1,234" could have a decimal mark or a thousands mark`,
	"a;b\n852;1\n1.200;2\n2.104;3\n3.000;1":        "could have a decimal mark or a thousands mark",
	"a;b\n1.5;1\n2,5;2\n3.5;2\n":                   `"2,5" has another decimal mark`,
	"a,b\n01/02/2024,1\n03/04/2024,2\n":            "day first or month first",
	"a,b\n2024-01-01,1\n2024-01-02,1\nsoon,2\n":    `"soon" is not a date`,
	"1 1:1 2:2\n0 1:1 2:":                          `line 2: "2:" is not index:number`,
	"{\"a\":1}\n{\"a\":":                           "line 2 is not a whole JSON object",
	`[{"a":1},{"a":2}]`:                            "lines=True",
	`{"a":{"0":1,"1":2}}`:                          "every value is nested",
	`{"a":1,"a":2}`:                                `the key "a" appears twice`,
	"@relation r\n@attribute a real\n@data\n{0 1}": "line 4: sparse ARFF",
	zipped("a.csv", clean, "b.csv", clean):         "a zip archive of 2 files (a.csv, b.csv)",
	gzipped(gzipped(gzipped(gzipped(clean)))):      "too many archives within archives",
	"1 1:1 1:2\n":                                  "index 1 appears twice",
	"1 99999999999999999999999:1\n":                "too many columns",
	gzipped(clean)[:30]:                            "cut off",
	"\x89PNG\x00\x00\x00\x00":                      "not delimited text",
}

func TestFaultsAreNamed(t *testing.T) {
	for content, want := range faults {
		expectError(t, content, want)
	}
}

func TestLongLineIsNamed(t *testing.T) {
	long := io.LimitReader(endless{}, maxLineBytes+1)
	_, err := Read(t.Context(), Input{Path: "-", Stdin: io.MultiReader(strings.NewReader("a,b\n"), long, strings.NewReader("\n1,2\n"))})
	if want := "line 2: longer than the limit of 64 MiB"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// endless reads as one line of digits.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{'1'}, len(p))), nil }

func TestEveryOddLineIsCounted(t *testing.T) {
	const content = "Sales\n# by hand\nname,n\np,1\n,\nname,n\n# 2,2\n\"q\nr\",3\n# one\np,4\n\np,5\n"
	want := []string{
		"Skipped 2 comment lines, the first on line 2.",
		"Skipped line 1, above the data.",
		"Skipped the empty row on line 5.",
		"Skipped a copy of the header on line 6.",
		"Read line 7 as a row, though it starts with #.",
		"The row on line 8 has a line break in quotes.",
	}
	if table := mustRead(t, content); table.Rows != 5 || !slices.Equal(table.Notes, want) {
		t.Errorf("%d rows, notes:\n%s", table.Rows, strings.Join(table.Notes, "\n"))
	}
}

func TestNAReplacesTheUsualWords(t *testing.T) {
	for _, c := range []struct{ na, content, want string }{
		{"none", "a,b\nNA,\nEU,1\n", "a,b | <NA>,NaN | <EU>,1"},
		{"-9 x", "a,b\n-9.0,x\n2,NA\n3,NA\n", "a,b | NaN,NaN | 2,<NA> | 3,<NA>"},
		{"-99.9", npyFile("<f4", "False", "2,", []float32{-99.9, 2}), " | NaN | 2"},
		{"-9", "1 1:-9 2:3\n-9 1:2\n", " | 1:NaN,2:3 | 1:2 => label | 1 | NaN"},
	} {
		table, err := Read(t.Context(), Input{Path: "-", Stdin: strings.NewReader(c.content), NA: strings.Fields(c.na)})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := spell(table); got != c.want {
			t.Errorf("--na %s: got %s, %v; want %s", c.na, got, err, c.want)
		}
	}
}

func TestSentinels(t *testing.T) {
	for cells, want := range map[string]string{
		"1 2 3 4 5 99 99":                      "give --na 99, and if not --na none",
		"10 200 900 40 50 NA -999":             "give --na -999,NA, and if not --na NA",
		"-5 0.5 12 7 3 -99.9 -99.9":            "--na -99.9",
		"0 0 0 0 0 0 0 0 594 7688 99999 99999": "", // top-coded
		"1990 2005 2011 1998 2020 -1 -1":       "--na -1,",
		"280 285 290 275 281 1e20 1e20":        "may be a code",
		"0 0 0 0 0 0 0 -3 -5 -80 -80":          "",
		"1 2 3 4 5 99 99 200":                  "",
		"$1 $2 $3 $4 $5 $999 $999":             "--na 999",
		"18 35 52 64 80 99 99":                 "",
		"-1 -1 0.20 0.21 0.22 0.23 0.24":       "",
		"-200 -200 -150 -20 30 90 170":         "",
		"0 999 0 999 0 0 0":                    "",
		"1 2 3 4 5 1000 1000":                  "",
	} {
		table := mustRead(t, "x\n"+strings.ReplaceAll(cells, " ", "\n"))
		_, err := table.Resolve(0, nil)
		err = cmp.Or(err, table.CheckSentinels([]int{0}))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", cells, err, want)
		}
	}
}

func TestImpliedColumnsCountTowardMemory(t *testing.T) {
	defer func(was func() memory.Limit) { memoryLimit = was }(memoryLimit)
	memoryLimit = func() memory.Limit { return memory.Limit{Bytes: 256 << 20, Source: "this machine has"} }
	expect(t, "a narrow file", "1 1:1 9:2\n", " | 1:1,9:2 => label | 1")
	expectError(t, "1 1:1 1999999:2\n", "this machine has 256 MiB")
}

func TestChunksKeepOrderAndLines(t *testing.T) {
	const rows = 150_000
	var content, want strings.Builder
	content.WriteString("a,b\r\n")
	want.WriteString("a,b")
	for i := range rows {
		fmt.Fprintf(&content, "%d.1,\"x\r\ny%d\"\r\n", i, i%3)
		fmt.Fprintf(&want, " | %d.1,<x\ny%d>", i, i%3)
	}
	expect(t, "several chunks", content.String(), want.String())
	expectError(t, content.String()+"oops,x\n", fmt.Sprintf("line %d, column 1", 2*rows+2))
}

func TestNumbersMatchStrconv(t *testing.T) {
	// The first two lie halfway between neighbouring float64s.
	texts := []string{"9007199254740993", "4503599627370497.5", "9999999999999999999", ".0000000000000000001", "1e-320"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		digits := fmt.Sprintf("%020d", random.Uint64())[random.IntN(20):]
		point := random.IntN(len(digits) + 1)
		texts = append(texts, "-"+digits[:point]+"."+digits[point:])
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := plainNumber([]byte(text), '.'); !ok || got != want {
			t.Fatalf("%s read as %v, want %v", text, got, want)
		}
	}
}

func TestDecimalCommasAreNotSeparators(t *testing.T) {
	const rows = "64,5;North;131.061,91\n95,5;South;148.852,06\n145,5;East;229.958,42\n"
	const want = " | 64.5,<North>,131061.91 | 95.5,<South>,148852.06 | 145.5,<East>,229958.42"
	expect(t, "with a header", "size;town;price\n"+rows, "size,town,price"+want)
	expect(t, "with none", rows, want)
	expect(t, "square metres", "area,y\n64 m2,1\n95 m2,2\n7 m2,3\n", "area,y | 64,1 | 95,2 | 7,3")
}
