package trained

import (
	"context"
	"io"
	"math"

	"gonum.org/v1/gonum/floats"

	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
)

// A Prediction is what a model makes of one row.
type Prediction struct {
	Value  float64   // of a regression, in the target's own units
	Class  int       // the likeliest, or the first of those that tie
	Shares []float64 // each class's probability; it holds until the next prediction
}

// Predict calls use for each row of a file in turn, and returns notes about what
// it read. Only the file's Path, Sheet and NA count; NA is that of training unless
// given. The model's Transform must be at hand.
func (m Model) Predict(ctx context.Context, file dataset.Options, stdin io.Reader, use func(Prediction) error) (notes []string, err error) {
	shape := m.Shape()
	network := model.NewPredictor[float64](shape, m.Lane.Now.Values.Params())
	shares := make([]float64, len(m.Classes))
	file.Version1 = m.Spec.File.Version1
	if file.NA == nil {
		file.NA = m.Spec.File.NA
	}
	return m.Transform.Apply(ctx, file, stdin, func(rows *dataset.Set[float64]) (err error) {
		network.Outputs(model.All(rows, kernel.Sequence(len(rows.Y))), func(_ int32, z []float64) {
			if err == nil {
				err = use(m.interpret(shape.Head, z, shares))
			}
		})
		return err
	})
}

// interpret turns a network's outputs into a prediction, with shares as its room.
func (m Model) interpret(head model.Head, z, shares []float64) Prediction {
	switch {
	case head == model.Squared:
		return Prediction{Value: m.Transform.Target.Original(z[0])}
	case !m.Classifies():
		return Prediction{Value: sigmoid(z[0])}
	case head == model.Softmax:
		total := floats.LogSumExp(z)
		for class, logit := range z {
			shares[class] = math.Exp(logit - total)
		}
	default:
		shares[0], shares[1] = sigmoid(-z[0]), sigmoid(z[0])
	}
	return Prediction{Class: floats.MaxIdx(shares), Shares: shares}
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
