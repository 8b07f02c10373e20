package report

import (
	"io"
	"strings"

	"descent/engine/optim"
	"descent/engine/problem"
	"descent/tui/look"
)

// Glossary is a heading over names and their meanings.
func (p Page) Glossary(heading string, entries [][2]string) []string {
	lines := []string{p.Theme.Paint(look.Strong, heading)}
	for _, e := range entries {
		lines = append(lines, "  "+p.Theme.Paint(look.Accent, look.Fit(e[0], 14))+e[1])
	}
	return lines
}

// RuleFile writes the rule file that defines an optimizer, just as it is.
func (p Page) RuleFile(name string) error {
	lane, err := problem.ParseSavedLane(name, "")
	if err != nil {
		return err
	}
	o := lane.Optimizer
	if o.File == nil {
		return problem.SpecErrorf("%s has no rule file, as it needs more than arithmetic on each parameter; it is written in Go", o.Name)
	}
	_, err = io.WriteString(p.Out, o.File.Source)
	return err
}

// List writes the problems, the optimizers and their settings.
func (p Page) List() error {
	var problems [][2]string
	for _, b := range problem.Builtins {
		problems = append(problems, [2]string{b.Name, b.About})
	}
	problems = append(problems, [2]string{"FORMULA", "a loss in x and y, or in x alone, such as 'sin(3*x) + x^2/4 + y^2'"})
	problems = append(problems, [2]string{"FILE", "CSV, Parquet, .xlsx, JSON lines, ARFF, LIBSVM, NumPy or IDX; - is stdin"})

	optimizers := [][2]string{{"sgd", "gd with batch=1"}}
	for _, o := range optim.All {
		optimizers = append(optimizers, [2]string{o.Name, o.About})
		var keys []string
		for _, key := range o.Keys {
			keys = append(keys, key.Name+"="+look.Short(key.Default, 4))
		}
		if len(keys) > 0 {
			optimizers = append(optimizers, [2]string{"", p.Theme.Paint(look.Dim, strings.Join(keys, " "))})
		}
	}
	optimizers = append(optimizers, [2]string{"FILE.rule", "a rule of your own; descent list adam prints one to start from"})
	return p.Print(p.Glossary("Problems", problems), p.Glossary("Optimizers, and their own keys", optimizers),
		p.Glossary("Keys of every lane, as in --lane nesterov,batch=32,lr=0.05", [][2]string{
			{"batch", "rows in a step, or full; gd takes all, the others a mini-batch"},
			{"lr", "the learning rate; without it, the problem's own or a probed one"},
			{"l2", "adds l2 × θ to the gradient"},
			{"schedule", "constant, cosine or linear"},
			{"warmup", "raises the rate to its full value over so many steps"},
			{"clip", "shortens a batch's gradient to this length, if it is longer"},
			{"stop", "ends the lane after so many steps"},
			{"name", "what to call it"},
		}),
		p.Glossary("Models", [][2]string{
			{"linear", "linear, logistic or softmax regression, as the target needs"},
			{"sigmoid", "one sigmoid neuron with squared error"},
			{"mlp:128,64", "hidden layers of these widths, with --activation relu or tanh"},
		}))
}
