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
	sameMinimum   = 1e-3              // is the distance within which two are one
	wideRing      = 100 * sameMinimum // shows the rise round a minimum that is very flat
	placeRounding = 1e-6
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
	tidy := s.look(roundedTo(end.at, placeRounding))
	if tidy.loss <= end.loss { // so that the bottom of abs(x) is 0, and not 1e-17
		end = tidy
	}
	known := slices.ContainsFunc(s.minima, func(m spot) bool { return distance(m.at, end.at) < sameMinimum })
	if known || !s.isMinimum(end, sameMinimum) && !s.isMinimum(end, wideRing) {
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
