package table

import (
	"bytes"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// powersOfTen are those that a uint64 holds. A float64 holds them exactly too.
var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// leastInexact is where a float64 stops holding every whole number.
const leastInexact = 1 << 53

// scanNumber reads the finite decimal number at the start of s and returns its
// length, or 0 if there is none. The value is correctly rounded. Loading is
// mostly this function, so strconv gets only exponents and very long numbers.
func scanNumber(s []byte, mark byte) (value float64, n int) {
	if len(s) > 0 && (s[0] == '-' || s[0] == '+') {
		n++
	}
	var mantissa uint64
	start := n
	for ; n < len(s) && isDigit(s[n]); n++ {
		mantissa = 10*mantissa + uint64(s[n]-'0')
	}
	digits, decimals := n-start, 0
	if n < len(s) && s[n] == mark {
		for n++; n < len(s) && isDigit(s[n]); n++ {
			mantissa = 10*mantissa + uint64(s[n]-'0')
			decimals++
		}
	}
	switch {
	case digits+decimals == 0:
		return 0, 0
	case digits+decimals >= len(powersOfTen), n < len(s) && isExponent(s[n]):
		return scanLongNumber(s, n, mark)
	case mantissa >= leastInexact:
		value = roundedQuotient(mantissa, powersOfTen[decimals])
	case decimals == 0:
		value = float64(int64(mantissa))
	default:
		value = float64(int64(mantissa)) / float64(powersOfTen[decimals])
	}
	if s[0] == '-' {
		value = -value
	}
	return value, n
}

// roundedQuotient is the float64 nearest to a/b. It takes over 60 bits of the
// quotient, and sets the last if any were cut, so that rounding sees no false tie.
func roundedQuotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	quotient, remainder := bits.Div64(a>>2, a<<62, b)
	return math.Ldexp(float64(int64(quotient|min(remainder, 1))), shiftB-shiftA-62)
}

// scanLongNumber finishes a number whose digits end at s[n].
func scanLongNumber(s []byte, n int, mark byte) (float64, int) {
	if n < len(s) && isExponent(s[n]) {
		for n++; n < len(s) && (isDigit(s[n]) || s[n] == '-' || s[n] == '+'); {
			n++
		}
	}
	text := s[:n]
	if mark == ',' {
		text = bytes.Replace(text, []byte{','}, []byte{'.'}, 1)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return 0, 0
	}
	return value, n
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isExponent(c byte) bool { return c == 'e' || c == 'E' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// plainNumber reads a cell that is a number and nothing else.
func plainNumber(cell []byte, mark byte) (float64, bool) {
	value, n := scanNumber(cell, mark)
	return value, n > 0 && n == len(cell)
}

var (
	typography = strings.NewReplacer("−", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	// A currency may stand inside or outside the brackets of a negative amount.
	bracketed = regexp.MustCompile(`^(\p{Sc}?) *\((.+)\)( ?\p{Sc})?$`)
	// Beside a currency, a dash is zero.
	dashedAmount = regexp.MustCompile(`^(?:(\p{Sc}) *-|- *(\p{Sc}))$`)
	// Sign, currency, sign, digits, trailing minus, unit.
	dressedNumber = regexp.MustCompile(
		`^([-+]?)(\p{Sc}?) *([-+]?)((?:\d[\d.,' ]*|[.,]\d*)?\d(?:[eE][-+]?\d+)?)(-?) *([\p{L}\p{Sc}\p{So}%][\p{L}/²³]*(?:\^?[23])?)?$`)
	thousands = map[byte]*regexp.Regexp{
		'.': regexp.MustCompile(`^[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([' ]\d{3})+)(\.\d+)?$`),
		',': regexp.MustCompile(`^[1-9]\d{0,2}([.' ]\d{3})+(,\d+)?$`),
	}
)

// writtenNumber reads a number as people write them, like $1,200.50, (7), −3 or
// 12 kg. The unit is its currency or what follows it.
func writtenNumber(word string, mark byte) (value float64, unit string, ok bool) {
	value, ok = plainNumber([]byte(word), mark)
	switch {
	case word == paddedDash:
		return 0, "", true
	case ok, word == "", isLetter(word[0]):
		return value, "", ok
	}
	word = typography.Replace(width.Fold.String(word))
	if strings.ContainsRune(word, '(') {
		word = bracketed.ReplaceAllString(word, "-$1$2$3")
	}
	if dashed := dashedAmount.FindStringSubmatch(word); dashed != nil {
		return 0, dashed[1] + dashed[2], true
	}
	parts := dressedNumber.FindStringSubmatch(word)
	if parts == nil {
		return 0, "", false
	}
	sign, digits := parts[1]+parts[3]+parts[5], parts[4]
	if thousands[mark].MatchString(digits) {
		digits = strings.Map(func(r rune) rune {
			if r == rune(mark) || isDigit(byte(r)) {
				return r
			}
			return -1
		}, digits)
	}
	value, ok = plainNumber([]byte(sign+digits), mark)
	return value, parts[2] + parts[6], ok
}

// anyNumber reports whether a word is a number under either decimal mark.
func anyNumber(word string) (unit string, ok bool) {
	_, unit, ok = writtenNumber(word, '.')
	if !ok {
		_, unit, ok = writtenNumber(word, ',')
	}
	return unit, ok
}
