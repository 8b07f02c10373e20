package kernel

import "math"

// Sparse holds only the non-zeros of a matrix, row after row.
type Sparse[T Float] struct {
	Start  []int // row i is at Start[i]:Start[i+1] of Column and Value
	Column []int32
	Value  []T
}

// NewSparse returns a matrix with no rows, and room for so many rows and non-zeros.
func NewSparse[T Float](rows, nonZeros int) Sparse[T] {
	columns := make([]int32, nonZeros)
	adviseHugePages(asBytes(columns))
	return Sparse[T]{Start: make([]int, 1, rows+1), Column: columns[:0], Value: Alloc[T](nonZeros)[:0]}
}

// Row is the non-zeros of row i.
func (s *Sparse[T]) Row(i int) (columns []int32, values []T) {
	from, to := s.Start[i], s.Start[i+1]
	return s.Column[from:to], s.Value[from:to]
}

// MeanRow is the mean number of non-zeros in a row, rounded up.
func (s *Sparse[T]) MeanRow() int {
	rows := max(1, len(s.Start)-1)
	return (len(s.Value) + rows - 1) / rows
}

// Dots sets out[r] to scale times the dot product of w and row rows[r].
// Meanwhile it fetches the rows named in ahead into the cache.
func (s *Sparse[T]) Dots(out, w []T, rows, ahead []int32, scale T) {
	if len(ahead) < len(rows) {
		ahead = rows
	}
	if level != Plain {
		sparseDots(variant[T](), first(out), first(w), first(s.Start), first(s.Column), first(s.Value), first(rows), first(ahead), len(rows), float64(scale))
		return
	}
	for r, row := range rows {
		var sum T
		columns, values := s.Row(int(row))
		for j, column := range columns {
			sum += w[column] * values[j]
		}
		out[r] = scale * sum
	}
}

// AddRows adds a[r] times row rows[r] to dst, for each r.
func (s *Sparse[T]) AddRows(dst, a []T, rows []int32) {
	if level != Plain {
		sparseAdd(variant[T](), first(dst), first(a), first(s.Start), first(s.Column), first(s.Value), first(rows), len(rows))
		return
	}
	for r, row := range rows {
		columns, values := s.Row(int(row))
		for j, column := range columns {
			dst[column] += a[r] * values[j]
		}
	}
}

// Logistic is Dots, a sigmoid and AddRows on the first of some rows, where most of their
// time would go in waiting for each other. With z = shrink·(w·row), it adds
// scale·(σ(z) − class)·row to w. It returns the logit of the row's own class, ±z.
func (s *Sparse[T]) Logistic(w []T, rows, ahead []int32, class, shrink, scale float64) float64 {
	sign, margin := 2*class-1, []T{0}
	if level != Plain {
		sparseLogistic(variant[T](), first(w), first(s.Start), first(s.Column), first(s.Value), first(rows), first(ahead), first(margin), sign*shrink, -sign*scale)
		return float64(margin[0])
	}
	s.Dots(margin, w, rows[:1], ahead, T(sign*shrink))
	s.AddRows(w, []T{T(-sign * scale / (1 + math.Exp(float64(margin[0]))))}, rows[:1])
	return float64(margin[0])
}

// A SparseBlock is some rows of a sparse matrix, X. It serves one goroutine.
type SparseBlock[T Float] struct {
	of          *Sparse[T]
	rows, ahead []int32
	cursors     []cursor
}

// A cursor is a row's places in Column and Value. The assembly knows its layout.
type cursor struct{ from, next, end, ahead int }

// Select makes the block the given rows, with others to fetch into the cache.
func (x *SparseBlock[T]) Select(of *Sparse[T], rows, ahead []int32) {
	x.of, x.rows, x.ahead = of, rows, ahead
}

// Forward is h += X·w.
func (x *SparseBlock[T]) Forward(h, w *Matrix[T]) { x.sweep(h, w, true) }

// Backward is g += Xᵀ·delta.
func (x *SparseBlock[T]) Backward(g, delta *Matrix[T]) { x.sweep(delta, g, false) }

// sweep takes X's columns a slab at a time, so that their rows of byColumn stay
// in the first-level cache while all of X's rows use them.
func (x *SparseBlock[T]) sweep(byRow, byColumn *Matrix[T], forward bool) {
	if level == Plain {
		x.plainSweep(byRow, byColumn, forward)
		return
	}
	// A slab may be a little over the cache's size, as some of its columns go
	// unused. Each row pays for entering one, so it must hold enough non-zeros.
	const slabBytes, leastNonZeros, leastRows = 56 << 10, 8, 8
	s, size, slab := x.of, Size[T](), byColumn.Rows
	if len(x.rows) >= leastRows {
		slab = max(slabBytes/(byColumn.Stride*size), leastNonZeros*byColumn.Rows*len(s.Start)/len(s.Value), 1)
	}
	x.cursors = x.cursors[:0]
	for r, row := range x.rows {
		x.cursors = append(x.cursors, cursor{next: s.Start[row], end: s.Start[row+1], ahead: s.Start[x.ahead[min(r, len(x.ahead)-1)]] - Lanes[T]()})
	}
	for limit := slab; limit-slab < byColumn.Rows; limit += slab {
		for r := range x.cursors {
			c := &x.cursors[r]
			c.from, c.ahead = c.next, c.ahead+Lanes[T]()
		}
		if forward {
			sparseForward(variant[T](), first(byRow.Data), first(byColumn.Data), first(s.Column), first(s.Value), first(x.cursors),
				byRow.Stride*size, byColumn.Stride*size, len(x.rows), limit)
		} else {
			sparseBackward(variant[T](), first(byRow.Data), first(byColumn.Data), first(s.Column), first(s.Value), first(x.cursors),
				byRow.Stride*size, byColumn.Stride*size, len(x.rows), limit)
		}
	}
}

func (x *SparseBlock[T]) plainSweep(byRow, byColumn *Matrix[T], forward bool) {
	for r, row := range x.rows {
		own := byRow.Row(r)[:byColumn.Stride]
		columns, values := x.of.Row(int(row))
		for j, column := range columns {
			if other := byColumn.Row(int(column)); forward {
				addScaled(own, values[j], other)
			} else {
				addScaled(other, values[j], own)
			}
		}
	}
}
