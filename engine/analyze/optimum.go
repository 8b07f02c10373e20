package analyze

import (
	"context"
	"math"
	"slices"

	"descent/engine/problem"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// Optimum is the lowest training loss that a model can reach.
type Optimum struct {
	Loss   float64
	Params []float64
	// Separable means that a plane splits some class from the rest. The weights
	// can then grow for ever, and Loss is a floor that is never reached.
	Separable bool
	// Unfinished means that the search ran out of iterations, so a lower loss may exist.
	Unfinished bool
}

// HasOptimum reports whether FindOptimum can be trusted to find the lowest loss.
func HasOptimum(p *problem.Setup) bool { return p.Spec.Model == "linear" || p.Spec.Model == "sigmoid" }

// FindOptimum searches with L-BFGS. It returns nil if ctx ends first.
func FindOptimum(ctx context.Context, p *problem.Problem) *Optimum {
	best := Optimum{Loss: math.Inf(1), Params: make([]float64, p.Parameters)}
	c := p.At(ctx, best.Params)
	at := func(params []float64, do func()) {
		p.Cores.Acquire()
		defer p.Cores.Release()
		c.Set(params)
		do()
	}
	separated := false
	search := optimize.Problem{
		Func: func(params []float64) (loss float64) {
			at(params, func() {
				score := c.Score(p.Train)
				if loss = score.Loss; loss < best.Loss {
					best.Loss, best.Params = loss, slices.Clone(params)
				}
				separated = separated || score.Error == 0 && p.Classifies()
			})
			return loss
		},
		Grad: func(g, params []float64) {
			at(params, func() { copy(g, c.Gradient(p.Train.Rows)) })
		},
		Status: func() (optimize.Status, error) {
			if separated && best.Loss < 1e-3 {
				return optimize.Success, nil
			}
			return optimize.NotTerminated, ctx.Err()
		},
	}
	// Near a true minimum the second, finer search hardly moves.
	var coarse []float64
	iterations := min(20_000, max(500, 1<<36/(p.Parameters*p.TrainRows)))
	for _, threshold := range []float64{1e-6, 1e-11} {
		coarse = best.Params
		settings := &optimize.Settings{
			GradientThreshold: threshold, MajorIterations: iterations,
			Converger: &optimize.FunctionConverge{Relative: 1e-15, Iterations: 30},
		}
		// An error here is a line search that ran into rounding: the best so far stands.
		result, _ := optimize.Minimize(search, coarse, settings, &optimize.LBFGS{Store: 20})
		if best.Unfinished = result != nil && result.Status == optimize.IterationLimit; best.Unfinished {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	if separated {
		best.Loss, best.Unfinished = 0, false
	}
	best.Separable = separated || p.Classifies() && !best.Unfinished && floats.Distance(coarse, best.Params, 2) > 0.5
	return &best
}

// Distance is how far a loss is above the optimum, or NaN if there is none yet.
func (o *Optimum) Distance(loss float64) float64 {
	if o == nil {
		return math.NaN()
	}
	return max(0, loss-o.Loss)
}
