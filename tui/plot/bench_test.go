package plot

import "testing"

// BenchmarkChart draws nine noisy lanes with full histories, in a large pane.
func BenchmarkChart(b *testing.B) {
	var curves []Curve
	for lane := range 9 {
		curves = append(curves, noisy(lane, 1<<15, float64(1+lane)))
	}
	for b.Loop() {
		chartOf(true, curves...).Draw(coloured, 118, 36)
	}
}
