package trained

import (
	"bytes"
	_ "embed"
	"fmt"
	"strings"
	"text/template"

	"descent/engine/model"
	"descent/engine/optim"
	"descent/engine/torch"
	"descent/engine/train"
)

//go:embed train.py.tmpl
var scriptText string

// script is what the template fills in. None of it is the user's text, so no
// name in a table can become code.
type script struct {
	Seed                  uint64
	Steps, Precision      int
	Features              int
	Sparse, Shifted       bool
	Tested                bool
	TwoClasses, OneOutput bool
	Modules               []string
	Loss                  string
	Sums, Shuffles        bool

	Optimizer string
	Earlier   []setting
	Last      setting
	UsesMath  bool
	Gamma     float64 // of Nesterov's look-ahead
	Clip      float64
	OwnL2     float64 // if the optimizer's call has no place for it
}

// A setting holds for the steps before End. Its Rate is an expression in step.
type setting struct {
	End, Batch int
	Rate       string
}

// HasScript reports whether PyTorch has the lane's optimizer.
func (m Model) HasScript() bool { return torch.Has(m.Lane.Spec) && m.Lane.Spec.HasRate() }

func (m Model) script(data arrays) ([]byte, error) {
	spec, shape := m.Lane.Spec, m.Shape()
	s := script{
		Seed: m.Spec.Seed, Steps: m.Lane.Now.Step, Precision: m.Spec.Precision, Features: shape.Features,
		Sparse: data.sparse, Shifted: data.shifted, Tested: m.TestRows > 0,
		TwoClasses: len(m.Classes) == 2, OneOutput: shape.Head != model.Softmax, Modules: modulesOf(shape),
		Loss: torch.Loss(m.Setup), Sums: m.SumsRows(),
		Optimizer: spec.Optimizer.Torch(spec.Keys), UsesMath: spec.Schedule == optim.Cosine, Clip: spec.Keys[optim.Clip],
	}
	if torch.LooksAhead(spec) {
		s.Optimizer, s.Gamma = optim.Momentum.Torch(spec.Keys), spec.Keys[spec.Optimizer.Momentum]
	}
	if spec.Optimizer.TorchOmitsL2 {
		s.OwnL2 = spec.L2()
	}
	var settings []setting
	for _, stretch := range m.Lane.Stretches() {
		settings = append(settings, setting{End: stretch.End, Batch: stretch.Batch, Rate: m.rateOf(stretch)})
		s.Shuffles = s.Shuffles || stretch.Batch < m.TrainRows && !m.Spec.NoShuffle
	}
	s.Earlier, s.Last = settings[:len(settings)-1], settings[len(settings)-1]
	var text bytes.Buffer
	err := template.Must(template.New(ScriptFile).Parse(scriptText)).Execute(&text, s)
	return text.Bytes(), err
}

func modulesOf(shape model.Shape) (modules []string) {
	activation := map[model.Activation]string{model.ReLU: "ReLU()", model.Tanh: "Tanh()"}[shape.Activation]
	for _, weights := range weightsOf(shape) {
		modules = append(modules, fmt.Sprintf("Linear(%d, %d)", weights.Columns, weights.Rows), activation)
	}
	return modules[:len(modules)-1]
}

func (m Model) rateOf(stretch train.Stretch) string {
	spec, taken := m.Lane.Spec, "step"
	if stretch.Lead != 0 {
		taken = strings.Replace(fmt.Sprintf("(step + %d)", stretch.Lead), "+ -", "- ", 1)
	}
	factors := torch.RateFactors(spec, "step", fmt.Sprintf("%s / %.15g", taken, stretch.Planned))
	return strings.Join(append([]string{fmt.Sprint(stretch.Rate)}, factors...), " * ")
}
