package kernel

// Dots sets out[i][j] to the dot product of a[i] and b[rows[j]], for every row
// of a. Meanwhile it fetches the rows of b named in ahead into the cache, at an
// even pace: shuffled rows come from memory no other way.
func Dots[T Float](out, a, b *Matrix[T], rows, ahead []int32) {
	width := min(a.Stride, b.Stride)
	if level == Plain {
		plainDots(out, a, b, rows, width)
		return
	}
	if len(ahead) == 0 {
		ahead = rows[:1]
	}
	groups := (a.Rows + 4) / 5 // as many as the generator makes
	if level == AVX2 {
		groups = (a.Rows + 2) / 3
	}
	size := Size[T]()
	dots(variant[T](), first(out.Data), first(a.Data), first(b.Data), first(rows), first(ahead),
		out.Stride*size, a.Stride*size, b.Stride*size, width*size, a.Rows, len(rows), len(ahead)<<16/(groups*len(rows)))
}

// plainDots works in tiles of 2 × 2, so that a load serves two products. Go's
// compiler runs out of registers on larger ones.
func plainDots[T Float](out, a, b *Matrix[T], rows []int32, width int) {
	for j := 0; j < len(rows); j += 2 {
		for i := 0; i < a.Rows; i += 2 {
			u, x := a.Row(i)[:width], b.Row(int(rows[j]))
			switch twoA, twoB := i+1 < a.Rows, j+1 < len(rows); {
			case twoA && twoB:
				out.Row(i)[j], out.Row(i)[j+1], out.Row(i + 1)[j], out.Row(i + 1)[j+1] = dotTile(u, a.Row(i+1), x, b.Row(int(rows[j+1])))
				continue
			case twoA:
				out.Row(i + 1)[j] = dot(a.Row(i + 1)[:width], x)
			case twoB:
				out.Row(i)[j+1] = dot(u, b.Row(int(rows[j+1])))
			}
			out.Row(i)[j] = dot(u, x)
		}
	}
}

func dotTile[T Float](u, v, x, y []T) (ux, uy, vx, vy T) {
	v, x, y = v[:len(u)], x[:len(u)], y[:len(u)]
	for k := 0; k < len(u)-3; k += 4 {
		u0, u1, v0, v1, x0, x1, y0, y1 := u[k], u[k+1], v[k], v[k+1], x[k], x[k+1], y[k], y[k+1]
		ux, uy, vx, vy = ux+(u0*x0+u1*x1), uy+(u0*y0+u1*y1), vx+(v0*x0+v1*x1), vy+(v0*y0+v1*y1)
		u0, u1, v0, v1, x0, x1, y0, y1 = u[k+2], u[k+3], v[k+2], v[k+3], x[k+2], x[k+3], y[k+2], y[k+3]
		ux, uy, vx, vy = ux+(u0*x0+u1*x1), uy+(u0*y0+u1*y1), vx+(v0*x0+v1*x1), vy+(v0*y0+v1*y1)
	}
	return ux, uy, vx, vy
}

func dot[T Float](u, x []T) T {
	var s0, s1, s2, s3 T
	for k := 0; k < len(u); k += 4 {
		u, x := u[k:k+4:k+4], x[k:k+4:k+4]
		s0, s1, s2, s3 = s0+u[0]*x[0], s1+u[1]*x[1], s2+u[2]*x[2], s3+u[3]*x[3]
	}
	return (s0 + s1) + (s2 + s3)
}
