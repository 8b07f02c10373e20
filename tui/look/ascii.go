package look

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Signs in tables and pictures keep their width. Those in prose may grow.
var asciiSigns = strings.NewReplacer(
	"─", "-", "│", "|", "╭", "+", "╮", "+", "╰", "+", "╯", "+", "╴", "-", "╶", "-", "┤", "+", "┬", "+", "└", "+", "┄", ".",
	"┴", "+", "├", "+", "┼", "+", "╌", "~", "╎", ":", "┊", ":", "╱", "/", "■", "=",
	" · ", " - ", "·", ".", "…", "~", "–", "-", "−", "-", "×", "x", "▸", ">", "‹", "<", "›", ">", "↑", "^", "↓", "v", "▲", "^", "▼", "v",
	"○", "o", "◆", "*", "◇", "#", "●", "@", "•", "*", "░", ":", "▒", "+", "▓", "&", "█", "#", "⌈", "[", "⌉", "]", "µ", "u", "‖", "|",
	"θ", "w", "α", "alpha", "η", "lr", "γ", "gamma", "ρ", "rho", "β", "beta", "ε", "eps", "λ", "decay", "μ", "mu", "Δ", "d",
	"₁", "1", "₂", "2", "²", "^2", "′", "'", "√", "sqrt ", "←", "<-", "→", "->", "°", " deg", "±", "+-", "½", "1/2", "≈", "~",
)

// Spell returns text as the terminal can show it.
func (t Theme) Spell(text string) string {
	if !t.ASCII {
		return text
	}
	var plain strings.Builder
	for _, r := range asciiSigns.Replace(text) {
		if r <= unicode.MaxASCII {
			plain.WriteRune(r)
		} else {
			plain.WriteString(strings.Repeat("?", ansi.StringWidth(string(r))))
		}
	}
	return plain.String()
}
