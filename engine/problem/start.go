package problem

import "math"

// StartingAt returns the problem with other start values, as --init would give them.
func (p *Problem) StartingAt(params []float64) (*Problem, error) {
	q := *p
	q.Spec.Init = numbersText(params)
	q.Given.Init = q.Spec.Init
	return &q, q.begin()
}

// focus is the place that a race is about: the lowest minimum, or else the origin or what is defined near it.
func (s *survey) focus() [2]float64 {
	switch {
	case len(s.minima) > 0:
		return s.minima[0].at
	case s.central != nil && distance(s.central.at, origin) > 1:
		return s.central.at
	}
	return origin
}

// startOffsets lead from the focus to a start. They are off the axes and the diagonals,
// along which a symmetrical surface would keep every lane.
var startOffsets = [][2]float64{{-2.3, 1.6}, {2.3, 1.6}, {2.3, -1.6}, {-2.3, -1.6}}

// startScales stretch those offsets, and are tried in this order.
var startScales = []float64{1, 0.5, 0.2, 0.1, 0.01, 0.001, 10}

// start is a round place near the focus, where the surface slopes. It reports false if there is none.
func (s *survey) start() (at [2]float64, ok bool) {
	focus := s.look(s.focus())
	highest := s.highestStart()
	var sloping []spot
	for _, scale := range startScales {
		const digits = 2 // of the offset, that a start keeps
		unit := math.Pow(10, math.Floor(math.Log10(min(1, scale)))-(digits-1))
		for _, offset := range startOffsets {
			place := [2]float64{focus.at[0] + scale*offset[0], focus.at[1] + scale*offset[1]}
			here := s.look(roundedTo(place, unit))
			if !here.defined() || here.steepness() == 0 {
				continue
			}
			if len(s.minima) == 0 || leadsTo(here, focus) && here.loss <= highest {
				return here.at, true
			}
			sloping = append(sloping, here)
		}
	}
	if len(sloping) > 0 {
		return sloping[0].at, true
	}
	if s.central != nil {
		return s.central.at, true
	}
	return origin, false
}

// highestStart keeps a start from being so far up that the ridge between two minima looks flat from there.
func (s *survey) highestStart() float64 {
	const ridgesHigh = 8
	if len(s.minima) < 2 {
		return math.Inf(1)
	}
	a, b := s.minima[0], s.minima[1]
	ridge := s.look([2]float64{(a.at[0] + b.at[0]) / 2, (a.at[1] + b.at[1]) / 2})
	if !isBelow(b.loss, ridge.loss) {
		return math.Inf(1)
	}
	return a.loss + ridgesHigh*(ridge.loss-a.loss)
}

// leadsTo reports whether the slope at a spot is towards a minimum, and is neither a plateau's nor a cliff's.
func leadsTo(from, minimum spot) bool {
	const gentlest, steepest = 0.2, 8 // a bowl has 2, and xⁿ has n
	height := from.loss - minimum.loss
	promise := from.gradient[0]*(from.at[0]-minimum.at[0]) + from.gradient[1]*(from.at[1]-minimum.at[1])
	return height > 0 && promise >= gentlest*height && promise <= steepest*height
}

// minimaNear returns the minima that belong in one picture with a start and the focus.
func (s *survey) minimaNear(start [2]float64) (near [][2]float64) {
	const leastReach, beyondStart = 4, 1.5
	reach := max(leastReach, beyondStart*distance(start, s.focus()))
	for _, m := range s.minima {
		if distance(m.at, s.focus()) <= reach {
			near = append(near, m.at)
		}
	}
	return near
}
