package analyze

import (
	"gonum.org/v1/gonum/floats"

	"descent/engine/optim"
	"descent/engine/rule"
)

// explainRule works through the lines of the lane's rule file with the step's numbers.
func (in *inspector) explainRule() {
	file := in.Spec.Optimizer.File
	if file == nil {
		return
	}
	model, theta := in.problem.At(in.ctx, in.Before.Theta), in.Before.Theta
	weight := 1.0
	if in.problem.SumsRows() {
		weight = float64(len(in.Rows))
	}
	var ahead []float64
	atTheta := false
	gradient := func(point []float64) []float64 {
		if &point[0] == &theta[0] {
			atTheta = true
		} else {
			ahead = point
		}
		model.Set(point)
		g := model.Gradient(in.Rows)
		floats.Scale(weight, g)
		if clip, length := in.Spec.Keys[optim.Clip], floats.Norm(g, 2); clip > 0 && length > clip {
			floats.Scale(clip/length, g)
		}
		floats.AddScaled(g, in.Spec.L2(), theta)
		return g
	}
	loss := func(point []float64) float64 {
		model.Set(point)
		batch := in.problem.Train
		batch.Rows = in.Rows
		return weight * model.Score(batch).Loss
	}
	in.Lines = file.Explain(rule.Situation{
		Step: in.Step, Rate: in.Spec.Rate(), Keys: in.Spec.Keys, Theta: theta, State: in.Before.State,
		Gradient: gradient, Loss: loss,
	})
	in.LookAhead = ahead
	if atTheta {
		in.LookAhead = nil
	}
}
