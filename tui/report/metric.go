package report

import (
	"math"

	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/tui/look"
	"descent/tui/plot"
)

// A Metric is a figure that can be charted.
type Metric struct {
	Name  string
	Of    func(history.Point) float64
	Share bool // it is written as a percentage
}

// The losses.
var (
	TrainLoss = Metric{Name: "train loss", Of: func(p history.Point) float64 { return p.TrainLoss }}
	TestLoss  = Metric{Name: "test loss", Of: func(p history.Point) float64 { return p.TestLoss }}
)

// TestError is the share of wrong classes, or the RMSE.
func TestError(s *problem.Setup) Metric {
	of := func(p history.Point) float64 { return p.TestError }
	if s.Classifies() {
		return Metric{Name: "test error", Of: of, Share: true}
	}
	return Metric{Name: "test RMSE", Of: of}
}

// AboveOptimumName is the name of the metric that AboveOptimum returns.
const AboveOptimumName = "loss above optimum"

// AboveOptimum is the training loss less the lowest there is. A gap that is only
// rounding counts as none, and with no optimum yet there is no value.
func AboveOptimum(s *problem.Setup, o *analyze.Optimum) Metric {
	rounding := map[int]float64{32: 1e-7, 64: 1e-15}[s.Spec.Precision]
	return Metric{Name: AboveOptimumName, Of: func(p history.Point) float64 {
		gap := o.Distance(p.TrainLoss)
		if gap < rounding*math.Abs(p.TrainLoss) {
			return 0
		}
		return gap
	}}
}

// SuitsOptimum reports whether a race is best first shown as its loss above the
// optimum. The loss of a linear model soon looks flat, while that gap goes on
// falling. A problem is left out if the search would slow its race for long.
func SuitsOptimum(s *problem.Setup) bool {
	const quickSearch = 1 << 24 // rows × parameters
	return s.Spec.Model == "linear" && s.TrainRows*s.Parameters <= quickSearch
}

// IsSure reports whether a search has found a lowest loss that is worth measuring from.
func IsSure(o *analyze.Optimum) bool { return o != nil && !o.Separable && !o.Unfinished }

// OpeningMetric is what a race's chart first shows. The optimum may be nil.
func OpeningMetric(s *problem.Setup, o *analyze.Optimum) Metric {
	if SuitsOptimum(s) && IsSure(o) {
		return AboveOptimum(s, o)
	}
	return TrainLoss
}

// Format writes a value with the usual digits.
func (m Metric) Format(x float64) string { return m.Figure(x, look.LossDigits) }

// Figure writes a value with so many significant digits.
func (m Metric) Figure(x float64, digits int) string {
	if m.Share {
		return look.Percent(x)
	}
	return look.Figure(x, digits)
}

// Tick writes a value on an axis.
func (m Metric) Tick(x float64) string {
	if m.Share {
		return plot.Number(100*x) + "%"
	}
	return plot.Number(x)
}
