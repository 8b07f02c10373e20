package problem

import (
	"cmp"
	"math"
	"slices"

	"descent/engine/formula"
	"descent/engine/optim"
)

// A spot is a place on a surface, with the loss and the gradient there.
type spot struct {
	at, gradient [2]float64
	loss         float64
}

func (s spot) defined() bool { return finite(s.loss) && finite(s.steepness()) }

func (s spot) steepness() float64 { return math.Hypot(s.gradient[0], s.gradient[1]) }

func distance(a, b [2]float64) float64 { return math.Hypot(a[0]-b[0], a[1]-b[1]) }

func byLoss(a, b spot) int { return cmp.Compare(a.loss, b.loss) }

// A survey looks a formula over in a few milliseconds. It samples ever wider grids
// round the origin, and descends from their dips. It can miss a minimum, but checks each that it finds.
type survey struct {
	*formula.Surface
	minima  []spot  // the lowest first, and of equals the nearest to the origin
	lowest  float64 // of all the losses that were seen
	central *spot   // the sample nearest to the origin at which the formula is defined
}

// gridReaches are the half-widths of the grids. No grid point is a round number, where formulas are often special.
var gridReaches = []float64{4.1, 41, 410, 4100}

const (
	gridPoints    = 32 // along each side
	mostDescents  = 12 // from one grid
	descentSteps  = 100
	descentMemory = 5
	sameMinimum   = 1e-3 // is the distance within which two are one
	lossRounding  = 1e-9
)

func surveyOf(f *formula.Surface) *survey {
	s := &survey{Surface: f, lowest: math.Inf(1)}
	for i, reach := range gridReaches {
		dips := s.dips(reach)
		for _, dip := range dips[:min(len(dips), mostDescents)] {
			// The wide grids serve only to find what is lower.
			if i == 0 || len(s.minima) == 0 || dip.loss < s.minima[0].loss {
				s.descend(dip)
			}
		}
	}
	return s
}

func (s *survey) look(at [2]float64) spot {
	if s.Variables == 1 {
		at[1] = 0
	}
	here := spot{at: at}
	here.loss, here.gradient[0], here.gradient[1] = s.At(at[0], at[1])
	if here.loss < s.lowest {
		s.lowest = here.loss
	}
	return here
}

// dips returns the points of a grid that have no lower neighbour, the lowest first.
func (s *survey) dips(reach float64) (dips []spot) {
	columns, rows := gridPoints, gridPoints
	if s.Variables == 1 {
		columns, rows = gridPoints*gridPoints/8, 1
	}
	along := func(i, of int) float64 { return reach * (float64(2*i+1)/float64(of) - 1) }
	grid := make([]spot, columns*rows)
	for i := range grid {
		grid[i] = s.look([2]float64{along(i%columns, columns), along(i/columns, rows)})
	}
	for i, here := range grid {
		if !here.defined() {
			continue
		}
		if s.central == nil || distance(here.at, origin) < distance(s.central.at, origin) {
			s.central = &grid[i]
		}
		isDip := true
		for row := max(0, i/columns-1); row <= min(rows-1, i/columns+1); row++ {
			for column := max(0, i%columns-1); column <= min(columns-1, i%columns+1); column++ {
				isDip = isDip && !(grid[row*columns+column].loss < here.loss)
			}
		}
		if isDip {
			dips = append(dips, here)
		}
	}
	slices.SortStableFunc(dips, func(a, b spot) int {
		return cmp.Or(byLoss(a, b), cmp.Compare(distance(a.at, origin), distance(b.at, origin)))
	})
	return dips
}

var origin [2]float64

// descend follows the surface down, and keeps where it ends if that is a new minimum.
func (s *survey) descend(from spot) {
	at, steps := from.at, 0
	loss := func(x, gradient []float64) float64 {
		here := s.look([2]float64(x))
		copy(gradient, here.gradient[:])
		return here.loss
	}
	optim.Minimize(at[:], descentMemory, loss, func(float64, []float64) bool {
		steps++
		return steps < descentSteps
	})
	end := s.feelDown(s.look(at))
	if tidy := s.look(roundedTo(end.at, 1e-6)); tidy.loss <= end.loss { // so that the bottom of abs(x) is 0, and not 1e-17
		end = tidy
	}
	known := slices.ContainsFunc(s.minima, func(m spot) bool { return distance(m.at, end.at) < sameMinimum })
	if known || !s.isMinimum(end, sameMinimum) && !s.isMinimum(end, 100*sameMinimum) {
		return
	}
	s.minima = append(s.minima, end)
	slices.SortStableFunc(s.minima, func(a, b spot) int {
		if isBelow(a.loss, b.loss) || isBelow(b.loss, a.loss) {
			return byLoss(a, b)
		}
		return cmp.Compare(distance(a.at, origin), distance(b.at, origin))
	})
}

// feelDown goes on from a corner, such as that of abs, where a gradient is no guide.
// It tries steps all round, and halves them whenever none is lower.
func (s *survey) feelDown(from spot) spot {
	const flat, longest, shortest, mostRounds = 1e-6, 0.1, 1e-7, 60
	for round, length := 0, longest; round < mostRounds && length > shortest && from.steepness() > flat; round++ {
		around := slices.DeleteFunc(s.ring(from, length), func(near spot) bool { return !(near.loss < from.loss) })
		if len(around) == 0 {
			length /= 2
		} else {
			from = slices.MinFunc(around, byLoss)
		}
	}
	return from
}

// ring looks at the surface in all directions from a spot.
func (s *survey) ring(centre spot, radius float64) []spot {
	directions := 16
	if s.Variables == 1 {
		directions = 2
	}
	around := make([]spot, directions)
	for i := range around {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(directions))
		around[i] = s.look([2]float64{centre.at[0] + radius*cos, centre.at[1] + radius*sin})
	}
	return around
}

func isBelow(a, b float64) bool { return a < b-lossRounding*max(1, math.Abs(b)) }

func roundedTo(at [2]float64, unit float64) [2]float64 {
	perUnit := math.Round(1 / unit)
	return [2]float64{math.Round(at[0]*perUnit) / perUnit, math.Round(at[1]*perUnit) / perUnit}
}

// isMinimum reports whether the loss rises all round a spot, at some distance. The edge of
// the domain is no minimum, nor is a plateau, nor a pole, where the slope grows on the way in.
func (s *survey) isMinimum(centre spot, radius float64) bool {
	ring, higher, steepest := s.ring(centre, radius), 0, 0.0
	for _, around := range ring {
		if !(around.loss >= centre.loss) {
			return false
		}
		if around.loss > centre.loss {
			higher++
		}
		steepest = max(steepest, around.steepness())
	}
	return higher > len(ring)/2 && centre.defined() && centre.steepness() <= 2*steepest
}

// floor is the loss at the lowest minimum, or NaN if there is none or the surface was seen to go lower.
func (s *survey) floor() float64 {
	if len(s.minima) == 0 || isBelow(s.lowest, s.minima[0].loss) {
		return math.NaN()
	}
	return s.minima[0].loss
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

// start is a round place near the focus, where the surface slopes. It reports false if there is none.
func (s *survey) start() (at [2]float64, ok bool) {
	focus := s.look(s.focus())
	highest := s.highestStart()
	var sloping []spot
	for _, scale := range []float64{1, 0.5, 0.2, 0.1, 0.01, 0.001, 10} {
		for _, offset := range startOffsets {
			place := [2]float64{focus.at[0] + scale*offset[0], focus.at[1] + scale*offset[1]}
			here := s.look(roundedTo(place, math.Pow(10, math.Floor(math.Log10(min(1, scale)))-1)))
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
