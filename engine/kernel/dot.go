package kernel

// Dot is the dot product of two vectors of whole lines.
func Dot[T Float](x, y []T) float64 {
	// Pieces are added in float64, so that a long vector loses no more to rounding than a short one.
	const piece = 4096
	var result [lineBytes]T
	var firstRow [1]int32
	out, sum := Matrix[T]{Data: result[:], Rows: 1, Stride: len(result)}, 0.0
	for from := 0; from < len(x); from += piece {
		to := min(from+piece, len(x))
		a := Matrix[T]{Data: x[from:to], Rows: 1, Stride: to - from}
		b := Matrix[T]{Data: y[from:to], Rows: 1, Stride: to - from}
		Dots(&out, &a, &b, firstRow[:], nil)
		sum += float64(result[0])
	}
	return sum
}
