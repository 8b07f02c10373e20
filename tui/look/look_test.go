package look

import (
	"math"
	"slices"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Loss(0.206), "0.2060"}, {Loss(0.0053884), "0.005388"}, {Loss(0.00034346), "3.435e-4"}, {Loss(1234.5), "1234"},
		{Loss(2.5e9), "2.500e9"}, {Loss(0), "0.000"}, {Loss(math.NaN()), Absent},
		{Epoch(1999.999), "1,999.99"}, {Epoch(200), "200"}, {Epoch(1.0 / 64), "0.016"},
		{Seconds(0.000512), "512µs"}, {Seconds(61.23), "61.2s"}, {Short(2e-5, 3), "2e-5"},
		{Loss(-0.5), "-0.5000"}, {Loss(-123456), "-123500"}, {Figure(0.31761, DigitsToTell(4, 0.31761, 0.31758, 0.31761)), "0.31761"},
		{Abridge("stochastic nesterov", 13), "sto. nesterov"}, {Abridge("schedule=cosine", 10), "cosine"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestATableDropsWhatItCanSpare(t *testing.T) {
	table := Table{{Head: "lane", Cells: []string{"日本"}, Left: true}, {Head: "time", Cells: []string{"1s"}, Spare: 1}, {Head: "loss", Cells: []string{"1"}}}
	for width, want := range map[int][]string{14: {"lane time loss", "日本   1s    1"}, 10: {"lane  loss", "日本     1"}} {
		if got := table.Lines(Theme{}, width); !slices.Equal(got, want) {
			t.Errorf("width %d: %q", width, got)
		}
	}
}

func TestNoTwoVisibleLanesShareAColour(t *testing.T) {
	all := make([]int, len(laneMarks))
	for lane := range all {
		all[lane] = lane
	}
	for profile, lanes := range map[colorprofile.Profile][]int{colorprofile.ANSI256: all, colorprofile.ANSI: {0, 1, 2, 14, 15, 28, 63}} {
		for _, background := range []Background{Unknown, Dark, Light} {
			theme, owners := Theme{Profile: profile, Background: background}.Showing(lanes), map[string]int{}
			for _, lane := range lanes {
				painted := theme.Paint(LaneInk(lane), "x")
				if owner, taken := owners[painted]; taken {
					t.Errorf("%v on background %d: lanes %d and %d are both %q", profile, background, owner, lane, painted)
				}
				owners[painted] = lane
			}
		}
	}
}

func TestTheFirstLanesStandOutFromWhiteIn16Colours(t *testing.T) {
	theme := Theme{Profile: colorprofile.ANSI, Background: Light}
	for lane := range 5 {
		if hue := theme.Colour(LaneInk(lane)); hue == ansi.Yellow || hue == ansi.Cyan {
			t.Errorf("lane %d has the pale colour %v", lane+1, hue)
		}
	}
}
