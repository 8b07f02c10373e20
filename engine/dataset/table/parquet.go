package table

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"
)

// readParquet decodes a batch of rows at a time, a column to a core, while
// earlier batches are turned into rows.
func (t *Table) readParquet(ctx context.Context, c content) (err error) {
	defer recoverDamage(&err, "Parquet file")
	packed, err := c.whole()
	if err != nil {
		return err
	}
	file, err := openParquet(packed)
	if err != nil {
		return errors.New("the Parquet file is damaged or cut off")
	}
	leaves := t.chooseLeaves(file)
	if t.Width == 0 {
		return errors.New("every column is nested")
	}
	if err := t.checkParquetSize(file); err != nil {
		return err
	}
	p := newPipeline(t.add)
	batches := make([]*parquetBatch, len(p.slots))
	const batchCells, fewestRows = 1 << 17, 64
	batchRows := int64(max(batchCells/t.Width, fewestRows))
	for _, group := range file.Metadata().RowGroups {
		var inUse atomic.Int64
		columns := make([]parquetColumn, t.Width)
		for j, leaf := range leaves {
			pages := newPageSource(packed, &group.Columns[leaf.Index()].MetaData, group.NumRows, leaf.Optional(), &inUse)
			columns[j] = leaf.open(pages)
		}
		for left := group.NumRows; left > 0; left -= batchRows {
			slot, err := p.nextSlot()
			if err != nil {
				return err
			}
			if batches[slot] == nil {
				batches[slot] = &parquetBatch{builder: t.newBuilder(), columns: make([]parquetCells, t.Width)}
			}
			if err := t.fillBatch(ctx, batches[slot], columns, int(min(left, batchRows))); err != nil {
				return err
			}
			p.start(batches[slot].toBlock)
		}
	}
	return p.finish()
}

// checkParquetSize holds the rows that a file claims against the limits.
func (t *Table) checkParquetSize(file *parquet.File) error {
	rows := 0
	for _, group := range file.Metadata().RowGroups {
		rows += int(min(max(group.NumRows, 0), maxRows+1))
	}
	if err := checkShape(rows, t.Width); err != nil || t.isStreamed() {
		return err
	}
	const leastCellBytes = 1 + 4 // as read, and when prepared
	return CheckMemory("the table", leastCellBytes*int64(rows)*int64(t.Width))
}

// chooseLeaves names the table's columns and returns them. pandas stores its
// index last, and it comes first here, as it does in CSV.
func (t *Table) chooseLeaves(file *parquet.File) []parquetLeaf {
	var pandas struct {
		Index []any `json:"index_columns"` // names, or descriptions of an index that isn't stored
	}
	if description, ok := file.Lookup("pandas"); ok {
		_ = json.Unmarshal([]byte(description), &pandas) // without it, the order stays
	}
	var index, others []parquetLeaf
	var nested []string
	for _, column := range file.Root().Columns() {
		switch {
		case !column.Leaf(), column.Repeated():
			nested = append(nested, column.Name())
		case slices.Contains(pandas.Index, any(column.Name())):
			index = append(index, newParquetLeaf(file, column))
		default:
			others = append(others, newParquetLeaf(file, column))
		}
	}
	t.noteNested(nested)
	leaves := slices.Concat(index, others)
	t.Width, t.mark, t.declared = len(leaves), '.', map[int]Kind{}
	for j, leaf := range leaves {
		name := norm.NFC.String(strings.TrimSpace(leaf.Name()))
		if strings.HasPrefix(name, "__index_level_") || name == "__null_dask_index__" {
			name = ""
		}
		t.Names = append(t.Names, name)
		if holdsDates(leaf.Type()) {
			t.declared[j] = Date
		}
	}
	return leaves
}

// columnError doesn't wrap damage: an early end here is no sign that the file was cut off.
func (t *Table) columnError(j int, err error) error {
	if _, isSound := errors.AsType[refusedPageError](err); isSound {
		return fmt.Errorf("%.40s: %w", t.Name(j), err)
	}
	return fmt.Errorf("the Parquet file is damaged in %.40s (%.100s)", t.Name(j), err.Error())
}

// parquetBatch is some rows, column by column.
type parquetBatch struct {
	builder
	rows    int
	columns []parquetCells
}

func (t *Table) fillBatch(ctx context.Context, b *parquetBatch, columns []parquetColumn, rows int) error {
	b.rows = rows
	parts := min(runtime.GOMAXPROCS(0), len(columns))
	var running errgroup.Group
	for part := range parts {
		running.Go(func() (err error) {
			defer recoverDamage(&err, "Parquet file")
			for j := part; j < len(columns) && ctx.Err() == nil; j += parts {
				if err := columns[j].read(&b.columns[j], rows); err != nil {
					return t.columnError(j, err)
				}
			}
			return ctx.Err()
		})
	}
	return running.Wait()
}

// toBlock turns the columns into rows. Text is read as the cells of a CSV file are.
func (b *parquetBatch) toBlock() (*block, error) {
	b.values = slices.Grow(b.values, b.rows*b.width)[:b.rows*b.width]
	for j, column := range b.columns {
		for row, text := range column.texts {
			b.setCell(row*b.width+j, bytes.TrimSpace(text))
		}
		for row, v := range column.numbers {
			b.values[row*b.width+j] = v
			if isInf(v) { // an error only if the column is used
				b.setCell(row*b.width+j, strconv.AppendFloat(nil, v, 'g', -1, 64))
			}
		}
	}
	return b.finish(), nil
}
