package analyze

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"descent/engine/problem"
)

// Curvature is how fast a slope changes, in the directions in which it changes
// most and least: the largest and the smallest eigenvalue of the Hessian. It is
// negative along a ridge, and NaN where the loss is undefined.
type Curvature struct{ Steepest, Flattest float64 }

// Condition is the ratio of the two: the more it is above 1, the narrower the
// valley. It is NaN where the loss is no bowl.
func (c Curvature) Condition() float64 {
	if !(c.Flattest > 0) {
		return math.NaN()
	}
	return c.Steepest / c.Flattest
}

// FeltBy turns the mean loss's curvature into that of what a lane descends,
// which has its penalty and may add up a batch's rows.
func (c Curvature) FeltBy(p *problem.Setup, lane problem.LaneSpec) Curvature {
	weight := batchWeight(p, lane)
	return Curvature{Steepest: weight*c.Steepest + lane.L2(), Flattest: weight*c.Flattest + lane.L2()}
}

func batchWeight(p *problem.Setup, lane problem.LaneSpec) float64 {
	if p.SumsRows() {
		return float64(min(lane.Batch, p.EpochRows()))
	}
	return 1
}

// StableRate is the rate above which a lane's steps grow, and don't shrink, in a
// bowl whose mean loss has the given steepest curvature. It is NaN if the lane's
// optimizer has no such limit, or if nothing curves upward.
func StableRate(p *problem.Setup, lane problem.LaneSpec, steepest float64) float64 {
	curvature := batchWeight(p, lane) * steepest
	if lane.Optimizer.StableRate == nil || !(curvature+lane.L2() > 0) {
		return math.NaN()
	}
	rate := lane.Optimizer.StableRate(lane.Keys, curvature)
	if !(rate > 0) {
		return math.NaN()
	}
	const digits = 7 // those beyond are noise, which would put a rate of 0.04 above a limit of 0.04
	return scalar.Round(rate, digits-int(math.Ceil(math.Log10(rate))))
}

// HasCurvature reports whether a problem's curvature at one point says much of
// the steps near it. With hidden layers it doesn't.
func HasCurvature(p *problem.Setup) bool { return p.IsSurface() || len(p.Shape().Hidden) == 0 }

// CurvatureAt is that of the mean training loss, for a model with few parameters.
func CurvatureAt(ctx context.Context, p *problem.Problem, params []float64) Curvature {
	h, n := newHessian(ctx, p, params, p.Train.Rows), len(params)
	whole := mat.NewSymDense(n, nil)
	for i := range n {
		axis := make([]float64, n)
		axis[i] = 1
		for j, value := range h.times(axis) {
			whole.SetSym(i, j, value)
		}
	}
	c := extremes(whole)
	if math.Abs(c.Flattest) < h.noise*math.Abs(c.Steepest) {
		c.Flattest = 0
	}
	return c
}

// SteepestCurvature is that of the mean loss of some training rows, for a model
// of any size. It uses Lanczos's method, which needs only the Hessian's products.
func SteepestCurvature(ctx context.Context, p *problem.Problem, params []float64, rows []int32) float64 {
	const mostRounds, tolerance = 40, 1e-6
	h, rounds := newHessian(ctx, p, params, rows), min(len(params), mostRounds)
	direction, previous := make([]float64, len(params)), make([]float64, len(params))
	random := rand.New(rand.NewPCG(0, 0))
	for i := range direction {
		direction[i] = random.NormFloat64()
	}
	floats.Scale(1/floats.Norm(direction, 2), direction)

	tridiagonal := mat.NewSymDense(rounds+1, nil)
	steepest, length := math.Inf(-1), 0.0
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		next := h.times(direction)
		along := floats.Dot(next, direction)
		floats.AddScaled(next, -along, direction)
		floats.AddScaled(next, -length, previous)
		length = floats.Norm(next, 2)
		tridiagonal.SetSym(round, round, along)
		tridiagonal.SetSym(round, round+1, length)

		before := steepest
		steepest = extremes(tridiagonal.SliceSym(0, round+1)).Steepest
		if !(min(steepest-before, length) > tolerance*math.Abs(steepest)) {
			break
		}
		floats.Scale(1/length, next)
		previous, direction = direction, next
	}
	return steepest
}

func extremes(m mat.Symmetric) Curvature {
	var eigen mat.EigenSym
	if size := mat.Norm(m, 1); !(size < math.Inf(1)) || !eigen.Factorize(m, false) {
		return Curvature{Steepest: math.NaN(), Flattest: math.NaN()}
	}
	values := eigen.Values(nil)
	return Curvature{Steepest: floats.Max(values), Flattest: floats.Min(values)}
}

// A hessian multiplies by the second derivatives at a point, as the difference of
// the exact gradients on either side of it.
type hessian struct {
	model problem.Evaluator
	at    []float64
	rows  []int32
	reach float64 // to either side
	noise float64 // the share of a product that may be error
}

func newHessian(ctx context.Context, p *problem.Problem, at []float64, rows []int32) hessian {
	rounding := 0x1p-52
	if p.Spec.Precision == 32 {
		rounding = 0x1p-23
	}
	// The reach must be short beside the bends of the loss, which large inputs
	// sharpen, and long beside the rounding of the parameters.
	inputs := 1.0
	if !p.IsSurface() {
		for _, row := range rows[:min(len(rows), gaugeRows)] {
			inputs = max(inputs, math.Sqrt(p.Backend.SquaredNorm(row)))
		}
	}
	step := math.Cbrt(rounding)
	reach := max(step/inputs, math.Sqrt(rounding)*floats.Norm(at, math.Inf(1)))
	return hessian{model: p.At(ctx, at), at: at, rows: rows, reach: reach, noise: step * step}
}

// times takes a direction of length 1.
func (h hessian) times(direction []float64) []float64 {
	gradient := func(by float64) []float64 {
		h.model.Set(floats.AddScaledTo(make([]float64, len(h.at)), h.at, by, direction))
		return h.model.Gradient(h.rows)
	}
	product := gradient(h.reach)
	floats.Sub(product, gradient(-h.reach))
	floats.Scale(1/(2*h.reach), product)
	return product
}
