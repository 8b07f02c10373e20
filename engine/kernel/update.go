package kernel

import "math"

// Mix is dst ← a·x + b·y. Either x or y may be dst.
func Mix[T Float](dst []T, a float64, x []T, b float64, y []T) {
	if level != Plain {
		mix(variant[T](), first(dst), first(x), first(y), bytesOf(dst), a, b)
		return
	}
	x, y = x[:len(dst)], y[:len(dst)]
	ta, tb := T(a), T(b)
	for i := range dst {
		dst[i] = ta*x[i] + tb*y[i]
	}
}

// Flush clears the elements that are on their way to becoming denormal, which
// would slow every later step.
func Flush[T Float](x []T) {
	tiny := 1e-290
	if Size[T]() == 4 {
		tiny = 1e-30
	}
	if level != Plain {
		flush(variant[T](), first(x), bytesOf(x), tiny)
		return
	}
	for i := range x {
		if math.Abs(float64(x[i])) <= tiny {
			x[i] = 0
		}
	}
}

// Adaptive holds the coefficients of [Adapt].
type Adaptive struct {
	Beta1, Beta2, Gain2, RateM, RateG, Eps, Decay, L2 float64
}

// Adapt is the step that Adagrad, RMSProp and the Adams share:
//
//	g ← g + L2·θ
//	m ← Beta1·m + (1 − Beta1)·g
//	v ← Beta2·v + Gain2·g²
//	θ ← θ − (RateM·m + RateG·g)/(√v + Eps) − Decay·θ
//
// With Beta1 zero, m may be g.
func Adapt[T Float](theta, m, v, g []T, c Adaptive) {
	if level != Plain {
		adapt(variant[T](), first(theta), first(m), first(v), first(g), bytesOf(theta),
			c.Beta1, c.Beta2, c.Gain2, c.RateM, c.RateG, c.Eps, c.Decay, c.L2)
		return
	}
	beta1, beta2, gain2 := T(c.Beta1), T(c.Beta2), T(c.Gain2)
	rateM, rateG, eps, decay := T(c.RateM), T(c.RateG), T(c.Eps), T(c.Decay)
	for i, gi := range g {
		gi += T(c.L2) * theta[i]
		m[i] = beta1*m[i] + (1-beta1)*gi
		v[i] = beta2*v[i] + gain2*gi*gi
		theta[i] -= (rateM*m[i]+rateG*gi)/(sqrt(v[i])+eps) + decay*theta[i]
	}
}

// Adadelta is:
//
//	v ← ρ·v + (1 − ρ)·g²
//	Δ = g·√((u + ε)/(v + ε))
//	u ← ρ·u + (1 − ρ)·Δ²
//	θ ← θ − rate·Δ
func Adadelta[T Float](theta, u, v, g []T, rho, eps, rate float64) {
	if level != Plain {
		adadelta(variant[T](), first(theta), first(u), first(v), first(g), bytesOf(theta), rho, eps, rate)
		return
	}
	keep, e, eta := T(rho), T(eps), T(rate)
	for i, gi := range g {
		v[i] = keep*v[i] + (1-keep)*gi*gi
		step := gi * sqrt((u[i]+e)/(v[i]+e))
		u[i] = keep*u[i] + (1-keep)*step*step
		theta[i] -= eta * step
	}
}

func sqrt[T Float](x T) T { return T(math.Sqrt(float64(x))) }
