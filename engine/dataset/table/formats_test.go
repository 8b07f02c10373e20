package table

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func fileContent(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// PyArrow wrote the file, with a column of each type.
func TestParquetTypes(t *testing.T) {
	content := fileContent(t, "types.parquet")
	expect(t, "types", content, "dec,u,U,h,d,t,n,cat,f,bn,sn,tz"+
		" | -1.25,4.294967295e+09,1.8446744073709552e+19,1.5,-365,-719527.75,NaN,<p>,<0x61626364>,<True>,NaN,0"+
		" | NaN,1,1,2,NaN,-719527.4791666666,NaN,<q>,<0x61626364>,NaN,NaN,-1.1574073746736904e-14"+
		" | 123456.78,NaN,2,3,18262,NaN,NaN,NaN,<0x61626364>,<False>,NaN,11574.074074074075")
	if notes := mustRead(t, content).Notes; !slices.Equal(notes, []string{"Left out, as their cells are nested: l, s."}) {
		t.Errorf("notes %q", notes)
	}
	expectError(t, content[:len(content)-9], "damaged or cut off")
}

// PyArrow wrote the files, one for each version of pages. Each column has its own codec and encoding.
func TestParquetEncodings(t *testing.T) {
	var want strings.Builder
	want.WriteString("dict,delta,split,prefix,lengths,flag")
	for i := range 200 {
		if i%7 == 3 {
			want.WriteString(" | NaN,NaN,NaN,NaN,NaN,NaN")
			continue
		}
		fmt.Fprintf(&want, " | %d,%d,%d.5,<word%d>,<w%d>,<%s>", i%5, i*i, i, i, i, spellBool(i%3 == 0))
	}
	for _, name := range []string{"pages1.parquet", "pages2.parquet"} {
		expect(t, name, fileContent(t, name), want.String())
	}
}

// openpyxl wrote the file: a cover sheet, then one with a title, formats that round, an error and totals.
func TestWorkbookGivesValuesNotTheirLooks(t *testing.T) {
	content := fileContent(t, "styled.xlsx")
	table := mustRead(t, content)
	got, err := spell(table)
	const want = "m,p,d,t,e,g,s | 1234.5678,0.12345,19754,-719527.625,0,0.123456789012346,<two lines> | "
	if !strings.HasPrefix(got, want) || table.Rows != 6 || table.Sheet != "Data" {
		t.Errorf("%d rows of sheet %s: %s, %v", table.Rows, table.Sheet, got, err)
	}
	cover, err := Read(t.Context(), Input{Path: "-", Stdin: strings.NewReader(content), Sheet: "cover"})
	if err == nil || !strings.Contains(err.Error(), "no rows") {
		t.Errorf("the cover gave %v, %v", cover, err)
	}
}

type parquetRow struct {
	N    int64   `parquet:"n"`
	Half float64 `parquet:"half,optional"`
	Word string  `parquet:"word,dict"`
}

func parquetFile(t *testing.T, rows int) string {
	var out bytes.Buffer
	values := make([]parquetRow, rows)
	for i := range values {
		values[i] = parquetRow{N: int64(i), Half: float64(i%3) / 2, Word: fmt.Sprint("w", i%5)}
	}
	if err := parquet.Write(&out, values, parquet.MaxRowsPerRowGroup(70_000), parquet.PageBufferSize(30_000)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestParquetBatchesCrossPagesAndGroups(t *testing.T) {
	const rows = 100_000
	var want strings.Builder
	want.WriteString("n,half,word")
	for i := range rows {
		fmt.Fprintf(&want, " | %d,%s,<w%d>", i, []string{"NaN", "0.5", "1"}[i%3], i%5)
	}
	expect(t, "several batches", parquetFile(t, rows), want.String())
}

func TestJSONKeysMayChangeLate(t *testing.T) {
	const rows = 60_000
	content := strings.Repeat(`{"a":"p","gone":1,"y":2}`+"\n", rows) + `{"a":"q","late":"r","gone":{},"y":3}`
	expect(t, "several chunks", content, "a,late,y"+strings.Repeat(" | <p>,NaN,2", rows)+" | <q>,<r>,3")
}

func TestJSONIsNeverTakenForCSV(t *testing.T) {
	expect(t, "fenced", "```json\n{\"a\":1,\"b\":2}\n```\n", "a,b | 1,2")
	expectError(t, "// by hand\n{\"a\":1}\n{\"a\":-Infinity}", `line 3, column 1 (a): "-inf" is not a finite`)
	expectError(t, "[1,2]\n[3,4]\n", "line 1 is not a whole JSON object")
}

func TestJSONDatesFromPandas(t *testing.T) {
	expect(t, "whole days", `{"month":694224000000,"y":1}`+"\n"+`{"month":null,"y":2}`, "month,y | 8035,1 | NaN,2")
	expect(t, "named", `{"sold_at":694267200000,"y":1}`, "sold_at,y | 8035.5,1")
	expect(t, "amounts", `{"gdp":694267200000,"time":86400000}`, "gdp,time | 6.942672e+11,8.64e+07")

	later := mustRead(t, `{"month":86400000}`)
	if _, err := later.Resolve(0, &Column{Reading: Reading{Kind: Date}}); err != nil || later.Values(0)[0] != 1 {
		t.Errorf("a column that held dates in training gave %v, %v", later.Values(0), err)
	}
	if _, err := mustRead(t, `{"month":202401}`).Resolve(0, &Column{Reading: Reading{Kind: Date}}); err == nil {
		t.Error("202401 was taken for milliseconds")
	}
}

func TestNoAdviceToDropANeededColumn(t *testing.T) {
	_, err := mustRead(t, "y\n1\n2\n3\n4\n***\n").ResolveNeeded(0, nil)
	if err == nil || !strings.HasSuffix(err.Error(), "or else mend the cell") {
		t.Error(err)
	}
}
