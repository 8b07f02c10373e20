package report

import (
	"fmt"
	"strings"

	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/torch"
)

// Torch is the PyTorch code for a lane that takes so many steps, or nil if there is none.
func Torch(s problem.LaneSpec, steps int) []string {
	if !torch.Has(s) {
		return nil
	}
	return torch.Lines(s, steps)
}

// assumptions is what must be so for PyTorch to take the same steps.
func assumptions(p *problem.Setup, s problem.LaneSpec) string {
	var parts []string
	if !p.IsSurface() {
		parts = append(parts, fmt.Sprintf("batch_size=%d", min(s.Batch, p.TrainRows)))
		parts = append(parts, strings.Replace(torch.Loss(p), "torch.nn.functional.", "", 1), inputs(p.Spec.File))
		if !p.Classifies() && (p.Target.Mean != 0 || p.Target.Scale != 1) {
			parts = append(parts, "the target standardised")
		}
	}
	if torch.LooksAhead(s) {
		parts = append(parts, "PyTorch's parameters as Nesterov's look-ahead point, a little ahead of ours")
	}
	return strings.Join(parts, "; ")
}

func inputs(file dataset.Options) string {
	switch {
	case file.Path == "":
		return "the problem's own inputs"
	case file.PCA > 0:
		return fmt.Sprintf("%d standardised principal components", file.PCA)
	case file.NoStandardize || file.Scale == dataset.ScaleNone:
		return "features as they are in the file"
	case file.Scale == dataset.ScaleStandard:
		return "features standardised on the training rows"
	}
	return "features scaled on the training rows, as descent export writes them"
}
