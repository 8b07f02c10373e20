package look

import (
	"math"
	"slices"
	"testing"
)

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Loss(0.206), "0.2060"}, {Loss(0.0053884), "0.005388"}, {Loss(0.00034346), "3.435e-4"}, {Loss(1234.5), "1234"},
		{Loss(2.5e9), "2.500e9"}, {Loss(0), "0.000"}, {Loss(math.NaN()), Absent},
		{Epoch(1999.999), "1,999.99"}, {Epoch(200), "200"}, {Epoch(1.0 / 64), "0.016"},
		{Seconds(0.000512), "512µs"}, {Seconds(61.23), "61.2s"}, {Short(2e-5, 3), "2e-5"},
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
