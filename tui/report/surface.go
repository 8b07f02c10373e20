package report

import (
	"math"
	"slices"
	"sort"

	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/tui/plot"
)

// HasSurface reports whether a problem's loss can be drawn over its parameters.
func HasSurface(s *problem.Setup) bool { return s.Parameters == 2 || isProfile(s) }

func isProfile(s *problem.Setup) bool { return s.IsSurface() && s.Parameters == 1 }

// Minima are the lowest points that are known of a problem that has a surface. The optimum may be nil.
func Minima(s *problem.Setup, o *analyze.Optimum) []plot.XY {
	if s.IsSurface() || o == nil || !o.Attained || len(o.Params) != 2 {
		return s.Minima
	}
	return []plot.XY{plot.XY(o.Params)}
}

// Surface has the lanes' paths in the plot's window, as far as its cursor. In the
// whole race it also keeps the start and the minima in view.
func (p Plot) Surface(start history.Point, gauge *analyze.Gauge, minima []plot.XY) plot.Surface {
	s := plot.Surface{XName: "w", YName: "b", Profile: isProfile(p.Setup), Loss: func(at plot.XY) float64 {
		gauge.Set(at[:p.Parameters])
		return gauge.Loss()
	}}
	place := func(point history.Point) plot.XY { return point.At }
	switch {
	case s.Profile:
		s.XName, s.YName = "x", "f"
		place = func(point history.Point) plot.XY { return plot.XY{point.At[0], point.TrainLoss} }
	case p.IsSurface():
		s.XName, s.YName = "x", "y"
	}
	s.Start = place(start)
	for _, at := range minima {
		s.Minima = append(s.Minima, place(history.Point{At: at, TrainLoss: s.Loss(at)}))
	}

	var seen box
	worthSeeing := p.lossesWorthSeeing(start.TrainLoss)
	for _, lane := range p.Shown {
		path, lastSeen := p.path(lane), 0
		for i, point := range path {
			if worthSeeing(point.TrainLoss, p.Lanes[lane].Diverged) {
				seen.add(place(point))
				lastSeen = i
			}
		}
		if p.Cursor != nil {
			path = path[:min(len(path), max(1, p.upTo(path, *p.Cursor)))]
		}
		s.Trails = append(s.Trails, trail(lane, path, lastSeen, place))
	}
	if p.Window.Width == 0 || !seen.any {
		seen.add(p.landmarks(s)...)
	}
	if s.Profile {
		seen.addSlopes(s.Loss)
	}
	s.Low, s.High = seen.low, seen.high
	return s
}

// landmarks are the points that a view of the whole race holds, wherever the lanes go.
func (p Plot) landmarks(s plot.Surface) []plot.XY {
	points := withRoom(append([]plot.XY{s.Start}, s.Minima...))
	level := func(x float64) plot.XY { return plot.XY{x, s.Start[1]} }
	switch {
	case p.Formula != "" && s.Profile:
		return append(points, level(p.View.Low[0]), level(p.View.High[0]))
	case p.Formula != "":
		return append(points, p.View.Low, p.View.High)
	case len(s.Minima) == 0: // nothing says where the lanes will go
		return append(points, level(s.Start[0]-elbowRoom), level(s.Start[0]+elbowRoom))
	}
	return points
}

// trail follows a path a little past its last point that is worth seeing, and then
// skips to its head. The swings of a lane that blows up would paint over all the others.
func trail(lane int, path history.Series, lastSeen int, place func(history.Point) plot.XY) plot.Trail {
	const further = 3 // steps
	if gap := lastSeen + further; gap < len(path)-1 {
		nowhere := history.Point{Step: path[gap].Step, TrainLoss: math.NaN(), At: plot.XY{math.NaN(), math.NaN()}}
		head := path.Last()
		head.Step = nowhere.Step + 1
		path = append(slices.Clip(path[:gap]), nowhere, head)
	}
	return plot.Trail{
		Pen:       LanePen(lane),
		Len:       len(path),
		At:        func(i int) plot.XY { return place(path[i]) },
		EveryStep: len(path) > 0 && path.Last().Step-path[0].Step == len(path)-1,
	}
}

// withRoom returns the corners of a box around points, with room for the lanes to
// stray. Each time that they leave the view, the whole surface has to be drawn again.
func withRoom(points []plot.XY) []plot.XY {
	const share = 0.125
	low, high := plot.Bounds(points...)
	across, up := share*(high[0]-low[0]), share*(high[1]-low[1])
	return []plot.XY{{low[0] - across, low[1] - up}, {high[0] + across, high[1] + up}}
}

// elbowRoom is the least that is seen on each side of a start.
const elbowRoom = 0.5

// upTo is the number of points that are no further on the clock than a place.
func (p Plot) upTo(points history.Series, at float64) int {
	const rounding = 1e-12
	return sort.Search(len(points), func(i int) bool { return p.Clock.Of(points[i]) > at*(1+rounding) })
}

// AtCursor is a lane's last point up to the cursor, unless the lane stopped short of it.
func (p Plot) AtCursor(lane int) (point history.Point, reached bool) {
	l := &p.Lanes[lane]
	points := l.Curve[:max(1, p.upTo(l.Curve, *p.Cursor))]
	return points.Last(), len(points) < len(l.Curve) || p.Clock.Of(points.Last()) >= *p.Cursor*(1-1e-12)
}

// path is a lane's points in the window, from the one where it enters.
func (p Plot) path(lane int) history.Series {
	points := p.Lanes[lane].Curve
	if p.Window.Width == 0 {
		return points
	}
	window := p.Window.Axis(p.Snapshot)
	if p.Clock.Of(points.Last()) < window.Low {
		return nil
	}
	return points[max(0, p.upTo(points, window.Low)-1):p.upTo(points, window.High)]
}

// lossesWorthSeeing returns a test of the points that the view should hold. A lane
// on its way to infinity is followed only so far, and less far once it has diverged.
func (p Plot) lossesWorthSeeing(start float64) func(loss float64, diverged bool) bool {
	const wild, lost = 100, 4 // times the size of the losses
	size := math.Abs(start)
	for _, lane := range p.Shown {
		if l := &p.Lanes[lane]; !l.Diverged {
			size = max(size, start-l.Curve.Last().TrainLoss)
		}
	}
	return func(loss float64, diverged bool) bool {
		if diverged {
			return math.Abs(loss-start) <= lost*size
		}
		return loss-start <= wild*size
	}
}

// A box grows to hold points.
type box struct {
	low, high plot.XY
	any       bool
}

func (b *box) add(points ...plot.XY) {
	const far = 1e100
	for _, p := range points {
		if !(math.Abs(p[0])+math.Abs(p[1]) < far) {
			continue
		}
		if !b.any {
			b.low, b.high, b.any = p, p, true
		}
		b.low, b.high = plot.XY{min(b.low[0], p[0]), min(b.low[1], p[1])}, plot.XY{max(b.high[0], p[0]), max(b.high[1], p[1])}
	}
}

// addSlopes widens a box around part of a function's graph, to show what lies on either side.
func (b *box) addSlopes(loss func(plot.XY) float64) {
	const samples, wider, taller = 64, 0.05, 0.3
	width, height := b.high[0]-b.low[0], b.high[1]-b.low[1]
	from, lowest, highest := b.low[0]-wider*width, b.low[1]-taller*height, b.high[1]+taller*height
	for i := range samples + 1 {
		x := from + (1+2*wider)*width*float64(i)/samples
		y := loss(plot.XY{x})
		if height > 0 {
			y = max(lowest, min(highest, y))
		}
		b.add(plot.XY{x, y})
	}
}
