package trained

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"descent/engine/dataset"
	"descent/engine/dataset/table"
	"descent/engine/kernel"
	"descent/engine/problem"
)

// mostDenseCells is the size up to which sparse rows are written with their zeros, which is easier to use.
const mostDenseCells = 1 << 26

// arrays is the content of data.npz.
type arrays struct {
	list            []array
	sparse, shifted bool
}

// An array is made a row at a time as it is written, so the data is never in memory twice.
type array struct {
	name, kind, shape string // as NumPy spells them
	rows              int
	row               func(i int) any // a slice of numbers
}

type element interface{ kernel.Float | int32 | int64 }

func kindOf[E element]() string {
	name := fmt.Sprintf("%T", E(0)) // NumPy's letter is that which starts Go's name
	return fmt.Sprintf("<%c%d", name[0], binary.Size(E(0)))
}

func vector[E element](name string, values []E) array {
	return array{name: name, kind: kindOf[E](), shape: fmt.Sprintf("(%d,)", len(values)), rows: 1, row: func(int) any { return values }}
}

func arraysOf(p *problem.Problem) arrays {
	a := arrays{list: []array{vector("start", p.Origin)}}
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
		a.list = append(a.list, vector("shift", d.Train.Shift[:features]))
	}
	add := func(part string, set *dataset.Set[T]) {
		if a.sparse {
			a.list = append(a.list, coordinatesOf("x_"+part, set)...)
		} else {
			a.list = append(a.list, matrixOf("x_"+part, set, features))
		}
		if d.Task == dataset.Classification {
			a.list = append(a.list, vector("y_"+part, classesOf(set.Y)))
		} else {
			a.list = append(a.list, vector("y_"+part, set.Y))
		}
	}
	add("train", &d.Train)
	if len(d.Test.Y) > 0 {
		add("test", &d.Test)
	}
}

func classesOf[T kernel.Float](y []T) []int64 {
	classes := make([]int64, len(y))
	for i, class := range y {
		classes[i] = int64(class)
	}
	return classes
}

// matrixOf is a set's rows, without their constant 1.
func matrixOf[T kernel.Float](name string, set *dataset.Set[T], features int) array {
	filled := make([]T, features+1)
	row := func(i int) any {
		if !set.IsSparse() {
			return set.Dense.Row(i)[:features]
		}
		clear(filled)
		copy(filled, set.Shift)
		columns, values := set.Sparse.Row(i)
		for k, column := range columns {
			filled[column] += values[k]
		}
		return filled[:features]
	}
	return array{name: name, kind: kindOf[T](), shape: fmt.Sprintf("(%d, %d)", len(set.Y), features), rows: len(set.Y), row: row}
}

// coordinatesOf lists the values that a sparse set stores, without each row's last, the constant 1.
func coordinatesOf[T kernel.Float](name string, set *dataset.Set[T]) []array {
	var rows, columns []int32
	var values []T
	for i := range set.Y {
		at, stored := set.Sparse.Row(i)
		for k := range len(at) - 1 {
			rows, columns, values = append(rows, int32(i)), append(columns, at[k]), append(values, stored[k])
		}
	}
	return []array{vector(name+"_rows", rows), vector(name+"_columns", columns), vector(name+"_values", values)}
}

// write packs the arrays as numpy.savez does.
func (a arrays) write(ctx context.Context, out io.Writer) error {
	buffered := bufio.NewWriterSize(out, 1<<20)
	archive := zip.NewWriter(buffered)
	for _, array := range a.list {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: array.name + ".npy", Method: zip.Store})
		if err == nil {
			_, err = io.WriteString(file, table.NumPyHeader(array.kind, array.shape))
		}
		for i := 0; i < array.rows && err == nil; i++ {
			err = errors.Join(ctx.Err(), binary.Write(file, binary.LittleEndian, array.row(i)))
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), buffered.Flush())
}
