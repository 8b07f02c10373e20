package plot

import (
	"math"
	"slices"
)

// Values beyond these sizes count as zero and as infinite.
const (
	tiny = 1e-290
	huge = 1e150
)

// A span is a range of values that grows to hold more.
type span struct{ low, high, lowestPositive float64 }

func emptySpan() span { return span{low: math.Inf(1), high: math.Inf(-1), lowestPositive: math.Inf(1)} }

func (s *span) add(values ...float64) {
	for _, value := range values {
		if !(math.Abs(value) < huge) {
			continue
		}
		s.low, s.high = min(s.low, value), max(s.high, value)
		if value > tiny {
			s.lowestPositive = min(s.lowestPositive, value)
		}
	}
}

// extent is what a y axis has to choose among.
type extent struct {
	starts span // the curves' first values
	all    span // the curves, but of those that diverged only the start and what lies near it
	later  span // the same after the first columns
}

func (e *extent) add(curve Curve, x Axis) {
	const columns, earlyColumns = 64, 3
	buckets := bucketsOf(curve, x, columns)
	if len(buckets) == 0 {
		return
	}
	start, previous := curve.y(0), curve.y(max(0, buckets[0].from-1))
	e.starts.add(start)
	if buckets[0].from == 0 || !curve.Diverged {
		e.all.add(previous)
	}
	for i, b := range buckets {
		if len(b.sample) == 0 {
			continue
		}
		low, high := b.low, b.high
		if n, noisy := noiseAt(buckets, i, reachAmong(columns)); noisy {
			if curve.Moving && i == len(buckets)-1 {
				continue
			}
			low = n.low
		}
		if curve.Diverged {
			high = min(high, start)
			low = max(min(low, high), start-headroom*max(1, math.Abs(start)))
		}
		e.all.add(low, high)
		if i >= earlyColumns || i == len(buckets)-1 {
			e.later.add(high)
			if b.from > 0 && x.Share(curve.x(b.from)-curve.x(b.from-1)+x.Low) > 1.0/columns {
				e.later.add(previous) // a line that is columns long starts there
			}
		}
		previous = curve.y(b.to - 1)
	}
	if last := buckets[len(buckets)-1]; !curve.Moving && !curve.Diverged {
		e.all.add(curve.y(max(0, last.to-1)), curve.y(min(last.to, curve.Len-1)))
	}
}

func extentOf(curves []Curve, x Axis) extent {
	e := extent{starts: emptySpan(), all: emptySpan(), later: emptySpan()}
	for _, curve := range curves {
		curve = curve.defined()
		e.add(curve, x)
		if curve.Band != nil {
			e.add(curve.edge(0), x)
			e.add(curve.edge(1), x)
		}
	}
	return e
}

// Lowered is a y axis that goes on down to the lowest of the curves along x, if it can show that.
func (a Axis) Lowered(curves []Curve, x Axis) Axis {
	all := extentOf(curves, x).all
	if a.Log {
		all.low = all.lowestPositive
	}
	a.Low = min(a.Low, all.low)
	return a
}

// headroom is how many times its start a curve may reach before it leaves the chart.
const headroom = 4

// Covering returns a y axis for the part of the curves that lies along x. A curve
// that explodes is let off the top, where it can't flatten the rest, and so is a
// plunge in the first columns. The axis is logarithmic only if no value is negative.
func Covering(curves []Curve, x Axis, log bool) Axis {
	const (
		deepest = 1e-40 // share of the top, below which a curve leaves a log axis
		costly  = 0.25  // share of the axis, from which a plunge is left out
		plunge  = 3     // times what follows it
	)
	e := extentOf(curves, x)
	low, high, start := e.all.low, e.all.high, e.starts.high
	if low > high {
		return Axis{High: 1}
	}
	if log = log && low >= 0 && high > tiny; log {
		low = e.all.lowestPositive
	}
	floor := min(0, low)
	if start >= low && start > floor {
		most := floor + headroom*(start-floor)
		if log { // where the axis is long, a little more costs little
			most = max(most, start*math.Pow(start/low, 0.25))
		}
		high = min(high, most)
	}
	brief := x.Low == 0 && e.later.high > low && e.later.high-floor < (high-floor)/plunge
	if brief && (Axis{Low: low, High: high, Log: log}).Share(e.later.high) < 1-costly {
		high = e.later.high
	}
	if low >= high && high > tiny { // nothing has moved yet
		low = high / plunge
	}
	if log && low <= high/2 {
		return logAround(max(low, high*deepest), high)
	}
	axis := Around(low, high)
	axis.Log = log
	return axis
}

// logAround is Around for a log axis. The longer it is, the rounder its ends.
func logAround(low, high float64) Axis {
	leadings := []float64{1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8}
	switch decades := math.Log10(high / low); {
	case decades > 8:
		leadings = leadings[:1]
	case decades > 3:
		leadings = []float64{1, 2, 5}
	}
	decade := math.Pow10(int(math.Floor(math.Log10(low))))
	below := slices.DeleteFunc(slices.Clone(leadings), func(leading float64) bool { return leading > 1 && leading*decade > low })
	return Axis{Low: slices.Max(below) * decade, High: roundUpTo(high, leadings...), Log: true}
}

// Bounds is the smallest box that holds the finite points.
func Bounds(points ...XY) (low, high XY) {
	points = slices.DeleteFunc(slices.Clone(points), func(p XY) bool { return !finite(p) })
	if len(points) == 0 {
		return XY{}, XY{}
	}
	low, high = points[0], points[0]
	for _, p := range points {
		low, high = XY{min(low[0], p[0]), min(low[1], p[1])}, XY{max(high[0], p[0]), max(high[1], p[1])}
	}
	return low, high
}

func finite(p XY) bool { return math.Abs(p[0])+math.Abs(p[1]) < huge }
