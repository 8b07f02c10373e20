package kernel

import "math"

// Softmax sets the first n columns of p to scale times the softmax of those of
// z. For each it leaves the largest logit in top and Σ exp(z − top) in sum.
// Terms far below rounding are raised to a floor that keeps denormals away.
func Softmax[T Float](p, z *Matrix[T], top, sum []T, n int, scale float64) {
	if level != Plain {
		softmax(variant[T](), first(p.Data), first(z.Data), first(top), first(sum), z.Stride*Size[T](), n*Size[T](), z.Rows, scale)
		return
	}
	floor := -600.0
	if Size[T]() == 4 {
		floor = -60
	}
	end := z.Rows * z.Stride
	for j := range n {
		top[j], sum[j] = z.Data[j], 0
		for at := j; at < end; at += z.Stride {
			top[j] = max(top[j], z.Data[at])
		}
		for at := j; at < end; at += z.Stride {
			p.Data[at] = T(math.Exp(max(floor, float64(z.Data[at]-top[j]))))
			sum[j] += p.Data[at]
		}
		share := T(scale) / sum[j]
		for at := j; at < end; at += z.Stride {
			p.Data[at] *= share
		}
	}
}

// ReLU is x ← max(x, 0).
func ReLU[T Float](x []T) {
	if level != Plain {
		relu(variant[T](), first(x), bytesOf(x))
		return
	}
	for i := range x {
		x[i] = max(x[i], 0)
	}
}

// ReLUSlope multiplies delta by the slope of ReLU where it gave h.
func ReLUSlope[T Float](delta, h []T) {
	if level != Plain {
		reluSlope(variant[T](), first(delta), first(h), bytesOf(delta))
		return
	}
	for i := range delta {
		if h[i] <= 0 {
			delta[i] = 0
		}
	}
}

// Tanh is x ← tanh x.
func Tanh[T Float](x []T) {
	if level != Plain {
		tanh(variant[T](), first(x), bytesOf(x))
		return
	}
	for i := range x {
		x[i] = T(math.Tanh(float64(x[i])))
	}
}

// TanhSlope multiplies delta by the slope of tanh where it gave h.
func TanhSlope[T Float](delta, h []T) {
	if level != Plain {
		tanhSlope(variant[T](), first(delta), first(h), bytesOf(delta))
		return
	}
	for i := range delta {
		delta[i] *= 1 - h[i]*h[i]
	}
}
