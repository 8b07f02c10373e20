package plot

import (
	"math"
	"slices"
	"sort"
)

// A bucket sums up the points of a curve that fall in one column.
type bucket struct {
	from, to   int // the points' indexes
	low, high  float64
	turns      int       // changes of direction
	peak, foot float64   // its highest turning point, and where the climb to it began
	sample     []float64 // some of its values, sorted
}

const sampleSize = 24

// bucketsOf divides a curve among columns, as far as it reaches.
func bucketsOf(curve Curve, x Axis, columns int) (buckets []bucket) {
	upTo := func(edge float64) int {
		limit := x.Value(edge / float64(columns-1))
		return sort.Search(curve.Len, func(i int) bool { return curve.x(i) >= limit })
	}
	next := upTo(-0.5)
	previous, foot, rising := math.NaN(), math.NaN(), false
	for column := 0; column < columns && next < curve.Len; column++ {
		b := bucket{from: next, to: upTo(float64(column) + 0.5), low: math.Inf(1), high: math.Inf(-1), peak: math.Inf(-1)}
		stride := (b.to-b.from)/sampleSize | 1 // odd, so as not to fall in step with a zigzag
		for i := b.from; i < b.to; i++ {
			y := curve.y(i)
			if math.IsNaN(y) {
				continue
			}
			if rising && y < previous || !rising && y > previous {
				b.turns++
				rising = !rising
				foot = previous
			}
			if rising && y > b.peak {
				b.peak, b.foot = y, foot
			}
			if (i-b.from)%stride == 0 || len(b.sample) == 0 {
				b.sample = append(b.sample, y)
			}
			b.low, b.high, previous = min(b.low, y), max(b.high, y), y
		}
		slices.Sort(b.sample)
		buckets, next = append(buckets, b), b.to
	}
	return buckets
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}

// near returns the items within reach of the i-th.
func near[T any](items []T, i, reach int) []T {
	return items[max(0, i-reach):min(len(items), i+reach+1)]
}

// middle is the median of one figure of the buckets that have points.
func middle(buckets []bucket, of func(bucket) float64) float64 {
	var figures []float64
	for _, b := range buckets {
		if len(b.sample) > 0 {
			figures = append(figures, of(b))
		}
	}
	slices.Sort(figures)
	return quantile(figures, 0.5)
}

// noise is what a curve does around a column where it turns too often to be followed.
type noise struct{ median, low, high, usualPeak float64 }

// bandTail is the share of values that a band of noise leaves out on each side.
const bandTail = 0.1

// noiseAt looks at the columns within reach of the i-th.
func noiseAt(buckets []bucket, i, reach int) (n noise, noisy bool) {
	const leastTurns = 5
	around := near(buckets, i, reach+1)
	turns, points := 0, 0
	for _, b := range around {
		turns, points = turns+b.turns, points+b.to-b.from
	}
	// With under one and a half points a column, each step can be drawn.
	if turns < leastTurns || 2*points < 3*len(around) || len(buckets[i].sample) == 0 {
		return noise{}, false
	}
	// A window that is as wide on both sides leaves a steady fall as it is. It
	// keeps out of the first column, which often holds a plunge.
	even := min(reach, max(0, i-1), len(buckets)-1-i)
	var pool []float64
	for _, b := range near(buckets, i, (even+1)/2) {
		pool = append(pool, b.sample...)
	}
	slices.Sort(pool)
	return noise{
		median:    middle(near(buckets, i, even), func(b bucket) float64 { return quantile(b.sample, 0.5) }),
		low:       quantile(pool, bandTail),
		high:      quantile(pool, 1-bandTail),
		usualPeak: middle(around, func(b bucket) float64 { return b.high }),
	}, true
}

// A Level is a curve in one column, in shares of the y axis.
type Level struct {
	Line      float64
	Low, High float64 // of the band, or equal to Line
	noisy     bool
}

func (l Level) width() float64 { return l.High - l.Low }

// A Trace is a curve reduced to columns.
type Trace struct {
	Start  float64 // where the line enters its first column
	Levels []Level // up to the column where the curve or the chart ends
}

// visibleRise is the least share of the axis that counts as a spike.
const visibleRise = 0.04

// height is a value's share of the y axis, kept finite.
func (c Chart) height(y float64) float64 {
	const far = 100
	return max(-far, min(far, c.Y.Share(y)))
}

// heightAt follows the straight line between a curve's points.
func (c Chart) heightAt(curve Curve, x float64) float64 {
	next := sort.Search(curve.Len, func(i int) bool { return curve.x(i) > x })
	switch next {
	case 0:
		return c.height(curve.y(0))
	case curve.Len:
		return c.height(curve.y(next - 1))
	}
	along := (x - curve.x(next-1)) / (curve.x(next) - curve.x(next-1))
	return (1-along)*c.height(curve.y(next-1)) + along*c.height(curve.y(next))
}

// Trace reduces a curve to columns. A calm curve is followed, with its extremes.
// Noise becomes a median line in a band, from which a lone spike still rises.
// Either way the line ends at the curve's last value.
func (c Chart) Trace(curve Curve, columns int) Trace {
	curve = curve.defined()
	trace := c.line(curve, columns)
	if curve.Band == nil {
		return trace
	}
	lows, highs := c.line(curve.edge(0), columns), c.line(curve.edge(1), columns)
	for i := range trace.Levels {
		trace.Levels[i].Low, trace.Levels[i].High = lows.Levels[i].Line, highs.Levels[i].Line
	}
	return trace
}

// reachAmong is how many columns on each side count as a column's surroundings.
func reachAmong(columns int) int { return max(2, columns/40) }

func (c Chart) line(curve Curve, columns int) Trace {
	buckets := bucketsOf(curve, c.X, columns)
	if len(buckets) == 0 {
		return Trace{}
	}
	start := c.heightAt(curve, c.X.Low)
	trace := Trace{Start: start, Levels: make([]Level, len(buckets))}
	for i, b := range buckets {
		edge := c.heightAt(curve, c.X.Value((float64(i)+0.5)/float64(columns-1)))
		if n, noisy := noiseAt(buckets, i, reachAmong(columns)); noisy {
			trace.Levels[i] = c.noisyLevel(b, n)
		} else {
			trace.Levels[i] = c.calmLevel(b, start, edge)
		}
		start = trace.Levels[i].Line
	}
	trace.dropSlopes()
	if last := len(buckets) - 1; buckets[last].to == curve.Len {
		trace.endAt(c.height(curve.y(curve.Len - 1)))
	}
	return trace
}

// calmLevel is where the curve leaves a column, unless it went further inside it.
func (c Chart) calmLevel(b bucket, enters, leaves float64) Level {
	line := leaves
	if len(b.sample) > 0 {
		over := c.height(b.high) - enters
		under := min(enters, leaves) - c.height(b.low)
		switch {
		case over > 0 && over >= min(under, visibleRise):
			line = max(leaves, c.height(b.high))
		case under > 0:
			line = c.height(b.low)
		}
	}
	return Level{Line: line, Low: line, High: line}
}

func (c Chart) noisyLevel(b bucket, n noise) Level {
	level := Level{Line: c.height(n.median), Low: c.height(n.low), High: c.height(n.high), noisy: true}
	// A spike stands clear of both the band and the usual peaks, by about as much as either is high.
	peak, usual := c.height(b.peak), c.height(n.usualPeak)
	clearance := max(visibleRise, 0.75*level.width(), 1.25*(usual-level.Line))
	if peak-max(level.High, usual) > clearance && peak-c.height(b.foot) > clearance {
		level.Line, level.noisy = peak, false
	}
	return level
}

// dropSlopes removes the band where it is wide only because the line is steep.
func (t Trace) dropSlopes() {
	const mostlySlope = 0.6
	for i := range t.Levels {
		level, before, after := &t.Levels[i], t.Start, t.Levels[min(i+1, len(t.Levels)-1)].Line
		if i > 0 {
			before = t.Levels[i-1].Line
		}
		if steady := (before-level.Line)*(level.Line-after) > 0; steady && math.Abs(before-after) > mostlySlope*level.width() {
			level.Low, level.High = level.Line, level.Line
		}
	}
}

// endAt makes the line end at a height. A spike in the last column moves to the one before.
func (t Trace) endAt(height float64) {
	last := len(t.Levels) - 1
	end := &t.Levels[last]
	if !end.noisy && last > 0 && end.Line > max(height, t.Levels[last-1].Line) {
		t.Levels[last-1].Line, t.Levels[last-1].noisy = end.Line, false
	}
	if end.Low == end.High {
		end.Low, end.High = height, height
	}
	end.Line, end.noisy = height, false
}
