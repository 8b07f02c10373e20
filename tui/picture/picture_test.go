package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image/gif"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/plot"
	"descent/tui/report"
)

func raced(t *testing.T, spec problem.Spec) Picture {
	t.Helper()
	p, err := problem.Load(t.Context(), spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	from, err := engine.Lineup(p)
	if err != nil {
		t.Fatal(err)
	}
	return Of(t.Context(), p, report.PlotOf(engine.Run(t.Context(), p, from, train.PerStep, func(engine.Snapshot) {})), nil)
}

func steps(n float64) problem.Budget { return problem.Budget{Clock: problem.Steps, Amount: n} }

func encoded(t *testing.T, p Picture, name string) *bytes.Buffer {
	t.Helper()
	content, err := p.encode(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// heights reads an SVG strictly, and returns how high each of its texts first stands.
func heights(t *testing.T, svg io.Reader) map[string]float64 {
	t.Helper()
	found, decoder := map[string]float64{}, xml.NewDecoder(svg)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		element, _ := token.(xml.StartElement)
		if !slices.Contains([]string{"", "svg", "g", "path", "image", "text"}, element.Name.Local) {
			t.Fatalf("there is a <%s>", element.Name.Local)
		}
		var text struct {
			Y     float64 `xml:"y,attr"`
			Words string  `xml:",chardata"`
		}
		if element.Name.Local == "text" && decoder.DecodeElement(&text, &element) == nil && found[text.Words] == 0 {
			found[text.Words] = -text.Y
		}
	}
}

func TestNamesStayTextAndStandAtTheirLosses(t *testing.T) {
	names := []string{`<script>&"`, `$\frac{a$`}
	p := raced(t, problem.Spec{Problem: "x^2", Init: "1", Budget: steps(20), Lanes: []string{"gd,lr=0.1,name=" + names[0], "gd,lr=0.25,name=" + names[1]}})
	found := heights(t, encoded(t, p, "a.svg"))
	perDecade := (found["0.0001"] - found["1e-8"]) / 4
	for lane, factor := range []float64{0.8, 0.5} { // by which each step multiplies x
		want := found["1e-8"] + perDecade*(40*math.Log10(factor)+8)
		if got := found[strconv.Itoa(lane+1)+" "+names[lane]]; perDecade < 10 || math.Abs(got-want) > labelSize {
			t.Errorf("%s stands at %.0f, not %.0f, among %v", names[lane], got, want, found)
		}
	}
}

func TestOddRacesCanBeDrawn(t *testing.T) {
	for _, spec := range []problem.Spec{
		{Problem: "f=-x*y", Lanes: []string{"gd,lr=1"}, Budget: steps(200)},
		{Problem: "log(x) + y^2", Lanes: []string{"gd,lr=0.3"}},
		{Problem: "beale", Lanes: []string{"gd,lr=1e300", "adam"}, Budget: steps(0)},
		{Problem: "spiral", Budget: steps(5)},
	} {
		if svg := encoded(t, raced(t, spec), "a.svg"); bytes.Contains(svg.Bytes(), []byte("NaN,")) || len(heights(t, svg)) < 5 {
			t.Errorf("%s is drawn badly", spec.Problem)
		}
	}
}

func TestAUnitIsAsLongOnBothAxes(t *testing.T) {
	x, y := equalScales(plot.Axis{Low: -1, High: 1}, plot.Axis{High: 3}, vg.Point{X: 400, Y: 300})
	if x != (plot.Axis{Low: -2, High: 2}) || y != (plot.Axis{High: 3}) {
		t.Errorf("%+v, %+v", x, y)
	}
}

func TestPNGAndAnimation(t *testing.T) {
	p := raced(t, problem.Spec{Problem: "x^2", Budget: steps(20), Lanes: []string{"gd,lr=0.1"}})
	if size, err := png.DecodeConfig(encoded(t, p, "a.PNG")); err != nil || size.Width != 1920 || size.Height != 1080 {
		t.Errorf("%+v, %v", size, err)
	}
	animation, err := gif.DecodeAll(encoded(t, p, "a.gif"))
	if err != nil || len(animation.Image) != frames+1 {
		t.Fatal(err)
	}
	if changed := slices.ContainsFunc(animation.Image[frames].Pix, func(index uint8) bool { return index != 0 }); !changed {
		t.Error("the last frame adds nothing")
	}
}

func TestANewPictureReplacesNoFile(t *testing.T) {
	folder := t.TempDir()
	mine := filepath.Join(folder, "race-1.svg")
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	path, err := raced(t, problem.Spec{Problem: "x^2", Budget: steps(2)}).WriteNew(t.Context(), filepath.Join(folder, "race.svg"))
	if kept, _ := os.ReadFile(mine); err != nil || string(kept) != "mine" || filepath.Base(path) != "race-2.svg" {
		t.Errorf("wrote %s (%v), and left %.20q", path, err, kept)
	}
}

// A viewer would shrink an image of another shape to fit, away from under the paths.
func TestAnSVGsTerrainHasTheShapeOfItsArea(t *testing.T) {
	svg := encoded(t, raced(t, problem.Spec{Problem: "rosenbrock", Budget: steps(20)}), "a.svg").String()
	found := regexp.MustCompile(`<image [^>]*width="(\S+)" height="(\S+)" xlink:href="[^,]*,([^"]*)"`).FindStringSubmatch(svg)
	if found == nil {
		t.Fatal("there is no terrain")
	}
	width, _ := strconv.ParseFloat(found[1], 64)
	height, _ := strconv.ParseFloat(found[2], 64)
	pixels, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(found[3])))
	if gap := height - width*float64(pixels.Height)/float64(pixels.Width); err != nil || !(math.Abs(gap) < 1) {
		t.Errorf("%d × %d pixels in %g × %g points (%v)", pixels.Width, pixels.Height, width, height, err)
	}
}
