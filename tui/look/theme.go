// Package look says how text looks: colours, numbers, tables and frames.
package look

import (
	"image/color"
	"os"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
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

// LaneInk is the ink of the lane with that index.
func LaneInk(lane int) Ink { return firstLane + Ink(lane%len(lanePalette)) }

// LaneMark is the one character that stands for a lane: 1–9, then letters.
func LaneMark(lane int) rune {
	const marks = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz@$&"
	return rune(marks[lane%len(marks)])
}

// A Background is what a terminal has said of its own.
type Background int

// The backgrounds. Inside tmux or screen it often stays unknown.
const (
	Unknown Background = iota
	Dark
	Light
)

// A swatch is a colour's number among 256 for each Background, and then among 16.
type swatch [4]int

const (
	basic    = 3
	noColour = -1
)

// The lanes' hues follow Okabe and Ito's set for colour-blind readers.
var lanePalette = []swatch{
	{33, 75, 25, 6}, {208, 214, 166, 3}, {36, 43, 29, 2}, {169, 211, 162, 5}, {196, 203, 124, 1},
	{135, 141, 91, 13}, {142, 227, 136, 11}, {63, 69, 32, 12}, {245, 253, 238, 10},
}

var inkPalette = map[Ink]swatch{
	Dim: {244, 246, 242, noColour}, Faint: {241, 240, 249, noColour}, Accent: {67, 110, 24, 6}, Alert: {196, 203, 160, 1},
}

// Shades is the number of backgrounds that a picture can use, after none.
const Shades = 8

// A Theme is a terminal's abilities.
type Theme struct {
	Profile    colorprofile.Profile
	Background Background
	ASCII      bool // it has no braille or box characters
}

// ThemeFor is the theme of an output.
func ThemeFor(out *os.File, ascii bool) Theme {
	profile := colorprofile.Detect(out, os.Environ())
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

// Coloured reports whether inks differ in colour.
func (t Theme) Coloured() bool { return t.Profile >= colorprofile.ANSI }

// Shaded reports whether backgrounds can be quiet greys.
func (t Theme) Shaded() bool { return t.Profile >= colorprofile.ANSI256 }

func (t Theme) colour(s swatch) color.Color {
	if !t.Shaded() {
		return lipgloss.ANSIColor(s[basic])
	}
	return lipgloss.ANSIColor(s[t.Background])
}

// Style is an ink on a shade, from 1 to Shades, or on none.
func (t Theme) Style(ink Ink, shade int) lipgloss.Style {
	style := lipgloss.NewStyle()
	if t.Profile <= colorprofile.NoTTY {
		return style
	}
	s, coloured := inkPalette[ink]
	if ink >= firstLane {
		s, coloured = lanePalette[ink-firstLane], true
	}
	switch {
	case ink == Strong:
		style = style.Bold(true)
	case s[basic] == noColour && !t.Shaded():
		style = style.Faint(true)
	case coloured && t.Coloured():
		style = style.Foreground(t.colour(s))
	}
	if shade > 0 && t.Shaded() {
		style = style.Background(t.colour(swatch{231 + shade, 231 + shade, []int{231, 255, 254, 253, 252, 251, 250, 249}[shade-1]}))
		if ink == Strong && t.Background == Unknown { // the terminal's own ink may be black
			style = style.Foreground(lipgloss.ANSIColor(255))
		}
	}
	return style
}

// Paint writes one line of text in an ink.
func (t Theme) Paint(ink Ink, text string) string {
	if ink == Plain || text == "" {
		return text
	}
	return t.Style(ink, 0).Render(text)
}
