package picture

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

const (
	keyHeight  = 40
	pathWidth  = 1.6
	headRadius = 8
)

// A chart's area, with the axes of a surface on it.
type ground struct {
	draw.Canvas
	x, y plot.Axis
}

func (g ground) point(p plot.XY) vg.Point { return at(g.Canvas, g.x.Share(p[0]), g.y.Share(p[1])) }

func (s *slide) drawSurface(page draw.Canvas, until *float64) {
	moment := s.Plot
	moment.Cursor = until
	surface := moment.Surface(s.Problem.Start, s.gauge, report.Minima(s.Setup, s.Optimum))
	body := draw.Crop(page, 0, 0, 0, -keyHeight)
	low, high := surface.View()
	g := ground{x: plot.Axis{Low: low[0], High: high[0]}, y: plot.Axis{Low: low[1], High: high[1]}}
	stretched := !surface.Profile && surface.NeedsStretch(1)
	// The labels' widths depend on the axes, which depend on the room that the labels leave.
	const rounds = 3
	wanted := g
	for range rounds {
		g.Canvas = axes(g.x, g.y, plot.Number, plot.Number, surface.XName, surface.YName).DataCanvas(body)
		if !surface.Profile && !stretched {
			g.x, g.y = equalScales(wanted.x, wanted.y, g.Size())
		}
	}
	frame := axes(g.x, g.y, plot.Number, plot.Number, surface.XName, surface.YName)
	g.Canvas = frame.DataCanvas(body)
	if surface.Profile {
		g.drawGraph(surface)
	} else {
		s.terrain.survey(g, surface.Loss)
		g.DrawImage(g.Rectangle, s.terrain.image)
		s.terrain.drawKey(g.Canvas, stretched)
	}
	frame.Draw(body)
	g.drawTrails(surface)
}

// equalScales widens one axis so that a unit is as long on both.
func equalScales(x, y plot.Axis, size vg.Point) (plot.Axis, plot.Axis) {
	perPoint := max((x.High-x.Low)/float64(size.X), (y.High-y.Low)/float64(size.Y))
	widened := func(a plot.Axis, length vg.Length) plot.Axis {
		middle, half := a.Value(0.5), perPoint*float64(length)/2
		return plot.Axis{Low: middle - half, High: middle + half}
	}
	return widened(x, size.X), widened(y, size.Y)
}

// drawPath joins points, and breaks at those that are not numbers.
func (g ground) drawPath(n int, place func(i int) plot.XY, style draw.LineStyle) {
	const least = 0.4 // move that shows
	lines := [][]vg.Point{nil}
	for i := range n {
		p, line := g.point(place(i)), &lines[len(lines)-1]
		switch {
		case math.IsNaN(float64(p.X + p.Y)):
			lines = append(lines, nil)
		case len(*line) == 0 || distance(p, (*line)[len(*line)-1]) > least:
			*line = append(*line, p)
		}
	}
	g.StrokeLines(style, g.ClipLinesXY(slices.DeleteFunc(lines, func(line []vg.Point) bool { return len(line) < 2 })...)...)
}

func distance(a, b vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)))
}

func (g ground) drawGraph(surface plot.Surface) {
	g.drawPath(columns, func(i int) plot.XY {
		x := g.x.Value(across(i))
		return plot.XY{x, surface.Loss(plot.XY{x})}
	}, draw.LineStyle{Color: grey, Width: curveWidth})
}

func (g ground) drawTrails(surface plot.Surface) {
	for _, trail := range surface.Trails {
		ink := paper.Colour(trail.Ink)
		g.drawPath(trail.Len, trail.At, draw.LineStyle{Color: ink, Width: pathWidth})
		for i := 1; trail.Dotted() && i < trail.Len; i++ {
			if p := g.point(trail.At(i)); g.Contains(p) && distance(p, g.point(trail.At(i-1))) > 3*pathWidth {
				dot(g.Canvas, p, 1.5*pathWidth, ink)
			}
		}
	}
	var taken []vg.Point
	for _, minimum := range surface.Minima {
		if p := g.point(minimum); g.Contains(p) {
			const r = headRadius * 0.7
			g.FillPolygon(black, []vg.Point{{X: p.X - r, Y: p.Y}, {X: p.X, Y: p.Y + r}, {X: p.X + r, Y: p.Y}, {X: p.X, Y: p.Y - r}})
			taken = append(taken, p)
		}
	}
	if p := g.point(surface.Start); g.Contains(p) {
		dot(g.Canvas, p, 0.65*headRadius, black)
		dot(g.Canvas, p, 0.45*headRadius, color.White)
	}
	for _, trail := range slices.Backward(surface.Trails) {
		if trail.Len > 0 && g.Contains(g.point(trail.At(trail.Len-1))) {
			taken = append(taken, g.drawHead(trail, taken))
		}
	}
}

// drawHead puts a lane's mark in a disc at its head. If that place is taken, the
// disc stands off on a stalk. It returns where the disc is.
func (g ground) drawHead(trail plot.Trail, taken []vg.Point) vg.Point {
	const directions = 8
	ink, head := paper.Colour(trail.Ink), g.point(trail.At(trail.Len-1))
	disc := head
	crowded := func(other vg.Point) bool { return distance(disc, other) < 2*headRadius }
	for try := 0; slices.ContainsFunc(taken, crowded); try++ {
		sin, cos := math.Sincos(2 * math.Pi * (float64(try) + 1) / directions)
		disc = head.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(vg.Length(3+2*(try/directions)) * headRadius))
	}
	g.StrokeLine2(draw.LineStyle{Color: ink, Width: pathWidth / 2, Dashes: []vg.Length{1, 1.5}}, head.X, head.Y, disc.X, disc.Y)
	dot(g.Canvas, disc, headRadius+1, color.White)
	dot(g.Canvas, disc, headRadius, ink)
	mark := lettering(1.5*headRadius, color.White)
	mark.XAlign = text.XCenter
	g.FillText(mark, disc.Add(vg.Point{Y: headRadius / 8}), string(trail.Mark))
	return disc
}

// A terrain is a surface's shading. It is the same in every frame.
type terrain struct {
	image  *image.Paletted
	relief plot.Relief
}

// The loss is worked out on a coarse grid, and interpolated in between.
const samples, pixelsPerPoint = 140, 2

// undefined is the shade of the places where the loss has no value.
const undefined = 0

func shadeColours() color.Palette {
	colours := color.Palette{undefined: color.Gray{Y: 190}}
	for shade := 1; shade <= look.Shades; shade++ {
		colours = append(colours, paper.ShadeColour(shade))
	}
	return colours
}

func (t *terrain) survey(g ground, loss func(plot.XY) float64) {
	if t.image != nil {
		return
	}
	const side = samples + 1
	losses := plot.Grid{X: g.x, Y: g.y, Columns: side, Rows: side}.Sample(loss)
	// An SVG viewer keeps an image's shape, so that must be the area's, or the paths would miss their valley.
	width, height := int(g.Size().X*pixelsPerPoint), int(g.Size().Y*pixelsPerPoint)
	t.relief, t.image = plot.ReliefOf(losses), image.NewPaletted(image.Rect(0, 0, width, height), shadeColours())
	between := func(a, b, along float64) float64 { return (1-along)*a + along*b }
	for y := range height {
		row, down := math.Modf((float64(y) + 0.5) / float64(height) * samples)
		for x := range width {
			column, right := math.Modf((float64(x) + 0.5) / float64(width) * samples)
			corner := losses[int(row)*side+int(column):]
			value := between(between(corner[0], corner[1], right), between(corner[side], corner[side+1], right), down)
			if !math.IsNaN(value) {
				t.image.SetColorIndex(x, y, uint8(t.relief.Shade(value)))
			}
		}
	}
}

// drawKey puts the shades and the signs above the area.
func (t *terrain) drawKey(area draw.Canvas, stretched bool) {
	const rampShare, barHeight, small = 0.45, 9, 12
	bottom, width := area.Max.Y+keyHeight/4, area.Size().X*rampShare/look.Shades
	style := lettering(small, grey)
	style.XAlign, style.YAlign = text.XCenter, text.YBottom
	for shade := 1; shade <= look.Shades+1 && len(t.relief) > 0; shade++ {
		left := area.Min.X + vg.Length(shade-1)*width
		if shade <= look.Shades {
			area.SetColor(paper.ShadeColour(shade))
			area.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + width, Y: bottom + barHeight}}.Path())
		}
		if (shade-1)%(look.Shades/2) == 0 {
			area.FillText(style, vg.Point{X: left, Y: bottom + barHeight + 1}, look.Short(t.relief.From(shade), 2))
		}
	}
	style.XAlign = text.XRight
	area.FillText(style, vg.Point{X: area.Min.X - small/2, Y: bottom - 1}, "loss")
	area.FillText(style, vg.Point{X: area.Max.X, Y: bottom - 1}, "○ start   ♦ minimum")
	if stretched {
		area.FillText(style, vg.Point{X: area.Max.X, Y: bottom + barHeight + 3}, "stretched: unequal scales")
	}
}
