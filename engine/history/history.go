// Package history keeps a lane's measurements in bounded memory.
package history

import (
	"slices"
	"sort"
)

// Point is a lane measured after some step. What is absent is NaN.
type Point struct {
	Step      int
	Epoch     float64 // a fraction inside an epoch
	Seconds   float64 // of compute time
	Passes    float64 // over the training rows: the rows' gradients or losses worked out, over N
	TrainLoss float64
	TestLoss  float64
	TestError float64
	At        [2]float64 // the parameters, of a model that has just two
}

// Series is points in step order. Its methods never change a point that an
// earlier value of the series can see, so snapshots share it without copying;
// but only one of those values may be added to.
type Series []Point

// Last is the latest point. The series must have one.
func (s Series) Last() Point { return s[len(s)-1] }

// Add appends p, unless its step is there already. At the limit, the series is
// first thinned to half or less.
func (s Series) Add(p Point, limit int) Series {
	if len(s) > 0 && s.Last().Step >= p.Step {
		return s
	}
	if len(s) >= limit {
		s = s.thin(limit)
	}
	return append(s, p)
}

// Within is the series, thinned if it has more points than a limit.
func (s Series) Within(limit int) Series {
	if len(s) <= limit {
		return s
	}
	return s.thin(limit)
}

// thin keeps the first, lowest, highest and last point of each bucket of steps,
// so that spikes survive. Early buckets are narrow, as most happens there.
func (s Series) thin(limit int) Series {
	const pointsPerBucket = 32 // of the limit; at most four are kept, and the early buckets are extra
	buckets := limit / pointsPerBucket
	widest := s.Last().Step/buckets + 1
	kept := make(Series, 0, min(len(s), limit)+1)
	for from := 0; from < len(s); {
		end := s[from].Step + min(widest, 1+8*s[from].Step/buckets)
		low, high, to := from, from, from
		for ; to < len(s) && s[to].Step < end; to++ {
			if s[to].TrainLoss < s[low].TrainLoss {
				low = to
			} else if s[to].TrainLoss > s[high].TrainLoss {
				high = to
			}
		}
		for _, i := range slices.Compact([]int{from, min(low, high), max(low, high), to - 1}) {
			kept = append(kept, s[i])
		}
		from = to
	}
	return kept
}

// Until is the series without the points after step. It may be added to.
func (s Series) Until(step int) Series { return slices.Clip(s[:s.after(step)]) }

// Since is the series without the points before step.
func (s Series) Since(step int) Series { return s[s.after(step-1):] }

func (s Series) after(step int) int {
	return sort.Search(len(s), func(i int) bool { return s[i].Step > step })
}

// Between interpolates the clocks at a step. It leaves out the measurements.
func (s Series) Between(step int) Point {
	i := s.after(step)
	a, b := s[i-1], s[min(i, len(s)-1)]
	along := float64(step-a.Step) / float64(max(1, b.Step-a.Step))
	between := func(from, to float64) float64 { return from + along*(to-from) }
	return Point{Step: step, Epoch: between(a.Epoch, b.Epoch), Seconds: between(a.Seconds, b.Seconds), Passes: between(a.Passes, b.Passes)}
}
