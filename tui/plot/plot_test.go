package plot

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"descent/tui/look"
)

var coloured = look.Theme{Profile: colorprofile.ANSI256, Background: look.Dark}

func curveOf(lane, n int, y func(i int) float64) Curve {
	values := make([]float64, n)
	for i := range values {
		values[i] = y(i)
	}
	return Curve{
		Ink: look.LaneInk(lane), Mark: look.LaneMark(lane), Name: "lane", Len: n,
		At: func(i int) (float64, float64) { return float64(i), values[i] },
	}
}

func chartOf(log bool, curves ...Curve) Chart {
	x := Axis{High: float64(curves[0].Len - 1)}
	return Chart{Curves: curves, X: x, Y: Covering(curves, x, log), XFormat: Number, YFormat: Number}
}

func text(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func rowWith(lines []string, part string) int {
	return slices.IndexFunc(lines, func(line string) bool { return strings.Contains(ansi.Strip(line), part) })
}

// scaleOf reads a drawn y axis as a person would, and returns the row of any value.
func scaleOf(t *testing.T, lines []string, log bool) (rowOf func(float64) float64) {
	t.Helper()
	var rows, values []float64
	for row, line := range lines {
		if label := regexp.MustCompile(`^ *(\S+)┤`).FindStringSubmatch(ansi.Strip(line)); label != nil {
			if value, err := strconv.ParseFloat(label[1], 64); err == nil {
				rows, values = append(rows, float64(row)), append(values, value)
			}
		}
	}
	if len(rows) < 2 {
		t.Fatalf("no scale in\n%s", text(lines))
	}
	last := len(rows) - 1
	rowOf = func(value float64) float64 {
		return rows[0] + (rows[last]-rows[0])*Axis{Low: values[0], High: values[last], Log: log}.Share(value)
	}
	for i, value := range values {
		if math.Abs(rowOf(value)-rows[i]) > 2*offCentre {
			t.Fatalf("the tick %g is on row %g, not %.2f:\n%s", value, rows[i], rowOf(value), text(lines))
		}
	}
	return rowOf
}

// inked counts the cells of a lane's colour that hold a line.
func inked(lines []string, lane int) (cells int) {
	runs := regexp.MustCompile(`38;5;` + strconv.Itoa(int(coloured.Colour(look.LaneInk(lane)).(ansi.IndexedColor))) + `m([^\x1b]*)`)
	for _, run := range runs.FindAllStringSubmatch(strings.Join(lines, "\n"), -1) {
		cells += len(regexp.MustCompile(`[─-╰⠁-⣿]`).FindAllString(run[1], -1))
	}
	return cells
}

func TestAChart(t *testing.T) {
	falling := curveOf(0, 5, func(i int) float64 { return math.Pow(10, -float64(i)) })
	got := text(chartOf(true, falling).Draw(coloured, 35, 6))
	want := strings.Join([]string{
		"     1┤───╮                        ",
		"   0.1┤   ╰────╮                   ",
		"  0.01┤        ╰───╮               ",
		" 0.001┤            ╰────╮          ",
		"0.0001┤                 ╰─── 1 lane",
		"       0    1    2    3    4       ",
	}, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestACurveEndsAtItsValueAmongTrueTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		n, depth, noise := 2+random.IntN(3000), 25*random.Float64()*random.Float64(), random.Float64()*float64(random.IntN(2))
		shift := -float64(random.IntN(3) / 2)
		curve := curveOf(0, n, func(i int) float64 {
			return shift + math.Pow(10, -depth*float64(i)/float64(n)-noise*random.Float64()*min(1, float64(i)))
		})
		chart := chartOf(random.IntN(3) > 0, curve)
		chart.Fine = random.IntN(2) == 0
		lines := chart.Draw(coloured, 50+random.IntN(100), 8+random.IntN(40))
		want := scaleOf(t, lines, chart.Y.Log)(curve.y(n - 1))
		if got := rowWith(lines, " 1 lane"); math.Abs(float64(got)-want) > 0.5+2*offCentre {
			t.Fatalf("%g ends on row %d, not %.1f:\n%s", curve.y(n-1), got, want, text(lines))
		}
	}
}

func TestTicksAcrossStandOnTheirColumns(t *testing.T) {
	for _, high := range []float64{1, 7, 40, 150, 2000, 63086} {
		for cells := 30; cells < 180; cells += 7 {
			lines := strings.Split(text(Chart{X: Axis{High: high}, Y: Axis{High: 1}, XFormat: Number, YFormat: Number}.Draw(coloured, cells, 20)), "\n")
			rule := []rune(lines[18])
			first, length := slices.Index(rule, '╰')+1, len([]rune(strings.TrimSpace(lines[18])))-2
			labels := regexp.MustCompile(`\S+`).FindAllStringIndex(lines[19], -1)
			for _, label := range labels {
				value, _ := strconv.ParseFloat(lines[19][label[0]:label[1]], 64)
				if column := (label[0] + label[1]) / 2; rule[column] != '┬' || math.Abs(float64(column-first)-value/high*float64(length)) > 0.51 {
					t.Errorf("%g is out of place:\n%s\n%s", value, lines[18], lines[19])
				}
			}
			if len(labels) < 2 {
				t.Errorf("no scale:\n%s", lines[19])
			}
		}
	}
}

func noisy(lane, n int, level float64) Curve {
	random := rand.New(rand.NewPCG(uint64(lane), 0))
	return curveOf(lane, n, func(int) float64 { return level * (0.5 + random.Float64()) })
}

func TestNoiseIsAQuietLineInABand(t *testing.T) {
	lines := chartOf(false, noisy(0, 5000, 1)).Draw(coloured, 70, 20)
	rowOf := scaleOf(t, lines, false)
	if median := near(lines, int(math.Round(rowOf(1))), 1); strings.Count(text(median), "─") < 45 || inked(lines, 0) > 80 {
		t.Errorf("the line is not quiet:\n%s", text(lines))
	}
	for _, value := range []float64{0.7, 1.3} {
		if strings.Count(lines[int(math.Round(rowOf(value)))], "░") < 45 {
			t.Errorf("no band at %g:\n%s", value, text(lines))
		}
	}
}

func TestALoneSpikeShowsWhereverItIs(t *testing.T) {
	const n = 1000
	for name, base := range map[string]Curve{"calm": curveOf(0, n, func(i int) float64 { return 1 - float64(i)/n }), "noisy": noisy(0, n, 0.5)} {
		for spike := 1; spike < n; spike++ {
			curve := curveOf(0, n, func(i int) float64 {
				if i == spike {
					return 2
				}
				return base.y(i)
			})
			levels := Chart{X: Axis{High: n - 1}, Y: Axis{High: 2}}.Trace(curve, 60).Levels
			if !slices.ContainsFunc(levels, func(l Level) bool { return l.Line == 1 }) || levels[59].Line != curve.y(n-1)/2 {
				t.Fatalf("on a %s curve, the spike at %d is lost", name, spike)
			}
		}
	}
}

func TestAGivenBandIsShaded(t *testing.T) {
	curve := curveOf(0, 5, func(int) float64 { return 2 })
	curve.Band = func(int) (low, high float64) { return 1, 3 }
	lines := chartOf(false, curve).Draw(coloured, 50, 12)
	rowOf := scaleOf(t, lines, false)
	for _, value := range []float64{1, 3} {
		if strings.Count(lines[int(math.Round(rowOf(value)))], "░") < 30 {
			t.Errorf("no band at %g:\n%s", value, text(lines))
		}
	}
}

func TestLanesThatCoincideTakeTurns(t *testing.T) {
	for _, lanes := range []int{2, 3, 9} {
		var curves []Curve
		surface := Surface{Loss: func(XY) float64 { return 0 }, High: XY{1, 1}}
		for lane := range lanes {
			curve := curveOf(lane, 100, func(i int) float64 { return 1 / float64(1+i) })
			curves = append(curves, curve)
			surface.Trails = append(surface.Trails, Trail{Pen: curve.pen(), Len: 2, At: func(i int) XY { return XY{float64(i), float64(i)} }})
		}
		boxes, fine := chartOf(true, curves...), chartOf(true, curves...)
		fine.Fine = true
		for _, lines := range [][]string{boxes.Draw(coloured, 80, 24), fine.Draw(coloured, 80, 24), surface.Draw(coloured, 80, 30, &Terrain{}).Lines} {
			for lane := range lanes {
				if inked(lines, lane) < 36/lanes {
					t.Errorf("lane %d of %d has %d cells:\n%s", lane+1, lanes, inked(lines, lane), text(lines))
				}
			}
		}
	}
}

func TestNamesKeepApartAndInOrder(t *testing.T) {
	var curves []Curve
	for lane := range 9 {
		curves = append(curves, curveOf(lane, 2, func(i int) float64 { return 1 - float64(i)*(0.5+float64(lane)*1e-6) }))
	}
	tall := chartOf(false, curves...).Draw(coloured, 60, 14)
	for lane := 1; lane < len(curves); lane++ {
		if above := rowWith(tall, strconv.Itoa(lane)+" lane"); above < 0 || rowWith(tall, strconv.Itoa(lane+1)+" lane") != above+1 {
			t.Fatalf("lane %d is not right under the one before:\n%s", lane+1, text(tall))
		}
	}
	low := text(chartOf(false, curves...).Draw(coloured, 60, 4))
	if !strings.Contains(low, " 1 2 3") || !strings.Contains(low, " 7 8 9") {
		t.Errorf("marks are lost or run together:\n%s", low)
	}
}

func TestAnExplodingCurveFlattensNoOther(t *testing.T) {
	calm := curveOf(0, 50, func(i int) float64 { return 1 / float64(i+1) })
	wild := curveOf(1, 50, func(i int) float64 { return math.Pow(1e9, float64(i)) })
	for _, log := range []bool{true, false} {
		chart := chartOf(log, calm, wild)
		if lines := chart.Draw(coloured, 40, 8); chart.Y.High > 5 || rowWith(lines, "↑2") != 0 {
			t.Errorf("%+v:\n%s", chart.Y, text(lines))
		}
	}
}

func TestACurveThatReachesZeroLeavesALogAxis(t *testing.T) {
	lines := chartOf(true, curveOf(0, 50, func(i int) float64 { return max(0, 1-float64(i)/10) })).Draw(coloured, 60, 10)
	if bottom := lines[len(lines)-2]; strings.Count(bottom, "─") > 3 || !strings.Contains(bottom, "↓1 lane") {
		t.Errorf("zero is drawn as a plateau:\n%s", text(lines))
	}
}

func TestOnlyABriefPlungeStartsAboveTheChart(t *testing.T) {
	plunge := func(i int) float64 { return 1 / float64(1+9*i) }
	for points, showsStart := range map[int]bool{2: true, 11: true, 101: false} {
		if axis := chartOf(true, curveOf(0, points, plunge)).Y; (axis.High >= 1) != showsStart {
			t.Errorf("%d points: %+v", points, axis)
		}
	}
}

func TestARoundBowlIsRoundAndASliverSaysThatItIsStretched(t *testing.T) {
	for steepness, stretched := range map[float64]bool{1: false, 1e4: true} {
		var terrain Terrain
		surface := Surface{Loss: func(p XY) float64 { return p[0]*p[0] + steepness*p[1]*p[1] }, Low: XY{-3, -0.03}, High: XY{0, 0.03}}
		drawn, grid := surface.Draw(coloured, 60, 20, &terrain), &terrain.grid
		perColumn, perRow := (grid.X.High-grid.X.Low)/float64(grid.Columns-1), (grid.Y.High-grid.Y.Low)/float64(grid.Rows-1)
		if equal := math.Abs(2*perColumn/perRow-1) < slack; drawn.Stretched != stretched || equal == stretched {
			t.Errorf("steepness %g: stretched is %v, with %g a column and %g a row", steepness, drawn.Stretched, perColumn, perRow)
		}
		scaleOf(t, drawn.Lines, false)
	}
}

func TestFewStepsGetADotEach(t *testing.T) {
	trail := Trail{Pen: Pen{Mark: '1'}, Len: 6, EveryStep: true, At: func(i int) XY { return XY{float64(i), float64(i % 2)} }}
	surface := Surface{Loss: func(XY) float64 { return 0 }, High: XY{5, 1}, Trails: []Trail{trail}}
	if drawn := text(surface.Draw(coloured, 60, 20, &Terrain{}).Lines); strings.Count(drawn, "•") != 4 {
		t.Errorf("want four dots between the start and the head:\n%s", drawn)
	}
}

func TestOddValuesKeepTheSize(t *testing.T) {
	odd := []float64{0, 1, 1 + 1e-15, -1, 5e-324, 1e149, 1e308, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, size := range [][2]int{{36, 8}, {12, 3}, {5, 2}, {0, 0}} {
		for i := range len(odd) * len(odd) * 2 {
			a, b := odd[i%len(odd)], odd[i/len(odd)%len(odd)]
			points := []XY{{0.5, 0.5}, {a, b}, {b, a}}
			surface := Surface{Loss: func(p XY) float64 { return a * p[0] }, Profile: i%3 == 0, Trails: []Trail{{Pen: Pen{Mark: '1'}, Len: 3, At: func(i int) XY { return points[i] }}}}
			surface.Low, surface.High = Bounds(points[1:]...)
			chart := chartOf(i < len(odd)*len(odd), curveOf(0, 3, func(i int) float64 { return []float64{a, b, a}[i] }))
			chart.Fine, chart.Curves[0].Name = i%3 == 0, "日本語の名前"
			for _, lines := range [][]string{surface.Draw(look.Theme{}, size[0], size[1], &Terrain{}).Lines, chart.Draw(look.Theme{}, size[0], size[1])} {
				if len(lines) != size[1] || slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) != size[0] }) {
					t.Errorf("%v and %v give\n%s", a, b, text(lines))
				}
			}
		}
	}
}

func TestFaintNoiseDoesNotHideAFall(t *testing.T) {
	const n, fall = 3000, 0.85 // of a row
	curve := curveOf(0, n, func(i int) float64 { return 3 - fall*float64(i)/n + 0.01*float64(i%2) })
	heights := Chart{X: Axis{High: n - 1}, Y: Axis{High: 5}}.Trace(curve, 50).steadied(5, 0)
	if heights[20] != 3 || heights[40] != 2 {
		t.Errorf("the rows are %v", heights)
	}
}
