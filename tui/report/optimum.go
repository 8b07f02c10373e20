package report

import (
	"math"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/look"
)

// OptimumLine says what a search for the lowest training loss found, and no more.
func OptimumLine(s *problem.Setup, o *analyze.Optimum) string {
	const digits = 6
	loss := look.Short(o.Loss, digits)
	switch {
	case o.Separable:
		return "optimum: the classes are separable, so the training loss can get as near to 0 as you like"
	case o.Attained:
		return "optimum: the lowest possible training loss is " + loss
	case !o.Unfinished:
		return "optimum: the training loss can get as near to " + loss + " as you like, as some weights grow, but no lower"
	case !math.IsNaN(o.Loss):
		return "optimum: not sure; the lowest training loss that was found is " + loss
	case s.IsSurface():
		return "optimum: no lowest point was found"
	case len(s.Shape().Hidden) > 0:
		return "optimum: not known, as a network with hidden layers has many minima"
	}
	return "optimum: not known, as the model is too large to search"
}

// OptimumLegend says what a chart of the loss above the optimum measures from. That is nil during the search.
func OptimumLegend(o *analyze.Optimum) string {
	const digits = 6
	switch {
	case o == nil:
		return "finding the lowest loss…"
	case o.Separable:
		return "separable: no minimum, loss → " + look.Short(o.Loss, look.LossDigits)
	case o.Unfinished:
		return "lowest loss found: " + look.Short(o.Loss, digits)
	}
	return "lowest possible loss: " + look.Short(o.Loss, digits)
}

// optimumLoss is left out of the JSON if there was no search, and is null unless that is sure.
func optimumLoss(o *analyze.Optimum) *Number {
	switch {
	case o == nil:
		return nil
	case o.Unfinished:
		return new(Number(math.NaN()))
	}
	return new(Number(o.Loss))
}
