package plot

import (
	"math"
	"strings"
	"testing"

	"descent/tui/look"
)

func TestArrowsKeepTheirHeadsAndLabelsApart(t *testing.T) {
	for i, head := range []rune("▶◥▲◤◀◣▼◢") {
		tip := func(offBy, length float64) XY {
			sin, cos := math.Sincos(float64(i)*math.Pi/4 + offBy)
			return XY{length * cos, length * sin}
		}
		arrows := []Arrow{{To: tip(0, 1), Labels: []string{"first"}}, {To: tip(0.02, 0.98), Labels: []string{"second"}}}
		plane := Square(look.Theme{}, 30, 9, XY{}, tip(0, 1))
		plane.Diagram(arrows, []Spot{{Pen: Pen{Mark: '○'}}, {Pen: Pen{Mark: '●'}, At: tip(0, 1), Labels: []string{"third"}}})
		picture := strings.Join(plane.Lines(), "\n")
		for text, count := range map[string]int{string(head): 2, "first": 1, "second": 1, "third": 1, "○": 1, "●": 1} {
			if strings.Count(picture, text) != count {
				t.Errorf("want %d of %s in\n%s", count, text, picture)
			}
		}
	}
}
