package plot

import (
	"math"
	"slices"
	"strings"
	"testing"

	"descent/tui/look"
)

func curveOf(mark rune, n int, y func(i int) float64) Curve {
	return Curve{Ink: look.LaneInk(int(mark - '1')), Mark: mark, Len: n, At: func(i int) (float64, float64) { return float64(i), y(i) }}
}

func draw(log bool, end float64, curves ...Curve) []string {
	return Chart{Curves: curves, X: Axis{High: end}, Y: Covering(curves, log, 0), XFormat: Number, YFormat: Number}.Draw(look.Theme{}, 26, 6)
}

func TestAChart(t *testing.T) {
	got := strings.Join(draw(true, 4, curveOf('1', 5, func(i int) float64 { return math.Pow(10, -float64(i)) })), "\n")
	want := strings.Join([]string{
		"     1┤──╮                ",
		"      │  ╰───╮            ",
		"  0.01┤      ╰────╮       ",
		"      │           ╰───╮   ",
		"0.0001┤               ╰──1",
		"       0        2        4",
	}, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEverySpikeSurvivesThinning(t *testing.T) {
	for spike := 1; spike < 1000; spike++ {
		curve := curveOf('1', 1000, func(i int) float64 {
			if i == spike {
				return 2
			}
			return 1 - float64(i)/1000
		})
		if heights := (Chart{X: Axis{High: 999}, Y: Axis{High: 2}}).thin(curve, 60); slices.Max(heights) != 1 || len(heights) != 61 {
			t.Fatalf("the spike at %d gives %v", spike, heights)
		}
	}
}

func TestAnExplodingCurveFlattensNoOther(t *testing.T) {
	calm := curveOf('1', 50, func(i int) float64 { return 1 / float64(i+1) })
	wild := curveOf('2', 50, func(i int) float64 { return math.Pow(1e9, float64(i)) })
	for _, log := range []bool{true, false} {
		if axis := Covering([]Curve{calm, wild}, log, 0); axis.High > 5 || !strings.Contains(draw(log, 49, calm, wild)[0], "↑") {
			t.Errorf("%+v:\n%s", axis, strings.Join(draw(log, 49, calm, wild), "\n"))
		}
	}
}

func TestOnlyABriefPlungeStartsAboveTheChart(t *testing.T) {
	plunge := func(i int) float64 { return 1 / float64(1+9*i) }
	for points, showsStart := range map[int]bool{2: true, 11: true, 101: false} {
		early := float64(points-1) / 25
		if axis := Covering([]Curve{curveOf('1', points, plunge)}, true, early); (axis.High >= 1) != showsStart {
			t.Errorf("%d points: %+v", points, axis)
		}
	}
}

func TestOddValuesKeepTheSize(t *testing.T) {
	odd := []float64{0, 1, 1 + 1e-15, -1, 5e-324, 1e308, math.Inf(1), math.NaN()}
	for i := range len(odd) * len(odd) * 2 {
		a, b := odd[i%len(odd)], odd[i/len(odd)%len(odd)]
		plane := NewPlane(look.Theme{}, 26, 6, Around(0, 1), Around(0, 1), "w", "b")
		plane.Path(3, func(i int) XY { return []XY{{0.5, 0.5}, {a, b}, {b, a}}[i] }, Pen{Mark: '1'})
		for _, lines := range [][]string{plane.Lines(), draw(i%2 == 0, 2, curveOf('1', 3, func(i int) float64 { return []float64{a, b, a}[i] }))} {
			if len(lines) != 6 || slices.ContainsFunc(lines, func(line string) bool { return len([]rune(line)) != 26 }) {
				t.Errorf("%v and %v give\n%s", a, b, strings.Join(lines, "\n"))
			}
		}
	}
}
