package picture

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"sort"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"descent/tui/look"
	"descent/tui/plot"
	"descent/tui/report"
)

const (
	columns    = 300 // that a curve is reduced to
	curveWidth = 2.2
	nameGap    = 14 // between the chart and the names
)

var dashes = []vg.Length{6, 4}

// An ending is where a curve stops.
type ending struct {
	plot.Curve
	at vg.Point
}

func (s *slide) drawChart(page draw.Canvas, until *float64) {
	chart := s.chart
	quantity := s.Quantity()
	if chart.Y.Log {
		quantity += " (log scale)"
	}
	frame := axes(chart.X, chart.Y, chart.XFormat, chart.YFormat, report.ClockUnit(s.Clock), quantity)
	var nameWidth vg.Length
	for _, curve := range chart.Curves {
		nameWidth = max(nameWidth, lettering(labelSize, black).Width(caption(curve)))
	}
	nameWidth = min(nameWidth, page.Size().X*0.3)
	page = draw.Crop(page, 0, -nameWidth-nameGap, 0, 0)
	area := frame.DataCanvas(page)
	for _, tick := range frame.Y.Tick.Marker.Ticks(0, 1) {
		area.StrokeLine2(draw.LineStyle{Color: faint, Width: 1}, area.Min.X, area.Y(tick.Value), area.Max.X, area.Y(tick.Value))
	}
	s.drawLevel(area)
	frame.Draw(page)

	var curves []plot.Curve
	var traces []plot.Trace
	for _, curve := range chart.Curves {
		if until != nil {
			curve = upTo(curve, *until)
		}
		trace := chart.Trace(curve, columns)
		if len(trace.Levels) > 0 && !math.IsNaN(trace.Start) {
			curves, traces = append(curves, curve), append(traces, trace)
			drawBand(area, trace, paper.Colour(curve.Ink))
		}
	}
	var ends []ending
	for i, curve := range curves {
		ends = append(ends, ending{Curve: curve, at: drawCurve(area, chart, traces[i], curve)})
	}
	drawNames(area, ends, nameWidth)
}

// upTo is a curve as it was at a place on the x axis.
func upTo(curve plot.Curve, place float64) plot.Curve {
	points := sort.Search(curve.Len, func(i int) bool {
		x, _ := curve.At(i)
		return x > place
	})
	curve.Diverged = curve.Diverged && points == curve.Len
	curve.Events = slices.DeleteFunc(slices.Clone(curve.Events), func(e plot.Event) bool { return e.X > place })
	curve.Len = points
	return curve
}

func (s *slide) drawLevel(area draw.Canvas) {
	if s.chart.Level == 0 {
		return
	}
	y := area.Y(s.chart.Y.Share(s.chart.Level))
	area.StrokeLine2(draw.LineStyle{Color: grey, Width: 1, Dashes: []vg.Length{1.5, 3}}, area.Min.X, y, area.Max.X, y)
	style := lettering(tickSize, grey)
	style.XAlign, style.YAlign = text.XRight, text.YBottom
	area.FillText(style, vg.Point{X: area.Max.X, Y: y + 2}, strings.TrimLeft(s.Guessing(s.chart), "┄ "))
}

func across(column int) float64 { return float64(column) / (columns - 1) }

func drawBand(area draw.Canvas, trace plot.Trace, ink color.Color) {
	const opacity = 44
	if !slices.ContainsFunc(trace.Levels, func(l plot.Level) bool { return l.High > l.Low }) {
		return
	}
	var outline []vg.Point
	for column, level := range trace.Levels {
		outline = append(outline, at(area, across(column), max(0, min(1, level.High))))
	}
	for column, level := range slices.Backward(trace.Levels) {
		outline = append(outline, at(area, across(column), max(0, min(1, level.Low))))
	}
	wash := color.NRGBAModel.Convert(ink).(color.NRGBA)
	wash.A = opacity
	area.FillPolygon(wash, outline)
}

// drawCurve returns where the curve ends, or the nearest place in the area.
func drawCurve(area draw.Canvas, chart plot.Chart, trace plot.Trace, curve plot.Curve) vg.Point {
	ink := paper.Colour(curve.Ink)
	line := []vg.Point{at(area, 0, trace.Start)}
	for column, level := range trace.Levels {
		line = append(line, at(area, across(column), level.Line))
	}
	style := draw.LineStyle{Color: ink, Width: curveWidth}
	if curve.Dashed {
		style.Dashes = dashes
	}
	area.StrokeLines(style, area.ClipLinesXY(line)...)
	for _, event := range curve.Events {
		column := int(math.Round(chart.X.Share(event.X) * (columns - 1)))
		if column >= 0 && column < len(trace.Levels) && area.Contains(line[1+column]) {
			mark := lettering(labelSize, ink)
			mark.XAlign = text.XCenter
			area.FillText(mark, line[1+column], strings.ReplaceAll(string(event.Sign), "◇", "◊")) // which the font has
		}
	}
	end := line[len(line)-1]
	if area.ContainsY(end.Y) {
		dot(area, end, 1.6*curveWidth, ink)
	}
	end.Y = max(area.Min.Y, min(area.Max.Y, end.Y))
	return end
}

func caption(curve plot.Curve) string {
	if curve.Diverged {
		return string(curve.Mark) + " × " + curve.Name
	}
	return string(curve.Mark) + " " + curve.Name
}

// drawNames stacks the curves' names beside the foremost, in the order of their ends.
func drawNames(area draw.Canvas, ends []ending, width vg.Length) {
	const leading = 1.15
	if len(ends) == 0 {
		return
	}
	slices.SortStableFunc(ends, func(a, b ending) int { return cmp.Compare(b.at.Y, a.at.Y) })
	rows := max(len(ends), int(area.Size().Y/(leading*labelSize))+1)
	pitch := (area.Size().Y - labelSize/2) / vg.Length(rows-1) // the lowest name keeps clear of the x axis's labels
	var wanted []int
	var front vg.Length
	for _, end := range ends {
		row := int(math.Round(float64((area.Max.Y - end.at.Y) / pitch)))
		wanted = append(wanted, min(rows-1, row))
		front = max(front, end.at.X)
	}
	for i, row := range plot.Spread(wanted, rows) {
		end, ink := ends[i], paper.Colour(ends[i].Ink)
		place := vg.Point{X: front + nameGap, Y: area.Max.Y - vg.Length(row)*pitch}
		leader := draw.LineStyle{Color: ink, Width: 0.6, Dashes: []vg.Length{1, 2}}
		area.StrokeLine2(leader, end.at.X, end.at.Y, place.X-2, place.Y)
		style := lettering(min(labelSize, pitch/leading), ink)
		name := end.Name
		for cells := len(name); cells > 1 && style.Width(caption(end.Curve)) > width; cells-- {
			end.Name = look.Abridge(name, cells)
		}
		area.FillText(style, place, caption(end.Curve))
	}
}
