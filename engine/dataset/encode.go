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

// leftOut is the feature of a cell that sets none.
const leftOut = -1

// slot says what becomes of one of a table's columns.
type slot struct {
	feature int32 // of a number or of missing text; or leftOut
	fill    float64
	ofWord  []int32 // a text column's feature for each of its words
}

// scaler takes a feature's raw value to (raw − mean)·factor.
type scaler struct{ mean, factor float64 }

// An encoder is a transform made ready to look categories up.
type encoder struct {
	*Transform
	scalers    []scaler                 // for each feature
	categories map[int]map[string]int32 // for each text input, its categories' features
}

func (t *Transform) encoder() *encoder {
	e := &encoder{Transform: t, scalers: make([]scaler, len(t.Features)), categories: map[int]map[string]int32{}}
	for feature, column := range t.Features {
		e.scalers[feature] = scaler{column.Mean, column.factor()}
	}
	first := 0
	for i, in := range t.Inputs {
		if in.Kind == table.Text {
			e.categories[i] = make(map[string]int32, len(in.Categories))
			for k, category := range in.Categories {
				e.categories[i][category] = int32(first + k)
			}
		}
		first += in.features()
	}
	return e
}

// featureOf returns the feature that a category of input i sets, or leftOut if training never saw it.
func (e *encoder) featureOf(i int, category string) int32 {
	if feature, seen := e.categories[i][Printable(cmp.Or(category, e.Inputs[i].FillCategory))]; seen {
		return feature
	}
	return leftOut
}

// binding is an encoder applied to one file.
type binding struct {
	*file
	encoder *encoder
	columns []input // for each of the transform's inputs
	slots   []slot  // for each of the file's columns
}

func (e *encoder) bind(f *file, columns []input) *binding {
	b := &binding{file: f, encoder: e, columns: columns, slots: slices.Repeat([]slot{{feature: leftOut}}, f.Width)}
	first := 0
	for i, in := range columns {
		s := slot{feature: int32(first), fill: e.Inputs[i].Fill}
		first += e.Inputs[i].features()
		if e.Inputs[i].Kind == table.Text {
			s.feature, s.ofWord = e.featureOf(i, missingCategory), make([]int32, len(in.Words))
			for w, word := range in.Words {
				s.ofWord[w] = e.featureOf(i, word)
			}
		}
		if in.index < f.Width { // a LIBSVM file may stop short
			b.slots[in.index] = s
		}
	}
	return b
}

// unseen counts the categories in some rows of input i that training never saw, and the rows that have them.
func (b *binding) unseen(i int, rows []int32) (categories, cells int) {
	if b.encoder.Inputs[i].Kind != table.Text {
		return 0, 0
	}
	for category, count := range b.countCategories(b.columns[i], rows) {
		if b.encoder.featureOf(i, category) == leftOut {
			categories++
			cells += count
		}
	}
	return categories, cells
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
	storage
	set  *Set[T]
	rows []int32
	done int
	zero []T     // a dense row whose raw values are all 0
	full []int32 // the features that storage marks as whole

	entries []sparseEntry[T] // scratch for one row
}

func newWriter[T kernel.Float](b *binding, set *Set[T], rows []int32, store storage) *writer[T] {
	n := len(b.encoder.Features)
	w := &writer[T]{binding: b, storage: store, set: set, rows: rows, zero: kernel.Alloc[T](kernel.Pad[T](n + 1))}
	for feature, by := range b.encoder.scalers {
		w.zero[feature] = T(-by.mean * by.factor)
	}
	w.zero[n] = 1
	set.Y = make([]T, len(rows))
	if !store.sparse {
		set.Dense = kernel.NewMatrix[T](len(rows), n+1)
		return w
	}
	shift := kernel.Alloc[T](len(w.zero))
	for feature, whole := range store.whole {
		if whole {
			w.full = append(w.full, int32(feature))
		} else if w.zero[feature] != 0 {
			shift[feature], set.Shift = w.zero[feature], shift
		}
	}
	const slack = 1.02 // test rows may hold a little more than training rows
	room := int(store.perRow*float64(len(rows))*slack) + 1
	set.Sparse = kernel.NewSparse[T](len(rows), room)
	return w
}

// writeBefore writes the rows not yet done that come before a row of the file.
func (w *writer[T]) writeBefore(ctx context.Context, end int) error {
	from, target := w.done, w.encoder.Target
	w.done, _ = slices.BinarySearch(w.rows, int32(end))
	write, parts := w.writeDense, runtime.GOMAXPROCS(0)
	if w.sparse {
		write, parts = w.writeSparse, 1
	}
	return inParts(ctx, w.done-from, parts, func(int) func(int) error {
		cursor := w.Cursor()
		return func(i int) error {
			row := w.rows[from+i]
			if w.y != nil { // rows to predict for have no targets
				y := (w.y[row] - target.Mean) / target.Scale
				if math.Abs(y) > largest[T]() {
					return tooLarge(w.labels, row, w.labelColumn, w.y[row])
				}
				w.set.Y[from+i] = T(y)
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
	out, slots, scalers, limit := w.set.Dense.Row(i), w.slots, w.encoder.scalers, largest[T]()
	copy(out, w.zero)
	for k, cell := range cells {
		if feature, raw := slots[columns[k]].raw(cell); feature != leftOut {
			value := (raw - scalers[feature].mean) * scalers[feature].factor
			if !(math.Abs(value) <= limit) {
				return k
			}
			out[feature] = T(value)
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
		if feature == leftOut || w.encoder.scalers[feature].factor == 0 {
			continue
		}
		by := w.encoder.scalers[feature]
		if w.whole[feature] {
			raw -= by.mean
		}
		if !(math.Abs(raw*by.factor) <= largest[T]()) {
			return k
		}
		w.entries = append(w.entries, sparseEntry[T]{feature, T(raw * by.factor)})
	}
	// A test file may have its columns in another order.
	slices.SortFunc(w.entries, func(a, b sparseEntry[T]) int { return cmp.Compare(a.feature, b.feature) })
	w.entries = append(w.entries, sparseEntry[T]{int32(len(w.whole)), 1})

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
