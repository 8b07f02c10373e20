// Package picture draws a race for a slide: as SVG, as PNG, or as an animated GIF.
package picture

import (
	"bytes"
	"context"
	"image/color"
	"io"
	"strings"

	"github.com/charmbracelet/colorprofile"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

// A Picture is a race's chart, and its surface if it has one.
type Picture struct {
	report.Plot
	Problem *problem.Problem
	Optimum *analyze.Optimum // nil if it isn't known
}

// Of is the picture of a whole race, with the metric that the dashboard opens on.
// If it needs the optimum and known is nil, it searches for it.
func Of(ctx context.Context, p *problem.Problem, whole report.Plot, known *analyze.Optimum) Picture {
	picture := Picture{Plot: whole, Problem: p}
	if report.SuitsOptimum(&p.Setup) || report.HasSurface(&p.Setup) && analyze.HasOptimum(&p.Setup) {
		picture.Optimum = known
		if known == nil {
			picture.Optimum = analyze.FindOptimum(ctx, p)
		}
	}
	picture.Metric = report.OpeningMetric(&p.Setup, picture.Optimum)
	return picture
}

// A slide is 16:9. Lengths are in points.
const (
	slideWidth, slideHeight = 960, 540
	margin                  = 22
	headingHeight           = 46

	titleSize, labelSize, tickSize = 22, 16, 14
	pngDPI                         = 144
)

var (
	paper = look.Theme{Profile: colorprofile.TrueColor, Background: look.Light}

	black = color.Gray{Y: 30}
	grey  = color.Gray{Y: 105}
	faint = color.Gray{Y: 228}
)

func lettering(size vg.Length, ink color.Color) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		YAlign:  text.YCenter,
		Handler: text.Plain{Fonts: font.DefaultCache}, // which takes no markup from a user's names
	}
}

// shortened cuts text to a width.
func shortened(style text.Style, words string, width vg.Length) string {
	const longest = 200 // more than a slide can hold
	words = look.Cut(words, longest)
	for cells := longest; cells > 1 && style.Width(words) > width; cells-- {
		words = look.Cut(words, cells)
	}
	return words
}

// A slide is a picture laid out. It can be drawn at any moment of its race, on the same axes.
type slide struct {
	Picture
	chart   plot.Chart
	gauge   *analyze.Gauge
	terrain terrain
}

func (p Picture) slide() *slide {
	p.Cursor, p.Paused = nil, true // so that the axes hold every curve's end
	s := &slide{Picture: p, chart: p.Chart()}
	if report.HasSurface(p.Setup) {
		s.gauge = analyze.NewGauge(p.Problem)
	}
	return s
}

// draw shows the race as far as a place on its clock, or all of it if that is nil.
func (s *slide) draw(canvas vg.CanvasSizer, until *float64) {
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	page := draw.Crop(whole, margin, -margin, margin/2, -margin/2)
	s.heading(page, until)
	page = draw.Crop(page, 0, 0, 0, -headingHeight)
	if s.gauge == nil {
		s.drawChart(page, until)
		return
	}
	const chartShare = 0.56
	width := page.Size().X
	s.drawChart(draw.Crop(page, 0, -(1-chartShare)*width, 0, 0), until)
	s.drawSurface(draw.Crop(page, chartShare*width+margin/2, 0, 0, 0), until)
}

func (s *slide) heading(page draw.Canvas, until *float64) {
	y, room := page.Max.Y-headingHeight/2, page.Size().X
	if until != nil {
		const clockWidth = 190
		style := lettering(labelSize, grey)
		style.XAlign = text.XRight
		page.FillText(style, vg.Point{X: page.Max.X, Y: y}, report.ClockUnit(s.Clock)+" "+report.OnClock(s.Clock, *until))
		room -= clockWidth
	}
	style := lettering(titleSize, black)
	page.FillText(style, vg.Point{X: page.Min.X, Y: y}, shortened(style, report.Title(s.Setup), room))
}

// axes returns a plot on which both axes run from 0 to 1, with the ticks of x and y at their shares.
func axes(x, y plot.Axis, xFormat, yFormat plot.Format, xName, yName string) *gonum.Plot {
	const mostTicks = 8
	p := gonum.New()
	p.BackgroundColor = nil
	set := func(a *gonum.Axis, values plot.Axis, format plot.Format, name string) {
		var ticks gonum.ConstantTicks
		for _, tick := range values.Ticks(mostTicks) {
			ticks = append(ticks, gonum.Tick{Value: max(0, min(1, values.Share(tick))), Label: format(tick)})
		}
		a.Min, a.Max, a.Padding, a.Color = 0, 1, 0, grey
		a.Tick.Marker, a.Tick.Color, a.Tick.Length = ticks, grey, tickSize/3
		a.Tick.Label.Font, a.Tick.Label.Color = lettering(tickSize, grey).Font, grey
		a.Label.Text, a.Label.Padding = name, tickSize/3
		a.Label.TextStyle.Font, a.Label.TextStyle.Color = lettering(labelSize, black).Font, black
	}
	set(&p.X, x, xFormat, xName)
	set(&p.Y, y, yFormat, yName)
	return p
}

// at is the point of an area at shares of its width and height. One far outside is brought nearer.
func at(area draw.Canvas, across, up float64) vg.Point {
	const far = 1e4
	return vg.Point{X: area.X(max(-far, min(far, across))), Y: area.Y(max(-far, min(far, up)))}
}

func dot(area draw.Canvas, centre vg.Point, radius vg.Length, ink color.Color) {
	area.DrawGlyphNoClip(draw.GlyphStyle{Color: ink, Radius: radius, Shape: draw.CircleGlyph{}}, centre)
}

// svgMends give viewers without the font one of the same widths, and call the
// surface's image what it is. A user's text can't match, as its quotes are escaped.
var svgMends = strings.NewReplacer(
	`"font-family:Liberation Sans`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif`,
	`"data:image/jpg;`, `"data:image/png;`,
)

func (s *slide) svg(w io.Writer) error {
	canvas := vgsvg.New(slideWidth, slideHeight)
	s.draw(canvas, nil)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	_, err := svgMends.WriteString(w, svg.String())
	return err
}

func (s *slide) png(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(slideWidth, slideHeight), vgimg.UseDPI(pngDPI))
	s.draw(canvas, nil)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}
