package kernel

// Weights views numbers as a matrix whose element (i, j) is
// Data[i·Stride + j·Step], so that a transpose costs nothing.
type Weights[T Float] struct {
	Data         []T
	Stride, Step int
}

// Write says what becomes of the values that a result lands on.
type Write struct {
	Keep bool // add to them, rather than replace them
	// Growth adds this share of them too. It is apart from the 1 of Keep
	// because a weight decay of 1e-8 would vanish from their sum.
	Growth float64
}

func (w Write) keep() int {
	if w.Keep {
		return 1
	}
	return 0
}

// A Target is where a gradient goes, times Scale.
type Target[T Float] struct {
	Data []T
	Write
	Scale float64
}

// Prepare leaves in dst what a result should be added to.
func Prepare[T Float](dst []T, write Write) {
	if !write.Keep {
		clear(dst)
	} else if write.Growth != 0 {
		Mix(dst, 1, dst, write.Growth, dst)
	}
}

// Combine writes Σⱼ a(i, j)·b[rows[j]] to every row i of c.
func Combine[T Float](c *Matrix[T], write Write, a *Weights[T], b *Matrix[T], rows []int32) {
	width := min(c.Stride, b.Stride)
	if level == Plain {
		plainCombine(c, write, a, b, rows, width)
		return
	}
	size := Size[T]()
	combine(variant[T](), first(c.Data), first(a.Data), first(b.Data), first(rows),
		c.Stride*size, a.Stride*size, a.Step*size, b.Stride*size, width*size, c.Rows, len(rows), write.keep(), write.Growth)
}

// plainCombine works in tiles of 2 × 4, so that a load serves several products.
func plainCombine[T Float](c *Matrix[T], write Write, a *Weights[T], b *Matrix[T], rows []int32, width int) {
	row := func(i int) []T { return c.Data[i*c.Stride:][:width] }
	for i := range c.Rows {
		Prepare(row(i), write)
	}
	weight := func(i, j int) T { return a.Data[i*a.Stride+j*a.Step] }
	j := 0
	for ; j+4 <= len(rows); j += 4 {
		x0, x1, x2, x3 := b.Row(int(rows[j])), b.Row(int(rows[j+1])), b.Row(int(rows[j+2])), b.Row(int(rows[j+3]))
		four := func(i int) [4]T { return [4]T{weight(i, j), weight(i, j+1), weight(i, j+2), weight(i, j+3)} }
		i := 0
		for ; i+2 <= c.Rows; i += 2 {
			combineTile(row(i), row(i+1), four(i), four(i+1), x0, x1, x2, x3)
		}
		if i < c.Rows {
			for k, x := range [][]T{x0, x1, x2, x3} {
				addScaled(row(i), weight(i, j+k), x)
			}
		}
	}
	for ; j < len(rows); j++ {
		for i := range c.Rows {
			addScaled(row(i), weight(i, j), b.Row(int(rows[j])))
		}
	}
}

func combineTile[T Float](u, v []T, a, b [4]T, x0, x1, x2, x3 []T) {
	v, x0, x1, x2, x3 = v[:len(u)], x0[:len(u)], x1[:len(u)], x2[:len(u)], x3[:len(u)]
	a0, a1, a2, a3, b0, b1, b2, b3 := a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]
	for k := range u {
		y0, y1, y2, y3 := x0[k], x1[k], x2[k], x3[k]
		u[k] += a0*y0 + a1*y1 + a2*y2 + a3*y3
		v[k] += b0*y0 + b1*y1 + b2*y2 + b3*y3
	}
}

func addScaled[T Float](dst []T, a T, x []T) {
	for k := 0; k < len(dst); k += 4 {
		dst, x := dst[k:k+4:k+4], x[k:k+4:k+4]
		dst[0], dst[1], dst[2], dst[3] = dst[0]+a*x[0], dst[1]+a*x[1], dst[2]+a*x[2], dst[3]+a*x[3]
	}
}
