package picture

import (
	"context"
	"image"
	"image/color"
	"image/gif"
	"io"
	"math"

	"github.com/lucasb-eyer/go-colorful"
	"gonum.org/v1/plot/vg/vgimg"

	"descent/tui/look"
	"descent/tui/report"
)

// An animation takes five seconds, and then rests on its end. Delays are in hundredths of a second.
const (
	frames                = 50
	frameDelay, restDelay = 10, 300
	gifDPI                = 72
)

func (s *slide) gif(ctx context.Context, w io.Writer) error {
	from, to := s.chart.X.Low, min(s.chart.X.High, report.Reached(s.Snapshot))
	colours := quantizer{palette: s.palette(), nearest: map[color.RGBA]uint8{}}
	var animation gif.GIF
	var before *image.RGBA
	for frame := range frames + 1 {
		if err := ctx.Err(); err != nil {
			return err
		}
		// The clock starts slowly, as most happens early.
		until := from + (to-from)*math.Pow(float64(frame)/frames, 2)
		now := image.NewRGBA(image.Rect(0, 0, slideWidth, slideHeight))
		canvas := vgimg.NewWith(vgimg.UseImage(now), vgimg.UseDPI(gifDPI))
		s.draw(canvas, &until)
		now = canvas.Image().(*image.RGBA)
		animation.Image = append(animation.Image, colours.changes(before, now))
		animation.Delay = append(animation.Delay, frameDelay)
		animation.Disposal = append(animation.Disposal, gif.DisposalNone)
		before = now
	}
	animation.Delay[frames] = restDelay
	return gif.EncodeAll(w, &animation)
}

// palette starts with transparency. It has the shades, and each ink as it fades into paper and into the surface.
func (s *slide) palette() color.Palette {
	const size, mostFades = 256, 12
	palette := append(color.Palette{color.Transparent, color.White}, shadeColours()...)
	inks := []color.Color{black}
	for _, lane := range s.Shown {
		inks = append(inks, paper.Colour(look.LaneInk(lane)))
	}
	grounds := []color.Color{color.White, paper.ShadeColour(look.Shades)}
	fades := min(mostFades, (size-len(palette))/len(inks)/len(grounds))
	for _, ink := range inks {
		for _, ground := range grounds {
			full, _ := colorful.MakeColor(ink)
			none, _ := colorful.MakeColor(ground)
			for fade := range fades {
				palette = append(palette, full.BlendRgb(none, float64(fade)/float64(fades)))
			}
		}
	}
	return palette
}

// A quantizer remembers the palette's nearest colour to each that it has met.
type quantizer struct {
	palette color.Palette
	nearest map[color.RGBA]uint8
}

// changes is a frame that is transparent where it is the same as the one before, which may be nil.
func (q quantizer) changes(before, now *image.RGBA) *image.Paletted {
	frame := image.NewPaletted(now.Rect, q.palette)
	for y := range now.Rect.Dy() {
		for x := range now.Rect.Dx() {
			pixel := now.RGBAAt(x, y)
			if before != nil && before.RGBAAt(x, y) == pixel {
				continue
			}
			index, known := q.nearest[pixel]
			if !known {
				index = uint8(q.palette.Index(pixel))
				q.nearest[pixel] = index
			}
			frame.SetColorIndex(x, y, index)
		}
	}
	return frame
}
