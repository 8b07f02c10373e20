package kernel

// Project sets row r of z to x[rows[r]]·w, where only w.Rows of x's columns count.
// Unlike [Dots] it sums nothing across a vector, so it suits many outputs.
func Project[T Float](z, x *Matrix[T], rows []int32, w *Matrix[T]) {
	if level != Plain {
		size := Size[T]()
		project(variant[T](), first(z.Data), first(x.Data), first(rows), first(w.Data),
			z.Stride*size, x.Stride*size, w.Stride*size, len(rows), w.Rows)
		return
	}
	for r, row := range rows {
		out := z.Row(r)[:w.Stride]
		clear(out)
		for j, value := range x.Row(int(row))[:w.Rows] {
			addScaled(out, value, w.Row(j))
		}
	}
}

// Accumulate writes Σᵣ x[rows[r]][j]·delta[r] to each row j of g: the gradient
// of [Project]. Meanwhile it fetches the rows of x named in ahead into the cache.
func Accumulate[T Float](g *Matrix[T], keep bool, x *Matrix[T], rows, ahead []int32, delta *Matrix[T]) {
	write := Write{Keep: keep}
	if len(ahead) < len(rows) {
		ahead = rows
	}
	if level != Plain {
		size := Size[T]()
		accumulate(variant[T](), first(g.Data), first(x.Data), first(rows), first(ahead), first(delta.Data),
			x.Stride*size, delta.Stride*size, g.Stride*size, len(rows), g.Rows, write.keep())
		return
	}
	Prepare(g.Data[:g.Rows*g.Stride], write)
	for r, row := range rows {
		for j, value := range x.Row(int(row))[:g.Rows] {
			addScaled(g.Row(j), value, delta.Row(r))
		}
	}
}
