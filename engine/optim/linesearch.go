package optim

import "math"

// A trial is the loss at some length along a line, and its slope along the line.
type trial struct{ length, loss, slope float64 }

// A lineSearch looks for a length that meets the strong Wolfe conditions: the loss
// has fallen enough, and its slope has flattened enough (Nocedal and Wright, 2006, §3.5).
type lineSearch struct {
	start      trial
	resolution float64 // the least share of the loss by which it can be seen to fall
	try        func(length float64) trial
}

const (
	enoughFall = 1e-4 // of the fall that the first slope promises
	enoughFlat = 0.9  // of the first slope
	mostTrials = 25
	growth     = 4   // of the length, while the loss is still falling steeply
	margin     = 0.1 // of a bracket, that a trial keeps from its ends
)

// run returns the trial that it settles on, which is always the last that was tried.
// Where the conditions can't be met, as at a corner, that is the lowest; and it is
// the start if none was lower.
func (s lineSearch) run(length float64) trial {
	// Once high is known, an acceptable length lies between it and low, the best so far.
	low, high, last := s.start, trial{length: math.Inf(1)}, s.start
	for range mostTrials {
		if promise := -s.start.slope * math.Abs(length-low.length); !(promise > s.resolution*math.Abs(low.loss)) {
			break
		}
		last = s.try(length)
		switch {
		case !s.fallsEnough(last) || last.loss >= low.loss:
			high = last
		case math.Abs(last.slope) <= -enoughFlat*s.start.slope:
			return last
		case (last.slope > 0) == (high.length > last.length): // it has passed the bottom
			low, high = last, low
		default:
			low = last
		}
		length = nextLength(low, high)
	}
	if last.length != low.length {
		return s.try(low.length)
	}
	return low
}

// fallsEnough is false wherever the loss or its slope is undefined, so the search backs away from there.
func (s lineSearch) fallsEnough(t trial) bool {
	defined := !math.IsNaN(t.slope) && !math.IsInf(t.slope, 0) && !math.IsInf(t.loss, 0)
	return defined && t.loss <= s.start.loss+enoughFall*t.length*s.start.slope
}

// nextLength is the bottom of the cubic that fits both ends of the bracket, kept well inside it.
func nextLength(low, high trial) float64 {
	if math.IsInf(high.length, 1) {
		return growth * low.length
	}
	width := high.length - low.length
	bend := low.slope + high.slope - 3*(high.loss-low.loss)/width
	root := math.Copysign(math.Sqrt(bend*bend-low.slope*high.slope), width)
	share := 1 - (high.slope+root-bend)/(high.slope-low.slope+2*root)
	if math.IsNaN(share) {
		share = 1.0 / growth
	}
	return low.length + width*min(max(share, margin), 1-margin)
}
