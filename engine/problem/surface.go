package problem

import (
	"cmp"
	"math"
	"os"
	"reflect"
	"regexp"
	"strings"

	"descent/engine/formula"
	"descent/engine/model"
)

// formulaMark makes what follows it a formula, whatever files there are.
const formulaMark = "f="

var (
	// pathLike matches what starts like a path, or ends in an extension.
	pathLike = regexp.MustCompile(`^(~|\.{0,2}[/\\])|\.[A-Za-z]\w*$`)
	// formulaLike matches an operator that paths seldom have, or a lone x or y in what has no folders.
	formulaLike = regexp.MustCompile(`[*+()<>?=]|^([^/\\]*[^A-Za-z_/\\])?[xy]([^A-Za-z_/\\][^/\\]*)?$`)
)

// isFormula reports whether a problem that is no built-in's name is meant as a formula.
// Of text that is neither a file nor a sound formula, it guesses which error will help.
func isFormula(text string) bool {
	if formula.Labelled(text) {
		return true
	}
	if _, err := os.Stat(text); err == nil {
		return false
	}
	return looksLikeFormula(text)
}

func looksLikeFormula(text string) bool {
	if _, err := formula.ParseSurface(text); err == nil {
		return true
	}
	return strings.Contains(text, "^") || formulaLike.MatchString(text) && !pathLike.MatchString(text)
}

// IsTypedFormula reports whether the problem is a formula of the user's, and not a built-in one.
func (p *Setup) IsTypedFormula() bool { return strings.HasPrefix(p.Spec.Problem, formulaMark) }

// formulaSteps is the budget of a race on a formula that names none.
const formulaSteps = 200

// readFormula makes a typed formula the problem, and finds it a start and its minima.
func (l *loader) readFormula() error {
	f, err := formula.ParseSurface(l.Spec.Problem)
	if err != nil {
		return err
	}
	if err := l.Spec.checkForSurface("a formula"); err != nil {
		return err
	}
	l.Spec.Problem = formulaMark + f.Text // so that a saved race stays one on this formula
	if strings.HasPrefix(l.Given.Problem, "-") {
		l.Given.Problem = l.Spec.Problem // a command line would take it for a flag
	}
	survey := surveyOf(f)
	start, found := survey.start()
	if !found && l.Spec.Init == "" {
		return SpecErrorf("%s is undefined wherever it was tried: give a start with --init", f.Text)
	}
	l.fillFrom(Spec{Init: numbersText(start[:f.Variables]), Budget: ForEpochs(formulaSteps), Precision: 64})
	if given, _ := initValues(l.Spec.Init); given != nil {
		copy(start[:f.Variables], given)
	}
	l.useFormula(f)
	l.Minima, l.Floor = survey.minimaNear(start), survey.floor()
	l.View = viewOf(start, l.Minima)
	// There is as much to see beyond the focus as before it.
	focus := survey.focus()
	l.View = l.View.including([2]float64{2*focus[0] - start[0], 2*focus[1] - start[1]})
	return nil
}

func (l *loader) useBuiltinFormula() error {
	b := l.builtin
	f, err := formula.ParseSurface(b.formula)
	if err != nil {
		return err
	}
	l.useFormula(f)
	var start [2]float64
	given, _ := initValues(cmp.Or(l.Spec.Init, b.recipe.Init))
	copy(start[:], given)
	l.Minima, l.View = b.minima, viewOf(start, b.minima)
	return l.Spec.checkForSurface(b.Name)
}

func (l *loader) useFormula(f *formula.Surface) {
	l.Formula, l.MiniBatch = f.Text, FullBatch
	l.function = model.Function{Parameters: f.Variables, Loss: func(theta, gradient []float64) float64 {
		var at, slope [2]float64
		var loss float64
		copy(at[:], theta)
		loss, slope[0], slope[1] = f.At(at[0], at[1])
		copy(gradient, slope[:])
		return loss
	}}
}

func numbersText(values []float64) string {
	var texts []string
	for _, value := range values {
		texts = append(texts, numberText(value))
	}
	return strings.Join(texts, ",")
}

// checkForSurface refuses the settings that need data.
func (s *Spec) checkForSurface(name string) error {
	switch {
	case !reflect.ValueOf(s.File).IsZero():
		return SpecErrorf("%s has no data; --target, --holdout and the other flags of data files don't apply", name)
	case s.Model != "":
		return SpecErrorf("%s is a surface with no data, so it takes no --model", name)
	}
	return nil
}

// A View is the part of a surface that is worth drawing, before any margin.
type View struct{ Low, High [2]float64 }

func viewOf(start [2]float64, minima [][2]float64) View {
	view := View{Low: start, High: start}
	for _, at := range minima {
		view = view.including(at)
	}
	return view
}

func (v View) including(at [2]float64) View {
	for i := range at {
		v.Low[i], v.High[i] = min(v.Low[i], at[i]), max(v.High[i], at[i])
	}
	return v
}

// divergedFactor is how many times the size of its start a loss may grow.
const divergedFactor = 1e9

// Ceiling is the size of mean loss, above zero or below, past which a lane has diverged.
func (p *Problem) Ceiling() float64 {
	size := max(1, math.Abs(p.Start.TrainLoss))
	if -p.Floor > size {
		size = -p.Floor
	}
	return divergedFactor * size
}

// Diverges reports whether a lane with this mean loss has diverged. One whose loss is undefined has.
func (p *Problem) Diverges(loss float64) bool { return !(math.Abs(loss) <= p.Ceiling()) }
