package plot

import (
	"math"
	"slices"
)

// A ruler is an axis laid over cells so that its ticks fall on their centres.
type ruler struct {
	Axis
	cells int
	ticks []float64
}

func (r ruler) position(value float64) float64 { return r.Share(value) * float64(r.cells-1) }

// cell is the index of the cell that holds a value, from the axis's low end.
func (r ruler) cell(value float64) int { return int(math.Round(r.position(value))) }

// A rhythm lists the round values of one kind on an axis, such as the multiples of 5.
type rhythm func(Axis) []float64

func multiples(step float64) rhythm {
	return func(a Axis) (ticks []float64) {
		first := math.Ceil(a.Low/step - slack)
		for i := range int(math.Floor(a.High/step+slack)-first) + 1 {
			if tick := (first + float64(i)) * step; tick > 0 || !a.Log {
				ticks = append(ticks, tick)
			}
		}
		return ticks
	}
}

// powers is the leading digits times every stride-th power of ten.
func powers(stride int, leadings ...float64) rhythm {
	return func(a Axis) (ticks []float64) {
		first := stride * int(math.Floor(math.Log10(a.Low)/float64(stride)))
		for exponent := first; math.Pow10(exponent) <= a.High*(1+slack); exponent += stride {
			for _, leading := range leadings {
				if tick := leading * math.Pow10(exponent); tick >= a.Low*(1-slack) && tick <= a.High*(1+slack) {
					ticks = append(ticks, tick)
				}
			}
		}
		return ticks
	}
}

// rhythms lists those that might suit an axis with room for about so many ticks, finest first.
func (a Axis) rhythms(most int) (all []rhythm) {
	const coarser = 1.5 // is enough to reach the next round step
	decades := a.even(a.High) - a.even(a.Low)
	if !a.Log || decades < 1 {
		for step := roundUp((a.High - a.Low) / float64(most+1)); step > 0 && step <= a.High-a.Low; step = roundUp(step * coarser) {
			all = append(all, multiples(step))
		}
	}
	if a.Log {
		all = append(all, powers(1, 1, 2, 5), powers(1, 1, 3), powers(1, 1, 2), powers(1, 1, 5))
		for _, stride := range []int{1, 2, 3, 4, 5, 10, 20, 50} {
			all = append(all, powers(stride, 1))
		}
	}
	return all
}

// Ticks returns round values on the axis: as many as it can, up to most.
func (a Axis) Ticks(most int) (ticks []float64) {
	for _, rhythm := range a.rhythms(most) {
		if found := rhythm(a); len(found) <= most && len(found) > len(ticks) {
			ticks = found
		}
	}
	return ticks
}

// offCentre is how far, in cells, a tick's value may lie from the centre of its cell.
const offCentre = 0.25

// over returns a ruler that covers the axis in so many cells, with ticks at least
// spacing cells apart. It widens the axis as little as it can to bring them onto cells.
func (a Axis) over(cells, spacing int) ruler {
	const (
		enough    = 6    // ticks, past which more are no better
		leastUsed = 0.4  // of the ruler's length, by the axis
		tickWorth = 0.04 // of the axis's length, given up for one more tick
	)
	best := ruler{Axis: a, cells: cells, ticks: []float64{a.Low, a.High}}
	bestScore := 0.0
	for _, rhythm := range a.rhythms(max(2, cells/spacing)) {
		ticks := rhythm(a)
		if len(ticks) < 2 || len(ticks) > cells {
			continue
		}
		first, last := ticks[0], ticks[len(ticks)-1]
		for apart := int((a.Share(last)-a.Share(first))*float64(cells-1) + slack); apart >= spacing; apart-- {
			r := a.pinned(first, last, apart, cells)
			used := r.Share(a.High) - r.Share(a.Low)
			if !(used > leastUsed) {
				break
			}
			r.ticks = rhythm(r.Axis)
			if r.Share(a.High) > 1+slack || !r.exact(spacing) {
				continue
			}
			if score := used + tickWorth*float64(min(enough, len(r.ticks))); score > bestScore+slack {
				best, bestScore = r, score
			}
			break
		}
	}
	return best
}

// across returns a ruler for columns, which are narrow enough for each tick to take the nearest.
func (a Axis) across(cells int, format Format) ruler {
	const gap = 4 // between labels
	r := ruler{Axis: a, cells: cells}
	for _, rhythm := range slices.Backward(a.rhythms(cells / gap)) {
		ticks := rhythm(a)
		if len(ticks) < 2 {
			continue
		}
		widest := gutter(ruler{ticks: ticks}, format) - 1
		if r.position(ticks[1])-r.position(ticks[0]) < float64(widest+gap) && r.ticks != nil {
			break
		}
		r.ticks = ticks
	}
	return r
}

// pinned is the ruler from just below a.Low on which first and last lie on cells that are so many apart.
func (a Axis) pinned(first, last float64, apart, cells int) ruler {
	perCell := (a.Share(last) - a.Share(first)) / float64(apart)
	low := a.Share(first) - math.Ceil(a.Share(first)/perCell-slack)*perCell
	return ruler{Axis: Axis{Low: a.Value(low), High: a.Value(low + perCell*float64(cells-1)), Log: a.Log}, cells: cells}
}

// exact reports whether every tick is on its cell's centre, with room around it.
func (r ruler) exact(spacing int) bool {
	for i := 1; i < len(r.ticks); i++ {
		if r.cell(r.ticks[i])-r.cell(r.ticks[i-1]) < spacing {
			return false
		}
	}
	return !slices.ContainsFunc(r.ticks, func(tick float64) bool {
		return math.Abs(r.position(tick)-float64(r.cell(tick))) > offCentre
	})
}

// stepped returns a ruler around a middle value, with a tick every so many cells.
func stepped(middle, step float64, cellsPerStep, cells int) ruler {
	perCell := step / float64(cellsPerStep)
	first := math.Round(middle/perCell - float64(cells-1)/2)
	axis := Axis{Low: first * perCell, High: (first + float64(cells-1)) * perCell}
	return ruler{Axis: axis, cells: cells, ticks: multiples(step)(axis)}
}
