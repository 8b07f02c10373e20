package trained

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"codeberg.org/sbinet/npyio/npz"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/problem"
)

// mostDenseCells is the size up to which sparse rows are written with their zeros, which is easier to use.
const mostDenseCells = 1 << 26

// arrays is the content of data.npz.
type arrays struct {
	byName          map[string]any
	sparse, shifted bool
}

func arraysOf(p *problem.Problem) arrays {
	a := arrays{byName: map[string]any{"start": p.Origin}}
	switch b := p.Backend.(type) {
	case *problem.Typed[float32]:
		addData(&a, b.Data)
	case *problem.Typed[float64]:
		addData(&a, b.Data)
	}
	return a
}

func addData[T kernel.Float](a *arrays, d *dataset.Data[T]) {
	features := len(d.Features)
	a.sparse = d.Train.IsSparse() && (len(d.Train.Y)+len(d.Test.Y))*features > mostDenseCells
	a.shifted = a.sparse && d.Train.Shift != nil
	if a.shifted {
		a.byName["shift"] = d.Train.Shift[:features]
	}
	for part, set := range map[string]*dataset.Set[T]{"train": &d.Train, "test": &d.Test} {
		if len(set.Y) == 0 {
			continue
		}
		a.byName["y_"+part] = set.Y
		if d.Task == dataset.Classification {
			a.byName["y_"+part] = classesOf(set.Y)
		}
		if x := "x_" + part; a.sparse {
			a.byName[x+"_rows"], a.byName[x+"_columns"], a.byName[x+"_values"] = coordinatesOf(set)
		} else {
			a.byName[x] = rowsOf(set, features)
		}
	}
}

func classesOf[T kernel.Float](y []T) []int64 {
	classes := make([]int64, len(y))
	for i, class := range y {
		classes[i] = int64(class)
	}
	return classes
}

// rowsOf returns a set's rows, without their constant 1.
func rowsOf[T kernel.Float](set *dataset.Set[T], features int) [][]T {
	rows := make([][]T, len(set.Y))
	for i := range rows {
		if !set.IsSparse() {
			rows[i] = set.Dense.Row(i)[:features]
			continue
		}
		row := make([]T, features+1)
		copy(row, set.Shift)
		columns, values := set.Sparse.Row(i)
		for k, column := range columns {
			row[column] += values[k]
		}
		rows[i] = row[:features]
	}
	return rows
}

// coordinatesOf lists the values that a sparse set stores, without each row's last, the constant 1.
func coordinatesOf[T kernel.Float](set *dataset.Set[T]) (rows, columns []int32, values []T) {
	for i := range set.Y {
		at, stored := set.Sparse.Row(i)
		for k := range len(at) - 1 {
			rows, columns, values = append(rows, int32(i)), append(columns, at[k]), append(values, stored[k])
		}
	}
	return rows, columns, values
}

func (a arrays) pack(ctx context.Context) ([]byte, error) {
	var packed bytes.Buffer
	archive := npz.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(a.byName)) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err := archive.Write(name+".npy", a.byName[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", DataFile, err)
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
