// Package look says how text looks: colours, numbers, tables and frames.
package look

import (
	"image/color"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// Ink is what a piece of text is for. The theme decides its colour.
type Ink int

// The inks. Those from firstLane on belong to lanes.
const (
	Plain Ink = iota
	Dim
	Faint
	Strong
	Accent
	Alert
	firstLane
)

const laneMarks = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz@$&"

// LaneInk is the ink of the lane with that index.
func LaneInk(lane int) Ink { return firstLane + Ink(lane%len(laneMarks)) }

// LaneMark is the one character that stands for a lane: 1–9, then letters.
func LaneMark(lane int) rune { return rune(laneMarks[lane%len(laneMarks)]) }

// A Background is what a terminal has said of its own.
type Background int

// The backgrounds. Inside tmux or screen it often stays unknown.
const (
	Unknown Background = iota
	Dark
	Light
)

// A Theme is a terminal's abilities.
type Theme struct {
	Profile    colorprofile.Profile
	Background Background
	ASCII      bool // it has no braille or box characters

	// How far each lane has moved along basicHues to find a colour that is free.
	moved [len(laneMarks)]uint8
}

// ThemeFor is the theme of an output.
func ThemeFor(out *os.File, ascii bool) Theme {
	profile := colorprofile.Detect(out, os.Environ())
	if profile == colorprofile.ANSI256 && strings.HasPrefix(os.Getenv("TERM"), "tmux") {
		profile = colorprofile.TrueColor // tmux takes any colour, and reduces it to what its own terminal has
	}
	if os.Getenv("NO_COLOR") != "" { // the library wants a boolean; the convention is any text
		profile = min(profile, colorprofile.ASCII)
	}
	return Theme{Profile: profile, ASCII: ascii}
}

// Basic is the theme with the terminal's own 16 colours, which suit any background.
func (t Theme) Basic() Theme {
	t.Profile = min(t.Profile, colorprofile.ANSI)
	return t
}

// Showing is the theme in which the given lanes differ in colour. Only a terminal
// with 16 colours is short of them, and it runs out after 14 lanes.
func (t Theme) Showing(lanes []int) Theme {
	var taken []int
	for _, lane := range lanes[:min(len(lanes), len(basicHues))] {
		hue := lane
		for slices.Contains(taken, hue%len(basicHues)) {
			hue++
		}
		taken = append(taken, hue%len(basicHues))
		t.moved[lane] = uint8(hue - lane)
	}
	return t
}

// Coloured reports whether inks differ in colour.
func (t Theme) Coloured() bool { return t.Profile >= colorprofile.ANSI }

// Shaded reports whether there are colours quiet enough for backgrounds.
func (t Theme) Shaded() bool { return t.Profile >= colorprofile.ANSI256 }

// Tinted reports whether a background can have a hint of any ink.
func (t Theme) Tinted() bool { return t.Profile == colorprofile.TrueColor }

// Colour is an ink's colour, or nil for the terminal's own.
func (t Theme) Colour(ink Ink) color.Color {
	lane := int(ink - firstLane)
	switch {
	case !t.Coloured() || ink == Plain || ink == Strong:
		return nil
	case t.Shaded() && lane >= 0:
		return laneSwatch(lane)[t.Background]
	case t.Shaded():
		return inkSwatches[ink][t.Background]
	case lane >= 0:
		return t.basicHue(lane + int(t.moved[lane]))
	case ink == Accent:
		return t.basicHue(0)
	case ink == Alert:
		return ansi.Red
	}
	return nil
}

func (t Theme) basicHue(index int) color.Color {
	if t.Background == Light {
		return darkBasicHues[index%len(darkBasicHues)]
	}
	return basicHues[index%len(basicHues)]
}

// A Style is an ink and what lies behind it.
type Style struct {
	Ink   Ink
	Shade int  // of a surface, from 1 to Shades; 0 is none
	Tint  Ink  // a hint of which lies behind, if the theme is Tinted
	Quiet bool // the ink is half faded into the background, if the theme is Shaded
	Solid bool // the ink fills the cell, and the text is cut out of it
}

// Render writes one line of text in a style.
func (t Theme) Render(s Style, text string) string {
	if t.Profile <= colorprofile.NoTTY || text == "" {
		return text
	}
	var style ansi.Style
	if fill := t.fill(s); fill != nil {
		style = style.BackgroundColor(fill)
		if t.Background == Unknown { // the fill is dark, whatever lies around it
			t.Background = Dark
		}
		if s.Ink == Strong && t.Background == Dark {
			style = style.ForegroundColor(ansi.BrightWhite)
		}
	}
	switch colour := t.Colour(s.Ink); {
	case colour != nil && s.Quiet && t.Shaded():
		style = style.ForegroundColor(t.quiet(s.Ink))
	case colour != nil:
		style = style.ForegroundColor(colour)
	case s.Ink == Dim || s.Ink == Faint:
		style = style.Faint()
	}
	if s.Ink == Strong {
		style = style.Bold()
	}
	if s.Solid {
		style = style.Reverse(true)
	}
	return style.Styled(text)
}

// fill is the colour behind a style's text, or nil for the terminal's own.
func (t Theme) fill(s Style) color.Color {
	switch {
	case s.Shade > 0 && t.Shaded():
		return t.ShadeColour(s.Shade)
	case s.Tint != Plain && t.Tinted():
		return t.faded(s.Tint, tintStrength)
	}
	return nil
}

// Paint writes one line of text in an ink.
func (t Theme) Paint(ink Ink, text string) string { return t.Render(Style{Ink: ink}, text) }
