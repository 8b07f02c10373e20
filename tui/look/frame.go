package look

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Cut shortens text to a width, and shows that it did.
func Cut(text string, width int) string { return ansi.Truncate(text, max(0, width), "…") }

// Fit cuts or pads text to a width.
func Fit(text string, width int) string {
	text = Cut(text, width)
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}

// Wrap breaks text into lines.
func Wrap(text string, width int) []string {
	return strings.Split(lipgloss.Wrap(text, max(1, width), ""), "\n")
}

// Flow lays short texts side by side, in as many lines as they need.
func Flow(texts []string, width int) (lines []string) {
	for _, text := range texts {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+"  "+text) <= width {
			lines[last] += "  " + text
		} else {
			lines = append(lines, " "+text)
		}
	}
	return lines
}

// Spread puts left and right at the ends of a line. Left gives way.
func Spread(left, right string, width int) string {
	return Cut(Fit(left, width-ansi.StringWidth(right)-1)+" "+right, width)
}

// A Pane is some lines, with a title above and a legend below.
type Pane struct {
	Title, Legend string
	Lines         []string
}

// Frame draws a pane in a border, width × height in all.
func (t Theme) Frame(p Pane, width, height int, focused bool) []string {
	border, edge, title := lipgloss.RoundedBorder(), Faint, Plain
	if focused {
		edge, title = Accent, Strong
	}
	inner := max(0, width-2)
	rule := func(left, text, right string) string {
		if text != "" && inner > 2 {
			text = " " + Cut(t.Spell(text), inner-2) + " "
		} else {
			text = ""
		}
		return t.Paint(edge, left) + text + t.Paint(edge, strings.Repeat(border.Top, inner-ansi.StringWidth(text))+right)
	}
	if focused && !t.Coloured() {
		p.Title = "▸ " + p.Title
	}
	lines, side := []string{rule(border.TopLeft, t.Paint(title, p.Title), border.TopRight)}, t.Paint(edge, border.Left)
	for i := range max(0, height-2) {
		line := ""
		if i < len(p.Lines) {
			line = t.Spell(p.Lines[i])
		}
		lines = append(lines, side+Fit(line, inner)+side)
	}
	return append(lines, rule(border.BottomLeft, p.Legend, border.BottomRight))
}

// Beside joins blocks of equal height.
func Beside(blocks ...[]string) (lines []string) {
	for _, block := range blocks {
		for i, line := range block {
			if i == len(lines) {
				lines = append(lines, "")
			}
			lines[i] += line
		}
	}
	return lines
}

// Bar shows a share of a width.
func (t Theme) Bar(share float64, width int) string {
	done := int(max(0, min(1, share)) * float64(width))
	return t.Paint(Accent, strings.Repeat("█", done)) + t.Paint(Faint, strings.Repeat("░", width-done))
}
