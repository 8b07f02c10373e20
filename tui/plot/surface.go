package plot

import (
	"math"
	"slices"
	"strings"

	"descent/tui/look"
)

// A Trail is a lane's path over a surface. Its last point is the head.
type Trail struct {
	Pen
	Len       int
	At        func(i int) XY
	EveryStep bool // no step lies between its points
}

// fewSteps is the most steps of a trail that each get a dot.
const fewSteps = 100

// Dotted reports whether each of the trail's steps gets a dot.
func (t Trail) Dotted() bool { return t.EveryStep && t.Len <= fewSteps+1 }

// A Surface is a loss over two parameters, with lanes' paths on it.
type Surface struct {
	Loss         func(XY) float64
	XName, YName string
	// Profile means that there is one parameter. The loss is then drawn as a
	// curve, and every point is the parameter and its loss.
	Profile bool

	Low, High XY // the box that must be in view
	Start     XY
	Minima    []XY
	Trails    []Trail // the last goes first where they take turns
}

// View is the surface's box with a margin. Its corners are round, so that it
// stays put while the paths grow a little.
func (s Surface) View() (low, high XY) {
	const margin, jumps = 0.04, 16
	longest := max(s.High[0]-s.Low[0], s.High[1]-s.Low[1])
	for i := range low {
		size := s.High[i] - s.Low[i]
		if least := slack * max(math.Abs(s.Low[i]), math.Abs(s.High[i]), 1e-100); size <= least {
			size = max(longest/jumps, least)
			if longest == 0 || s.Profile {
				size = max(1, math.Abs(s.Low[i])) / margin / 2
			}
		}
		step := roundUp(size / jumps)
		low[i] = math.Floor((s.Low[i]-margin*size)/step) * step
		high[i] = math.Ceil((s.High[i]+margin*size)/step) * step
	}
	return low, high
}

// NeedsStretch reports whether one scale for both axes would hide the paths, in
// an area whose sides are in the ratio aspect. It would if they lie in a sliver
// of it, across which the loss changes as much as it does along.
func (s Surface) NeedsStretch(aspect float64) bool {
	const sliver, asMuch = 1.0 / 8, 0.25
	shares := XY{(s.High[0] - s.Low[0]) / aspect, s.High[1] - s.Low[1]}
	thin := 0
	if shares[1] < shares[0] {
		thin = 1
	}
	if !(shares[thin] > 0 && shares[thin] < sliver*shares[1-thin]) {
		return false
	}
	change := func(along int) float64 {
		losses := emptySpan()
		for _, share := range []float64{0, 0.5, 1} {
			at := XY{(s.Low[0] + s.High[0]) / 2, (s.Low[1] + s.High[1]) / 2}
			at[along] = s.Low[along] + share*(s.High[along]-s.Low[along])
			losses.add(s.Loss(at))
		}
		return losses.high - losses.low
	}
	return change(thin) > asMuch*change(1-thin)
}

// A Terrain keeps one surface's losses while the view holds still. Its zero value is empty.
type Terrain struct {
	grid   Grid
	losses []float64
}

// Over returns the loss at each cell of a grid.
func (t *Terrain) Over(grid Grid, loss func(XY) float64) []float64 {
	if t.grid != grid {
		t.grid, t.losses = grid, grid.Sample(loss)
	}
	return t.losses
}

// A Map is a surface as it was drawn.
type Map struct {
	Lines     []string
	Stretched bool   // its axes have different scales
	Key       string // to its shades
}

// Draw returns the surface with its paths.
func (s Surface) Draw(theme look.Theme, width, height int, terrain *Terrain) Map {
	var m Map
	var p Plane
	low, high := s.View()
	m.Stretched = !s.Profile && s.NeedsStretch(float64(width)/float64(2*max(1, height)))
	if s.Profile || m.Stretched {
		p = NewPlane(theme, width, height, Axis{Low: low[0], High: high[0]}, Axis{Low: low[1], High: high[1]}, s.XName, s.YName)
	} else {
		p = newPlane(newCanvas(theme, width, height), s.XName, s.YName, func(columns, rows int) (x, y ruler) {
			return equalRulers(low, high, columns, rows)
		})
	}
	if s.Profile {
		p.Graph(func(x float64) float64 { return s.Loss(XY{x}) }, Pen{Ink: look.Dim})
		p.sink()
	} else {
		losses := terrain.Over(p.Grid(), s.Loss)
		m.Key = p.Shade(losses).key(theme)
		if slices.ContainsFunc(losses, math.IsNaN) {
			m.Key += theme.Paint(look.Dim, "  "+undefined+" undefined")
		}
	}
	s.drawTrails(p)
	m.Lines = p.Lines()
	return m
}

func (s Surface) drawTrails(p Plane) {
	for _, trail := range s.Trails {
		p.Path(trail.Len, trail.At, trail.Pen)
		if trail.Dotted() {
			p.Steps(trail.Len, trail.At, trail.Pen)
		}
	}
	p.Put(s.Start, Pen{Ink: look.Strong, Mark: '○'})
	for _, at := range s.Minima {
		p.Put(at, Pen{Ink: look.Strong, Mark: '◆'})
	}
	for _, trail := range slices.Backward(s.Trails) {
		if trail.Len > 0 {
			p.Head(trail.At(trail.Len-1), trail.Pen)
		}
	}
}

// Graph draws a function of x across the plane.
func (p Plane) Graph(f func(x float64) float64, pen Pen) {
	n := dotsAcross * p.columns
	fine := p.X.inDots(p.columns, dotsAcross)
	p.Path(n, func(i int) XY {
		x := fine.Value(float64(i) / float64(n-1))
		return XY{x, f(x)}
	}, pen)
}

// key is the shades in a row, between the lowest and highest values.
func (r Relief) key(theme look.Theme) string {
	const stride = 2
	if len(r) == 0 {
		return ""
	}
	low, high := r.From(1), r.From(look.Shades+1)
	digits := look.DigitsToTell(2, low, high)
	if !theme.Shaded() {
		return theme.Paint(look.Dim, "loss "+look.Short(low, digits)+" to "+look.Short(high, digits))
	}
	var ramp strings.Builder
	for shade := stride; shade <= look.Shades; shade += stride {
		ramp.WriteString(theme.Render(look.Style{Shade: shade}, " "))
	}
	return theme.Paint(look.Dim, look.Short(low, digits)+" ") + ramp.String() + theme.Paint(look.Dim, " "+look.Short(high, digits))
}
