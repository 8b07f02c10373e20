package formula

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

func TestSurfaceValuesAndDerivatives(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, c := range []struct {
		text string
		x, y float64
		want [3]float64
	}{
		{"x^2 + 10*y**2", -3, 1, [3]float64{19, -6, 20}},
		{"f=-x^2 + 1/2", 3, 0, [3]float64{-8.5, -6, 0}},
		{"f(x, y) = 2^-x*y", 1, 4, [3]float64{2, -2 * math.Ln2, 0.5}},
		{"2^3^x", 1, 0, [3]float64{8, 24 * math.Ln2 * math.Log(3), 0}},
		{"x^4 + y^0 + y^1", -2, 0, [3]float64{17, -32, 1}},
		{"x^(1+1) + x^1.5", 0, 0, [3]float64{0, 0, 0}},
		{"x^y", 0, 2, [3]float64{0, 0, 0}},
		{"sqrt(x) + y", 0, 1, [3]float64{1, inf, 1}},
		{"sqrt(x^2 + y^2)", 0, 0, [3]float64{0, 0, 0}},
		{"x > 0 ? log(x) : -x", -2, 0, [3]float64{2, -1, 0}},
		{"log(x) + y", -1, 1, [3]float64{nan, nan, nan}},
		{"max(sqrt(x), 1)", -1, 0, [3]float64{nan, nan, nan}},
		{"max(x, y, 0) + abs(x - 1)", 1, 1, [3]float64{1, 0.5, 0.5}},
		{"(x >= 1) * y + (x != y) + sign(-x)", 1, 3, [3]float64{3, 0, 1}},
		{"0 < x < 1 || y > 5 ? x : y", 2, 3, [3]float64{3, 0, 1}},
		{"cos(pi*x) + e^y", 1, 0, [3]float64{0, 0, 1}},
	} {
		s, err := ParseSurface(c.text)
		if err != nil {
			t.Fatal(err)
		}
		loss, dx, dy := s.At(c.x, c.y)
		for i, got := range []float64{loss, dx, dy} {
			want := c.want[i]
			if !scalar.Same(got, want) && !scalar.EqualWithinAbs(got, want, 1e-12) {
				t.Errorf("%s at (%v, %v) gives %v, %v, %v; want %v", c.text, c.x, c.y, loss, dx, dy, c.want)
				break
			}
		}
	}
}

func TestDerivativesAgreeWithDifferences(t *testing.T) {
	const h = 1e-6
	s, err := ParseSurface("sin(3*x)*cos(y) + tan(x/4) - tanh(x*y) + exp(-x)/sqrt(y) + log(x+y)^3 + x^y + min(x, y)")
	if err != nil {
		t.Fatal(err)
	}
	loss := func(x, y float64) float64 {
		value, _, _ := s.At(x, y)
		return value
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		x, y := 0.5+2*random.Float64(), 0.5+2*random.Float64()
		_, dx, dy := s.At(x, y)
		wantX, wantY := (loss(x+h, y)-loss(x-h, y))/(2*h), (loss(x, y+h)-loss(x, y-h))/(2*h)
		if !(math.Hypot(dx-wantX, dy-wantY) < 1e-6) {
			t.Fatalf("at (%v, %v): %v, %v; want %v, %v", x, y, dx, dy, wantX, wantY)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		text   string
		column int
		want   string
	}{
		{"y + 2x", 5, "did you mean 2*x?"},
		{"f=1e3 x", 6, "did you mean 1e3*x?"},
		{"2exp(x)", 1, "did you mean 2*exp?"},
		{"(x+1)(y+1)", 5, "needs its *"},
		{"x(y+1)", 0, "did you mean x*(…)?"},
		{"1 + xy", 4, "did you mean x*y?"},
		{"X^2", 0, "did you mean x?"},
		{"sin x", 4, "did you mean sin(x)?"},
		{"1 + sqr(x)", 4, "did you mean sqrt?"},
		{"ln(x)", 0, "did you mean log?"},
		{"log10(x)", 0, "did you mean log(a)/log(10)?"},
		{"cosh(x)", 0, "exp(a) + exp(-a)"},
		{"atan(x)", 0, "no function atan; there are"},
		{"sin^2(x)", 3, "did you mean sin(…)^2?"},
		{"|x|", 0, "abs(a)"},
		{"0,5*x", 1, "as in 0.5"},
		{"z = x^2", 2, "right of it"},
		{"sum(x)", 0, "no function sum"},
		{"np.sin(x)", 3, "name alone"},
		{"x² + 1", 1, "did you mean ^2?"},
		{"x // 2", 2, "did you mean /?"},
		{"sin(x", 3, "never closed"},
		{"x)", 1, "closes nothing"},
		{"x +", 3, "ends too soon"},
		{"x + * y", 4, `"*" doesn't belong`},
		{"x > 0 ? 1", 9, "both its cases"},
		{"x + 1e999", 4, "out of range"},
		{"min(x)", 0, "two arguments"},
		{"f=", 2, "missing"},
		{"2 + 2", 0, "neither x nor y"},
		{"x\x1b[2J", 1, `"\x1b"`},
		{strings.Repeat("x+", 1001), MaxLength, "may have 2000"},
		{strings.Repeat("-", 300) + "x", MaxDepth, "one inside another"},
	} {
		_, err := ParseSurface(c.text)
		var m *Mistake
		if !errors.As(err, &m) || m.Column != c.column || !strings.Contains(m.Message, c.want) || strings.Contains(m.Error(), "\x1b") {
			t.Errorf("%.20q: want %q at %d, got\n%v", c.text, c.want, c.column+1, err)
		}
	}
	_, err := ParseSurface("y + 2x")
	want := "line 1, column 6: a product needs its *; did you mean 2*x?\n  y + 2x\n       ^"
	if err.Error() != want {
		t.Errorf("got\n%v\nwant\n%v", err, want)
	}
}

func TestNoTextPanics(t *testing.T) {
	pieces := strings.Fields("x y 2 1e . ( ) , + - * / ^ < == ! ? : ?. :: & | sin max sum map not in let if nil é 0x")
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		var text strings.Builder
		for range 1 + random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))] + strings.Repeat(" ", random.IntN(2)))
		}
		s, err := ParseSurface(text.String())
		if err == nil {
			s.At(1, 2)
		} else if strings.Count(err.Error(), "\n") != 2 {
			t.Fatalf("%q gives no caret: %v", text.String(), err)
		}
	}
}

func BenchmarkRosenbrock(b *testing.B) {
	s, _ := ParseSurface("(1 - x)^2 + 100*(y - x^2)^2")
	for b.Loop() {
		s.At(-1.2, 1)
	}
}
