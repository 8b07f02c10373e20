package analyze

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/problem"
)

// Optimum is the lowest training loss that a model can reach, with no penalty.
type Optimum struct {
	Loss   float64
	Params []float64 // where the search ended
	// Attained means that Params are a minimum. It is false if the search is
	// unfinished, or if the loss is only approached as some weights grow.
	Attained bool
	// Separable means that some weights get every training row right. Larger ones
	// then do better for ever, and the Loss of 0 is never quite reached.
	Separable bool
	// Unfinished means that the gradient shows no minimum, so Loss is only the lowest that was found.
	Unfinished bool
}

// Distance is how far a loss is above the optimum, or NaN if there is none yet.
func (o *Optimum) Distance(loss float64) float64 {
	if o == nil {
		return math.NaN()
	}
	return max(0, loss-o.Loss)
}

// mostOptimumParameters keeps the search's vectors to a few hundred megabytes.
const mostOptimumParameters = 1 << 21

// HasOptimum reports whether FindOptimum can search the problem.
func HasOptimum(p *problem.Setup) bool {
	return (p.Spec.Model == "linear" || p.Spec.Model == "sigmoid") && p.Parameters <= mostOptimumParameters
}

const (
	// flatGradient is the longest gradient that shows a minimum, in whitened coordinates.
	// For least squares the loss is then within a share of 1e-10 of its lowest.
	flatGradient = 1e-5
	// polishWork is the multiplications, under a second's worth, for which a search goes on past that.
	polishWork = 1 << 30

	searchWork                      = 1 << 37 // multiplications
	leastIterations, mostIterations = 1000, 20_000
	memoryBytes                     = 64 << 20 // for L-BFGS's pairs
	leastMemory, mostMemory         = 3, 40

	sigmoidStarts = 5
	// drift is how far whitened weights must still move, once the gradient is flat, to count as growing without end.
	drift = 0.5
)

// FindOptimum searches with L-BFGS, on one core that it shares with the lanes.
// It returns nil if ctx ends first. For a problem that it can't search, the Loss is NaN.
func FindOptimum(ctx context.Context, p *problem.Problem) *Optimum {
	switch {
	case p.Formula != "" && !p.IsTypedFormula():
		return &Optimum{Loss: p.Floor, Params: p.Minima[0][:], Attained: true}
	case p.IsSurface(): // no survey can rule out a lower place
		return &Optimum{Loss: p.Floor, Unfinished: true}
	case !HasOptimum(&p.Setup):
		return &Optimum{Loss: math.NaN(), Unfinished: true}
	}
	core := takeTurns(ctx, p.Cores)
	defer core.leave()
	s := optimumSearch{problem: p, ctx: ctx, basis: whiteningOf(core, p), exact: exactPass(core, p), quick: quickPass(core, p)}
	best := s.from(make([]float64, p.Parameters))
	if p.Shape().Head == model.Sigmoid { // its loss isn't convex, so one minimum needn't be the lowest
		source := rand.New(rand.NewPCG(0, 0))
		for range sigmoidStarts - 1 {
			start := make([]float64, p.Parameters)
			for i := range start {
				start[i] = source.NormFloat64()
			}
			if other := s.from(start); other.Loss < best.Loss-flatGradient*p.Baseline {
				best = other
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return &best
}

type optimumSearch struct {
	problem *problem.Problem
	ctx     context.Context
	basis   *whitening
	exact   pass // in float64
	quick   pass // in float32, if the data is; else nil
}

// exactFit is the share of guessing's loss below which what is left is only rounding.
const exactFit = 1e-24

// from searches from a point in whitened coordinates.
func (s *optimumSearch) from(at []float64) Optimum {
	p := s.problem
	work := p.Parameters * p.TrainRows
	left := min(mostIterations, max(leastIterations, searchWork/work))
	if s.quick != nil { // it only finds a better start for the search in float64
		s.descend(at, s.quick, func(loss, steepness float64) bool {
			left--
			return left > 0 && !s.separates(loss) && steepness > s.flat(loss)/2
		})
		left = max(left, leastIterations/10)
	}

	var best Optimum
	var firstFlat []float64
	polish := polishWork / work
	s.descend(at, s.exact, func(loss, steepness float64) bool {
		flat := steepness <= s.flat(loss)
		best = Optimum{Loss: loss, Separable: s.separates(loss), Unfinished: !flat}
		if flat && firstFlat == nil {
			firstFlat = slices.Clone(at)
		}
		left, polish = left-1, polish-1
		return !best.Separable && left > 0 && (!flat || polish > 0)
	})
	switch {
	case best.Separable:
		best = Optimum{Separable: true}
	case best.Loss < exactFit*p.Baseline:
		best = Optimum{Attained: true}
	case !best.Unfinished:
		best.Attained = !p.Classifies() || floats.Distance(firstFlat, at, 2) < drift
	}
	best.Params = make([]float64, len(at))
	s.basis.toParams(best.Params, at)
	return best
}

// descend moves a point in whitened coordinates for as long as goOn says so.
func (s *optimumSearch) descend(at []float64, over pass, goOn func(loss, steepness float64) bool) {
	const pairBytes = 16 // for each parameter
	memory := min(mostMemory, max(leastMemory, memoryBytes/(pairBytes*len(at))))
	params := make([]float64, len(at))
	whitened := func(at, gradient []float64) float64 {
		s.basis.toParams(params, at)
		loss := over(params, gradient)
		s.basis.whitenGradient(gradient)
		return loss
	}
	optim.Minimize(at, memory, whitened, func(loss float64, gradient []float64) bool {
		return goOn(loss, floats.Norm(gradient, 2)) && s.ctx.Err() == nil
	})
}

// flat is the longest gradient that shows a minimum at a loss. That of a regression has the target's units.
func (s *optimumSearch) flat(loss float64) float64 {
	if s.problem.Classifies() {
		return flatGradient
	}
	const exactFit = 1e-10 // of the loss of guessing
	return flatGradient * math.Sqrt(max(loss, exactFit*s.problem.Baseline))
}

// separates reports whether a mean loss proves that every row is classified
// rightly: all the rows together lose less than one wrong row would.
func (s *optimumSearch) separates(loss float64) bool {
	wrongRow := math.Ln2
	if s.problem.Shape().Head == model.Sigmoid {
		wrongRow = 0.125 // ½(½)²
	}
	return s.problem.Classifies() && loss*float64(s.problem.TrainRows) < wrongRow/2
}
