package dataset

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"descent/engine/dataset/table"
	"descent/engine/kernel"
)

// slot says what becomes of one of a table's columns.
type slot struct {
	feature int32
	fill    float64
	ofWord  []int32 // a text column's feature for each of its words
}

// binding is an encoding applied to one file.
type binding struct {
	*file
	*encoding
	slots []slot
}

func (e *encoding) bind(f *file) *binding {
	b := &binding{file: f, encoding: e, slots: slices.Repeat([]slot{{feature: leftOut}}, f.Width)}
	for i, in := range f.inputs {
		if in.index >= f.Width { // a LIBSVM test file may stop short
			continue
		}
		fit := e.inputs[i]
		s := slot{feature: fit.feature, fill: fit.fill}
		if fit.categories != nil {
			s.ofWord = make([]int32, len(in.Words))
			for w, word := range in.Words {
				s.ofWord[w] = leftOut
				if feature, seen := fit.categories[word]; seen {
					s.ofWord[w] = feature
				}
			}
		}
		b.slots[in.index] = s
	}
	return b
}

// raw returns the feature that a cell sets, or leftOut, and its unscaled value.
func (s *slot) raw(cell float64) (feature int32, value float64) {
	switch missing := math.IsNaN(cell); {
	case s.ofWord == nil && !missing:
		return s.feature, cell
	case s.ofWord == nil:
		return s.feature, s.fill
	case missing:
		return s.feature, 1
	}
	return s.ofWord[int(cell)], 1
}

// largest is the largest magnitude that a T holds.
func largest[T kernel.Float]() float64 {
	if kernel.Size[T]() == 4 {
		return math.MaxFloat32
	}
	return math.MaxFloat64
}

func tooLarge(t *table.Table, row int32, column int, value float64) error {
	return t.CellErrorf(int(row), column, "%v is too large for this precision; try --precision 64", value)
}

// writer fills a set with some of a file's rows, a stretch at a time.
type writer[T kernel.Float] struct {
	*binding
	set  *Set[T]
	rows []int32
	done int
	zero []T     // a dense row whose raw values are all 0
	full []int32 // the features that sparse rows store even when their raw value is 0

	entries []sparseEntry[T] // scratch for one row
}

func newWriter[T kernel.Float](b *binding, set *Set[T], rows []int32, sparse bool) *writer[T] {
	n := len(b.features)
	w := &writer[T]{binding: b, set: set, rows: rows, zero: kernel.Alloc[T](kernel.Pad[T](n + 1))}
	for feature, by := range b.scalers {
		w.zero[feature] = T(-by.mean * by.factor)
	}
	w.zero[n] = 1
	set.Y = make([]T, len(rows))
	if !sparse {
		set.Dense = kernel.NewMatrix[T](len(rows), n+1)
		return w
	}
	shift := kernel.Alloc[T](len(w.zero))
	for feature, by := range b.scalers {
		if !b.isMostlyZero(by) {
			w.full = append(w.full, int32(feature))
		} else if shift[feature] = w.zero[feature]; shift[feature] != 0 {
			set.Shift = shift
		}
	}
	room := int(b.storedPerRow()*float64(len(rows))*1.02) + 1
	set.Sparse = kernel.Sparse[T]{Start: make([]int, 1, len(rows)+1), Column: make([]int32, 0, room), Value: make([]T, 0, room)}
	return w
}

func (e *encoding) isMostlyZero(by scaler) bool { return 2*by.nonZero < e.rows || by.factor == 0 }

// storedPerRow is the mean number of values in a sparse training row.
func (e *encoding) storedPerRow() float64 {
	stored := e.rows // the constant 1
	for _, by := range e.scalers {
		if !e.isMostlyZero(by) {
			stored += e.rows
		} else if by.factor != 0 {
			stored += by.nonZero
		}
	}
	return float64(stored) / float64(e.rows)
}

// writeBefore writes the rows not yet done that come before a row of the file.
func (w *writer[T]) writeBefore(ctx context.Context, end int) error {
	from := w.done
	w.done, _ = slices.BinarySearch(w.rows, int32(end))
	write, parts := w.writeDense, runtime.GOMAXPROCS(0)
	if w.set.IsSparse() {
		write, parts = w.writeSparse, 1
	}
	return inParts(ctx, w.done-from, parts, func(int) func(int) error {
		cursor := w.Cursor()
		return func(i int) error {
			row := w.rows[from+i]
			y := (w.y[row] - w.target.Mean) / w.target.Scale
			if w.set.Y[from+i] = T(y); math.Abs(y) > largest[T]() {
				return tooLarge(w.labels, row, w.labelColumn, w.y[row])
			}
			columns, cells := cursor.Row(int(row))
			if bad := write(from+i, columns, cells); bad >= 0 {
				return tooLarge(w.Table, row, int(columns[bad]), cells[bad])
			}
			return nil
		}
	})
}

// writeDense fills row i of the set. It returns the index of a cell that doesn't fit a T, or −1.
func (w *writer[T]) writeDense(i int, columns []int32, cells []float64) (bad int) {
	out, slots, scalers, limit := w.set.Dense.Row(i), w.slots, w.scalers, largest[T]()
	copy(out, w.zero)
	for k, cell := range cells {
		if feature, raw := slots[columns[k]].raw(cell); feature != leftOut {
			value := (raw - scalers[feature].mean) * scalers[feature].factor
			if out[feature] = T(value); !(math.Abs(value) <= limit) {
				return k
			}
		}
	}
	return -1
}

// writeSparse appends a row to the set, and returns what writeDense does.
func (w *writer[T]) writeSparse(_ int, columns []int32, cells []float64) (bad int) {
	w.entries = w.entries[:0]
	for k, cell := range cells {
		s := &w.slots[columns[k]]
		if cell == 0 && s.ofWord == nil {
			continue
		}
		feature, raw := s.raw(cell)
		if feature == leftOut || w.scalers[feature].factor == 0 {
			continue
		}
		by := w.scalers[feature]
		if !w.isMostlyZero(by) {
			raw -= by.mean
		}
		if !(math.Abs(raw*by.factor) <= largest[T]()) {
			return k
		}
		w.entries = append(w.entries, sparseEntry[T]{feature, T(raw * by.factor)})
	}
	// A test file may have its columns in another order.
	slices.SortFunc(w.entries, func(a, b sparseEntry[T]) int { return cmp.Compare(a.feature, b.feature) })
	w.entries = append(w.entries, sparseEntry[T]{int32(len(w.features)), 1})

	out, full := &w.set.Sparse, w.full
	for _, entry := range w.entries {
		for ; len(full) > 0 && full[0] <= entry.feature; full = full[1:] {
			if full[0] < entry.feature {
				out.Column, out.Value = append(out.Column, full[0]), append(out.Value, w.zero[full[0]])
			}
		}
		out.Column, out.Value = append(out.Column, entry.feature), append(out.Value, entry.value)
	}
	out.Start = append(out.Start, len(out.Value))
	return -1
}

type sparseEntry[T kernel.Float] struct {
	feature int32
	value   T
}
