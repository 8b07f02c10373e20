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

// plainDots works in tiles of 2 × 4, so that a load serves several products.
func plainDots[T Float](out, a, b *Matrix[T], rows []int32, width int) {
	j := 0
	for ; j+4 <= len(rows); j += 4 {
		x0, x1, x2, x3 := b.Row(int(rows[j])), b.Row(int(rows[j+1])), b.Row(int(rows[j+2])), b.Row(int(rows[j+3]))
		i := 0
		for ; i+2 <= a.Rows; i += 2 {
			dotTile(out.Row(i)[j:], out.Row(i + 1)[j:], a.Row(i)[:width], a.Row(i+1), x0, x1, x2, x3)
		}
		if i < a.Rows {
			for k, x := range [][]T{x0, x1, x2, x3} {
				out.Row(i)[j+k] = dot(a.Row(i)[:width], x)
			}
		}
	}
	for ; j < len(rows); j++ {
		for i := range a.Rows {
			out.Row(i)[j] = dot(a.Row(i)[:width], b.Row(int(rows[j])))
		}
	}
}

func dotTile[T Float](outU, outV, u, v, x0, x1, x2, x3 []T) {
	v, x0, x1, x2, x3 = v[:len(u)], x0[:len(u)], x1[:len(u)], x2[:len(u)], x3[:len(u)]
	var u0, u1, u2, u3, v0, v1, v2, v3 T
	for k, uk := range u {
		vk := v[k]
		u0, v0 = u0+uk*x0[k], v0+vk*x0[k]
		u1, v1 = u1+uk*x1[k], v1+vk*x1[k]
		u2, v2 = u2+uk*x2[k], v2+vk*x2[k]
		u3, v3 = u3+uk*x3[k], v3+vk*x3[k]
	}
	outU[0], outU[1], outU[2], outU[3] = u0, u1, u2, u3
	outV[0], outV[1], outV[2], outV[3] = v0, v1, v2, v3
}

func dot[T Float](u, x []T) T {
	var s0, s1, s2, s3 T
	for k := 0; k < len(u); k += 4 {
		u, x := u[k:k+4:k+4], x[k:k+4:k+4]
		s0, s1, s2, s3 = s0+u[0]*x[0], s1+u[1]*x[1], s2+u[2]*x[2], s3+u[3]*x[3]
	}
	return (s0 + s1) + (s2 + s3)
}
