package plot

import "descent/tui/look"

// A Pen draws one lane's lines. Mark names the lane where there is no colour.
type Pen struct {
	Ink    look.Ink
	Mark   rune
	Dashed bool
}

// arms are the sides of a cell that a line of box characters reaches.
type arms uint8

const (
	up arms = 1 << iota
	down
	left
	right
)

var boxGlyphs = map[arms]string{
	left | right: "─", up | down: "│", down | right: "╭", down | left: "╮", up | right: "╰", up | left: "╯",
	left | right | down: "┬", left | right | up: "┴", up | down | right: "├", up | down | left: "┤",
	left | right | up | down: "┼",
}

// A cell is 2 × 4 braille dots, which are about as far apart across as down.
const (
	dotsAcross = 2
	dotsDown   = 4

	blankBraille = 0x2800
	upperDots    = 0x1b
	lowerDots    = 0xe4
)

var brailleBits = [dotsAcross][dotsDown]uint8{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}

// A claim is what one pen would draw in a cell: a piece of line, braille dots or a step's dot.
type claim struct {
	pen   Pen
	along int // how many cells the pen passed through before this one
	arms  arms
	dots  uint8
	step  bool
}

// claim returns a pen's claim to a cell, for the caller to add to.
func (c *Canvas) claim(x, y int, pen Pen) *claim {
	at := c.at(x, y)
	for i := range at.claims {
		if at.claims[i].pen == pen {
			return &at.claims[i]
		}
	}
	at.claims = append(at.claims, claim{pen: pen, along: c.claimed[pen]})
	at.layer = max(at.layer, drawing)
	c.claimed[pen]++
	return &at.claims[len(at.claims)-1]
}

// A cell has one colour, so pens that share cells take turns of this many.
const turnLength = 2

// markSpacing is how many turns apart a line carries its mark where there is no colour.
const markSpacing = 3

// turn returns the claim that a cell shows, and whether it shows it as the pen's mark.
func (c *Canvas) turn(x, y int) (winner claim, marked bool) {
	claims := c.at(x, y).claims
	if len(claims) == 0 {
		return claim{}, false
	}
	along := claims[len(claims)-1].along
	turn := along / turnLength
	winner = claims[len(claims)-1-turn%len(claims)]
	// Lanes that run together each get a mark, one after the other.
	marked = !c.theme.Coloured() && along%turnLength == 0 && turn/len(claims)%markSpacing == 1
	return winner, marked
}

// settle returns a cell with what it shows of the lines through it.
func (c *Canvas) settle(x, y int) cell {
	at := *c.at(x, y)
	winner, marked := c.turn(x, y)
	_, markedBefore := c.turn(x-1, y)
	touches := markedBefore || c.at(x-1, y).layer == name || c.at(x+1, y).layer == name
	// The lines of the others stay unbroken, in the winner's colour.
	for _, other := range at.claims {
		winner.arms |= other.arms
		winner.dots |= other.dots
	}
	switch {
	case marked && !touches && winner.pen.Mark != 0:
		at.glyph = string(winner.pen.Mark)
	case winner.step:
		at.glyph = c.theme.Spell("•")
	case winner.arms != 0:
		at.glyph = c.box(winner.arms, winner.pen.Dashed)
	default:
		at.glyph = c.braille(winner.dots)
	}
	at.style.Ink, at.style.Quiet = winner.pen.Ink, winner.pen.Dashed
	return at
}

func (c *Canvas) box(all arms, dashed bool) string {
	switch {
	case dashed && all == left|right:
		return c.theme.Spell("╌")
	case dashed && all == up|down:
		return c.theme.Spell("╎")
	case c.theme.ASCII && (all == down|left || all == down|right):
		return "."
	case c.theme.ASCII && (all == up|left || all == up|right):
		return "'"
	}
	return c.theme.Spell(boxGlyphs[all])
}

func (c *Canvas) braille(dots uint8) string {
	switch {
	case !c.theme.ASCII:
		return string(blankBraille + rune(dots))
	case dots&lowerDots == 0:
		return "'"
	case dots&upperDots == 0:
		return "."
	}
	return ":"
}

// dot draws the braille dot at a place, counted in dots from the area's top left.
func (a area) dot(x, y int, pen Pen) {
	if x >= 0 && y >= 0 && x < dotsAcross*a.columns && y < dotsDown*a.rows {
		a.claim(a.left+x/dotsAcross, y/dotsDown, pen).dots |= brailleBits[x%dotsAcross][y%dotsDown]
	}
}
