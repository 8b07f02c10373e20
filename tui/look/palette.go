package look

import (
	"image/color"
	"math"
	"slices"
	"sync"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/lucasb-eyer/go-colorful"
)

// A swatch is a colour among 256 for each Background.
type swatch [3]ansi.IndexedColor

// The first lanes' hues follow Okabe and Ito's set for colour-blind readers.
var classicSwatches = []swatch{
	{33, 75, 25}, {208, 214, 166}, {36, 43, 29}, {169, 211, 162}, {196, 203, 124},
	{135, 141, 91}, {142, 227, 136}, {70, 113, 64}, {138, 181, 95},
}

var inkSwatches = map[Ink]swatch{
	Dim: {244, 246, 242}, Faint: {241, 240, 249}, Accent: {67, 110, 24}, Alert: {196, 203, 160},
}

// basicHues are the lanes' colours among 16: all but black and white.
var basicHues = []ansi.BasicColor{
	ansi.Cyan, ansi.Yellow, ansi.Green, ansi.Magenta, ansi.Red, ansi.BrightBlue, ansi.BrightMagenta,
	ansi.BrightGreen, ansi.BrightRed, ansi.BrightCyan, ansi.BrightYellow, ansi.Blue, ansi.BrightBlack, ansi.White,
}

// darkBasicHues are the same for a light background, on which yellow and cyan are hard to see.
var darkBasicHues = []ansi.BasicColor{
	ansi.Blue, ansi.Red, ansi.Green, ansi.Magenta, ansi.BrightBlack, ansi.Cyan, ansi.BrightBlue,
	ansi.BrightRed, ansi.BrightMagenta, ansi.Yellow, ansi.Black, ansi.BrightGreen, ansi.BrightCyan, ansi.BrightYellow,
}

func laneSwatch(lane int) swatch {
	if lane < len(classicSwatches) {
		return classicSwatches[lane]
	}
	return allSwatches()[lane]
}

// readable is the range of lightness that stands out from each Background.
var readable = [3][2]float64{Unknown: {0.4, 0.72}, Dark: {0.55, 0.95}, Light: {0.15, 0.62}}

// allSwatches gives each later lane the readable colour that is least like those before it.
var allSwatches = sync.OnceValue(func() []swatch {
	swatches := make([]swatch, len(laneMarks))
	copy(swatches, classicSwatches)
	for background, lightness := range readable {
		candidates := cubeColours(lightness[0], lightness[1])
		nearest := slices.Repeat([]float64{math.Inf(1)}, len(candidates)) // each one's distance from those in use
		for lane := range swatches {
			if lane >= len(classicSwatches) {
				swatches[lane][background] = candidates[slices.Index(nearest, slices.Max(nearest))]
			}
			used := blendable(swatches[lane][background])
			for i, candidate := range candidates {
				nearest[i] = min(nearest[i], used.DistanceRiemersma(blendable(candidate)))
			}
		}
	}
	return swatches
})

// cubeColours lists the colours of the terminal's 6×6×6 cube within a range of lightness.
func cubeColours(darkest, lightest float64) (colours []ansi.IndexedColor) {
	const first, last = 16, 231
	for c := ansi.IndexedColor(first); c <= last; c++ {
		if lightness, _, _ := blendable(c).Lab(); lightness >= darkest && lightness <= lightest {
			colours = append(colours, c)
		}
	}
	return colours
}

func blendable(c color.Color) colorful.Color {
	opaque, _ := colorful.MakeColor(c)
	return opaque
}

// Shades is the number of steps from a surface's lowest ground to its highest.
const Shades = 12

// The lowest ground is nearest the background, as that is where the paths crowd.
var (
	darkGround  = [2]color.RGBA{{R: 6, G: 6, B: 16, A: 255}, {R: 62, G: 76, B: 122, A: 255}}
	lightGround = [2]color.RGBA{{R: 255, G: 255, B: 250, A: 255}, {R: 168, G: 184, B: 220, A: 255}}

	// Among 256 colours only the greys are quiet and many, so the valleys alone are blue, like water.
	darkGround256  = [Shades]ansi.IndexedColor{19, 18, 18, 17, 17, 234, 235, 236, 237, 238, 239, 240}
	lightGround256 = [Shades]ansi.IndexedColor{153, 153, 189, 195, 195, 231, 255, 254, 253, 252, 251, 250}
)

// ShadeColour is the colour of a shade, from 1 to Shades.
func (t Theme) ShadeColour(shade int) color.Color {
	ends, indexed := darkGround, darkGround256
	if t.Background == Light {
		ends, indexed = lightGround, lightGround256
	}
	if t.Profile < colorprofile.TrueColor {
		return indexed[shade-1]
	}
	return blendable(ends[0]).BlendRgb(blendable(ends[1]), float64(shade-1)/(Shades-1))
}

// How much of an ink there is in a tint, and in quiet text.
const (
	tintStrength  = 0.2
	quietStrength = 0.55
)

// faded is a share of an ink on the background.
func (t Theme) faded(ink Ink, strength float64) color.Color {
	var ground color.Color = color.Black
	if t.Background == Light {
		ground = color.White
	}
	return blendable(ground).BlendRgb(blendable(t.Colour(ink)), strength)
}

func (t Theme) quiet(ink Ink) color.Color { return t.Profile.Convert(t.faded(ink, quietStrength)) }
