package dataset

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// testdata/formats/write.py wrote the files.
func TestEveryFormatGivesTheSameRows(t *testing.T) {
	want := mustLoadSample(t, "formats/table.csv", Options{})
	paths, _ := filepath.Glob("testdata/formats/table*")
	if len(paths) != 11 || len(want.Features) != 9 {
		t.Fatalf("%d files; features %s", len(paths), featureNames(want.Info))
	}
	for _, path := range paths {
		got := mustLoadSample(t, filepath.Join("formats", filepath.Base(path)), Options{})
		if !haveSameRows(got, want) {
			t.Errorf("%s differs from the CSV: features %s, notes %q", path, featureNames(got.Info), got.Notes)
		}
	}
}

// BenchmarkParquetAgainstCSV reads the same tables from both formats. Parquet is
// as pandas writes it by default: nullable columns, dictionaries and Snappy.
func BenchmarkParquetAgainstCSV(b *testing.B) {
	decimal := func(r *rand.Rand, _ int) any { return math.Round(1e4*r.NormFloat64()) / 1e4 }
	for _, shape := range []struct {
		name        string
		rows, width int
		cell        func(r *rand.Rand, column int) any
	}{
		{"pixels", 10_000, 785, func(r *rand.Rand, _ int) any { return int64(max(0, r.IntN(1280)-1024)) }},
		{"decimals", 200_000, 30, decimal},
		{"mixed", 300_000, 12, func(r *rand.Rand, column int) any {
			if column%3 == 0 {
				return fmt.Sprint("kind ", r.IntN(20))
			}
			return decimal(r, column)
		}},
	} {
		csv, packed := writeBoth(b, shape.rows, shape.width, shape.cell)
		for _, file := range []struct{ format, path string }{{"csv", csv}, {"parquet", packed}} {
			b.Run(shape.name+"/"+file.format, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Read(b.Context(), Options{Path: file.path}, nil, nil); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func writeBoth(b *testing.B, rows, width int, cell func(*rand.Rand, int) any) (csvPath, parquetPath string) {
	random, schema, names := rand.New(rand.NewPCG(5, 6)), parquet.Group{}, make([]string, width)
	for j := range names {
		names[j] = fmt.Sprintf("c%03d", j)
		node := parquet.String()
		switch cell(random, j).(type) {
		case int64:
			node = parquet.Int(64)
		case float64:
			node = parquet.Leaf(parquet.DoubleType)
		}
		schema[names[j]] = parquet.Optional(parquet.Encoded(node, &parquet.RLEDictionary))
	}
	var packed bytes.Buffer
	w := parquet.NewWriter(&packed, parquet.NewSchema("table", schema), parquet.Compression(&parquet.Snappy))
	cells, row := make([]string, width), make(parquet.Row, width)
	text := csvOf(strings.Join(names, ","), rows, func(int) string {
		for j := range row {
			value := cell(random, j)
			cells[j], row[j] = fmt.Sprint(value), parquet.ValueOf(value).Level(0, 1, j)
			if number, ok := value.(float64); ok {
				cells[j] = strconv.FormatFloat(number, 'f', -1, 64)
			}
		}
		if _, err := w.WriteRows([]parquet.Row{row}); err != nil {
			b.Fatal(err)
		}
		return strings.Join(cells, ",")
	})
	if err := w.Close(); err != nil {
		b.Fatal(err)
	}
	return tempFile(b, text), tempFile(b, packed.String())
}
