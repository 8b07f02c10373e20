package problem

import (
	"math"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"descent/engine/model"
)

// testRows is the part of a problem that its Setup needs to work out an AUC.
type testRows struct {
	backend Backend
	rows    Subset
}

// noteTestRows must follow any change of Test.
func (p *Problem) noteTestRows() {
	p.tested, p.TestDeviation = &testRows{p.Backend, p.Test}, 0
	if p.HasR2() {
		p.TestDeviation = stat.PopStdDev(p.Backend.targets(p.Test), nil) * p.Target.Scale
	}
	if !finite(p.TestDeviation) {
		p.TestDeviation = 0
	}
}

// HasR2 reports whether a number is predicted, and there are rows to test on.
func (p *Setup) HasR2() bool { return p.TestRows > 0 && !p.Classifies() && !p.IsSurface() }

// HasAUC reports whether there are two classes, and rows to test on.
func (p *Setup) HasAUC() bool { return p.TestRows > 0 && len(p.Classes) == 2 }

// R2 is the share of the test targets' variance that a model with this test RMSE
// explains: 1 if it is perfect, and 0 if it is no better than their own mean.
// It is NaN if they don't vary.
func (p *Setup) R2(rmse float64) float64 {
	if p.TestDeviation == 0 {
		return math.NaN()
	}
	unexplained := rmse / p.TestDeviation
	return 1 - unexplained*unexplained
}

// AUC is the chance that a model scores a test row of the second class above one
// of the first, a tie counting half. It takes a pass over the test rows and a
// sort. It is NaN unless they are at hand and have both classes.
func (p *Setup) AUC(params []float64) float64 {
	if !p.HasAUC() || p.tested == nil {
		return math.NaN()
	}
	on := p.tested
	scores, targets := on.backend.firstOutputs(p.Shape(), params, on.rows), on.backend.targets(on.rows)
	positive, positives := make([]bool, len(scores)), 0
	for i, score := range scores {
		if !finite(score) {
			return math.NaN()
		}
		positive[i] = targets[i] == 1
		positives += int(targets[i])
	}
	if positives == 0 || positives == len(scores) {
		return math.NaN()
	}
	stat.SortWeightedLabeled(scores, positive, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, positive, nil)
	return min(1, integrate.Trapezoidal(falsePositives, truePositives))
}

func (b *Typed[T]) targets(of Subset) []float64 {
	targets := make([]float64, len(of.Rows))
	for i, row := range of.Rows {
		targets[i] = float64(b.Set(of).Y[row])
	}
	return targets
}

func (b *Typed[T]) firstOutputs(shape model.Shape, params []float64, of Subset) []float64 {
	outputs := make([]float64, 0, len(of.Rows))
	model.NewPredictor[T](shape, params).Outputs(model.All(b.Set(of), of.Rows), func(_ int32, z []float64) {
		outputs = append(outputs, z[0])
	})
	return outputs
}
