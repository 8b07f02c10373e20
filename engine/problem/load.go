package problem

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"descent/engine/cores"
	"descent/engine/dataset"
	"descent/engine/kernel"
	"descent/engine/model"
)

// LargeCells is the size from which a file gets float32 and fewer epochs.
const LargeCells = 1 << 20

// Load prepares a spec's data and model. Stdin is read for the problem "-".
// Progress may be nil.
func Load(ctx context.Context, spec Spec, stdin io.Reader, progress dataset.Progress) (*Problem, error) {
	return load(ctx, spec, stdin, progress, false)
}

// LoadToValidate is like Load, but keeps a table of any size for [Problem.Validations].
// Load gives a large one's memory back.
func LoadToValidate(ctx context.Context, spec Spec, stdin io.Reader, progress dataset.Progress) (*Problem, error) {
	return load(ctx, spec, stdin, progress, true)
}

func load(ctx context.Context, spec Spec, stdin io.Reader, progress dataset.Progress, toValidate bool) (*Problem, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if progress == nil {
		progress = func(string, float64) {}
	}
	began := time.Now()
	spec.Problem = cmp.Or(spec.Problem, Builtins[0].Name)
	p := &Problem{Setup: Setup{Given: spec, Spec: spec}, Cores: cores.NewPool()}
	l := loader{Problem: p, builtin: builtinNamed(spec.Problem), progress: progress}
	var err error
	switch {
	case l.builtin != nil:
		err = l.followRecipe()
	case spec.File.Path == "" && isFormula(spec.Problem):
		err = l.readFormula()
	default:
		err = l.readFile(ctx, stdin)
	}
	if err != nil {
		return nil, err
	}
	if l.table != nil && (toValidate || l.table.Cells() < LargeCells) {
		l.table.Lasting, p.source = true, l.table
	}
	if err := l.prepare(ctx); err != nil {
		return nil, err
	}
	if err := p.drawStarts(ctx); err != nil {
		return nil, err
	}
	p.PrepareSeconds = time.Since(began).Seconds()
	return p, nil
}

type loader struct {
	*Problem
	builtin  *Builtin
	table    *dataset.Source
	function model.Function // of a surface
	progress dataset.Progress
}

func (l *loader) fillFrom(recipe Spec) {
	s := &l.Spec
	l.UsualEpochs = int(recipe.Budget.Amount)
	s.Budget = cmp.Or(s.Budget, recipe.Budget)
	s.Init = cmp.Or(s.Init, recipe.Init, "random")
	s.Reduction = cmp.Or(s.Reduction, recipe.Reduction, "mean")
	s.NoShuffle = s.NoShuffle || recipe.NoShuffle
	s.Precision = cmp.Or(s.Precision, recipe.Precision)
	s.Model = cmp.Or(s.Model, recipe.Model)
	s.Activation = cmp.Or(s.Activation, recipe.Activation, string(model.ReLU))
}

func (l *loader) followRecipe() error {
	b, s := l.builtin, &l.Spec
	if !reflect.ValueOf(s.File).IsZero() {
		return SpecErrorf("%s is built in; --target, --holdout and the other flags of data files don't apply", b.Name)
	}
	if b.formula != "" {
		if err := l.useBuiltinFormula(); err != nil {
			return err
		}
	}
	recipe := b.recipe
	ownModel := cmp.Or(s.Model, recipe.Model) == recipe.Model
	if !ownModel {
		recipe.Init = ""
	}
	l.fillFrom(recipe)
	if ownModel && s.Reduction == cmp.Or(recipe.Reduction, "mean") {
		l.Rates = b.rates
	}
	l.MiniBatch, l.L2 = cmp.Or(l.MiniBatch, b.miniBatch), b.l2
	return nil
}

func (l *loader) readFile(ctx context.Context, stdin io.Reader) (err error) {
	s := &l.Spec
	s.File.Path = cmp.Or(s.File.Path, s.Problem)
	if _, err := os.Stat(s.File.Path); errors.Is(err, fs.ErrNotExist) && s.File.Path != "-" && !strings.ContainsAny(s.File.Path, `./\`) {
		var names []string
		for _, b := range Builtins {
			names = append(names, b.Name)
		}
		return SpecErrorf("no file or problem named %q: the built-in ones are %s, and a formula is written like 'x^2 + y^2'",
			s.Problem, strings.Join(names, ", "))
	}
	l.table, err = dataset.Read(ctx, s.File, stdin, l.progress)
	if err != nil {
		return err
	}
	s.File = absolute(s.File)
	recipe := Spec{Model: "linear", Budget: ForEpochs(100), Precision: 64}
	if l.table.Cells() >= LargeCells {
		recipe.Budget, recipe.Precision = ForEpochs(20), 32
	}
	l.fillFrom(recipe)
	return nil
}

// absolute lets a saved race find its files from any folder.
func absolute(o dataset.Options) dataset.Options {
	for _, path := range o.Paths() {
		if full, err := filepath.Abs(*path); err == nil && *path != "" && *path != "-" {
			*path = full
		}
	}
	return o
}

func (l loader) prepare(ctx context.Context) error {
	if l.Spec.Precision == 32 {
		return prepare[float32](ctx, l)
	}
	return prepare[float64](ctx, l)
}

func prepare[T kernel.Float](ctx context.Context, l loader) (err error) {
	var data *dataset.Data[T]
	switch {
	case l.function.Loss != nil:
		return adopt(l.Problem, &Typed[T]{Data: &dataset.Data[T]{}, Model: model.NewFunction[T](l.function)})
	case l.builtin != nil:
		data, err = builtinData[T](ctx, l.builtin.Name, l.prefersSparse(), l.progress)
	default:
		data, err = dataset.Prepare[T](ctx, l.table, l.Spec.Seed, l.prefersSparse(), l.progress)
	}
	if err != nil {
		return err
	}
	b := &Typed[T]{Data: data}
	b.Model, err = networkFor(data, l.Spec)
	if err != nil {
		return err
	}
	l.MiniBatch = cmp.Or(l.MiniBatch, miniBatchFor(len(data.Train.Y)))
	return adopt(l.Problem, b)
}

// adopt gives a problem its data and its model, and sets all that follows from them.
func adopt[T kernel.Float](p *Problem, b *Typed[T]) error {
	data := b.Data
	p.Backend, p.Info, p.Parameters = b, data.Info, b.Model.Layout().Count()
	p.TrainRows, p.TestRows = len(data.Train.Y), len(data.Test.Y)
	p.Train = Subset{Rows: kernel.Sequence(p.EpochRows())}
	p.Test = Subset{HeldOut: true, Rows: kernel.Sequence(p.TestRows)}
	p.footprint = footprintOf(data, b.Model, p.Spec)
	if err := p.checkModel(); err != nil {
		return err
	}
	p.noteGuesses()
	p.noteTestRows()
	return p.begin()
}

// miniBatchFor is the usual size, halved until an epoch has a few steps.
func miniBatchFor(rows int) int {
	const usual, smallest, leastSteps = 32, 2, 4
	size := usual
	for size > smallest && size > rows/leastSteps {
		size /= 2
	}
	return size
}

func shapeOf(info dataset.Info, spec Spec) model.Shape {
	hidden, _ := hiddenWidths(spec.Model) // Spec.Check has seen them
	shape := model.Shape{Features: len(info.Features), Hidden: hidden, Activation: model.Activation(spec.Activation), Classes: len(info.Classes)}
	switch {
	case spec.Model == "sigmoid":
		shape.Head = model.Sigmoid
	case shape.Classes == 2:
		shape.Head = model.Logistic
	case shape.Classes > 2:
		shape.Head = model.Softmax
	}
	return shape
}

func networkFor[T kernel.Float](data *dataset.Data[T], spec Spec) (model.Model[T], error) {
	shape := shapeOf(data.Info, spec)
	if shape.Head == model.Sigmoid {
		inRange := restoreUnitTarget(data)
		if !inRange {
			return nil, SpecErrorf("--model sigmoid needs two classes or a target from 0 to 1, which %s is not", data.Target.Name)
		}
	}
	if shape.Parameters() > MaxParameters {
		return nil, SpecErrorf("--model %s would have %.0f parameters: the limit is %d", spec.Model, shape.Parameters(), MaxParameters)
	}
	return model.NewNetwork[T](shape), nil
}

// restoreUnitTarget undoes the target's scaling, as a sigmoid can't leave 0…1,
// and reports whether the target stays in that range.
func restoreUnitTarget[T kernel.Float](data *dataset.Data[T]) bool {
	if data.Task == dataset.Classification {
		return len(data.Classes) == 2
	}
	const rounding = 1e-5
	for _, ys := range [][]T{data.Train.Y, data.Test.Y} {
		for i, y := range ys {
			ys[i] = T(data.Target.Original(float64(y)))
			if ys[i] < -rounding || ys[i] > 1+rounding {
				return false
			}
		}
	}
	data.Target.Mean, data.Target.Scale = 0, 1
	data.Transform.Target = data.Target
	return true
}
