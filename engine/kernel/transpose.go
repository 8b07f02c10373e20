package kernel

// Transpose sets out[j][r] to x[rows[r]][j], for each of x's columns and its
// padding. There must be whole lines of rows. Meanwhile it fetches the rows of x
// named in ahead into the cache.
func Transpose[T Float](out, x *Matrix[T], rows, ahead []int32) {
	if len(ahead) < len(rows) {
		ahead = rows
	}
	if level != Plain {
		transpose(variant[T](), first(out.Data), first(x.Data), first(rows), first(ahead), out.Stride*Size[T](), x.Stride*Size[T](), len(rows))
		return
	}
	for r, row := range rows {
		for j, value := range x.Row(int(row)) {
			out.Row(j)[r] = value
		}
	}
}
