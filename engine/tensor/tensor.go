// Package tensor says where each of a model's parameters lies in θ.
//
// Users know the parameters in the order of --init: layer by layer, first the
// weights (outputs × inputs, row by row) and then the biases. In memory θ is
// padded and ordered to suit the kernels.
package tensor

import "descent/engine/kernel"

// A Tensor is one layer's weights, or its biases, which are a single column.
type Tensor struct {
	Name                    string
	Rows, Columns           int
	Offset                  int
	RowStride, ColumnStride int
}

// At is the index in θ of one element.
func (t Tensor) At(row, column int) int {
	return t.Offset + row*t.RowStride + column*t.ColumnStride
}

// A Layout is a model's tensors, in the order of --init.
type Layout []Tensor

// Flat is the layout of n parameters that have no shape.
func Flat(n int) Layout {
	return Layout{{Name: "theta", Rows: n, Columns: 1, RowStride: 1, ColumnStride: 1}}
}

// Count is the number of parameters.
func (l Layout) Count() (n int) {
	for _, t := range l {
		n += t.Rows * t.Columns
	}
	return n
}

// Compact is the same tensors in the order of --init, with no padding.
func (l Layout) Compact() (compact Layout) {
	offset := 0
	for _, t := range l {
		t.Offset, t.RowStride, t.ColumnStride = offset, t.Columns, 1
		compact = append(compact, t)
		offset += t.Rows * t.Columns
	}
	return compact
}

// each calls do with every parameter's number in the order of --init, and its index in θ.
func (l Layout) each(do func(number, index int)) {
	number := 0
	for _, t := range l {
		for row := range t.Rows {
			for column := range t.Columns {
				do(number, t.At(row, column))
				number++
			}
		}
	}
}

// A Span is the indexes from From up to, but not including, To.
type Span struct{ From, To int }

// Padding returns the parts of a θ of the given size that hold no parameter.
func (l Layout) Padding(size int) (spans []Span) {
	used := make([]bool, size)
	l.each(func(_, index int) { used[index] = true })
	for index := range used {
		switch {
		case used[index]:
		case index > 0 && !used[index-1]:
			spans[len(spans)-1].To++
		default:
			spans = append(spans, Span{index, index + 1})
		}
	}
	return spans
}

// Values returns the parameters in a vector shaped like θ, in the order of --init.
func Values[T kernel.Float](l Layout, vector []T) []float64 {
	values := make([]float64, l.Count())
	Gather(l, values, vector)
	return values
}

// Gather is Values into a slice that is already there.
func Gather[T kernel.Float](l Layout, values []float64, vector []T) {
	l.each(func(number, index int) { values[number] = float64(vector[index]) })
}

// Scatter is the reverse of Gather. It leaves the padding alone.
func Scatter[T kernel.Float](l Layout, vector []T, values []float64) {
	l.each(func(number, index int) { vector[index] = T(values[number]) })
}
