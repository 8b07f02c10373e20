// Package flags declares the command line's flags, turns them into a race's
// spec, and turns a spec back into a command line.
package flags

import (
	"fmt"
	"iter"
	"reflect"
	"strings"
	"time"

	"descent/engine/problem"
)

// Race is the flags that describe a race. Each is declared here and nowhere else:
// its spec tag names the field of a Spec that it fills, and that Args reads back.
// Its suggest tag lists the values that a shell offers.
type Race struct {
	Lane       []string  `spec:"Lanes" group:"Race" short:"l" sep:"none" placeholder:"SPEC" suggest:"$optimizers" help:"One racer, as in nesterov,batch=32,lr=0.05. Repeat it."`
	Model      string    `spec:"Model" group:"Race" placeholder:"MODEL" suggest:"linear sigmoid mlp:128" help:"linear, sigmoid or mlp:128,64."`
	Activation string    `spec:"Activation" group:"Race" placeholder:"relu|tanh" suggest:"relu tanh" help:"What the hidden neurons of an MLP apply."`
	Seed       uint64    `spec:"Seed" group:"Race" default:"${seed}" help:"Decides the start values, the shuffles and the test rows."`
	Seeds      seedCount `spec:"Seeds" group:"Race" placeholder:"N" help:"Run every lane on N seeds, from --seed up, on one split. For tune, it is the seeds of each finalist."`
	Init       string    `spec:"Init" group:"Race" placeholder:"VALUES" suggest:"zeros random" help:"zeros, random or V1,V2,..., layer by layer: weights, then biases."`
	Reduction  string    `spec:"Reduction" group:"Race" placeholder:"mean|sum" suggest:"mean sum" help:"Average or add a batch's gradients."`
	NoShuffle  bool      `spec:"NoShuffle" group:"Race" help:"Keep the rows in stored order."`
	Precision  int       `spec:"Precision" group:"Race" placeholder:"32|64" suggest:"32 64" help:"Bits in a number; 32 for large problems."`
	Limits

	Target        string   `spec:"File.Target" group:"Data files" placeholder:"COL" help:"What to predict: a name, a number from 1, or an .npz array."`
	Drop          []string `spec:"File.Drop" group:"Data files" placeholder:"COL" help:"Columns to leave out."`
	Keep          []string `spec:"File.Keep" group:"Data files" placeholder:"COL" help:"Columns to use although they look like identifiers or names."`
	NA            []string `spec:"File.NA" group:"Data files" name:"na" placeholder:"V1,V2" suggest:"none" help:"The cells that mean missing, in place of the usual words; none for only empty cells."`
	Sheet         string   `spec:"File.Sheet" group:"Data files" placeholder:"NAME" help:"Which sheet of a workbook to read."`
	Labels        string   `spec:"File.Labels" group:"Data files" placeholder:"FILE" help:"Targets kept in a file of their own."`
	Task          string   `spec:"File.Task" group:"Data files" placeholder:"TASK" suggest:"regression classification" help:"regression or classification."`
	Holdout       *float64 `spec:"File.Holdout" group:"Data files" placeholder:"0.2" help:"The share of rows to test on."`
	Test          string   `spec:"File.Test" group:"Data files" placeholder:"FILE" help:"Test on this file's rows instead."`
	Split         string   `spec:"File.Split" group:"Data files" placeholder:"HOW" suggest:"auto random time" help:"How test rows are chosen: auto, random or time."`
	Group         string   `spec:"File.Group" group:"Data files" placeholder:"COL" help:"Rows that agree in this column stay on one side of a split."`
	Scale         string   `spec:"File.Scale" group:"Data files" placeholder:"HOW" suggest:"auto standard none" help:"How columns are scaled: auto, standard or none."`
	NoStandardize bool     `spec:"File.NoStandardize" group:"Data files" help:"Leave the columns unscaled."`
	PCA           int      `spec:"File.PCA" group:"Data files" name:"pca" placeholder:"N" help:"Train on so many principal components."`
}

// A seedCount is 0 only if the flag is left out.
type seedCount int

// Validate is called by kong, for a flag that is given.
func (n seedCount) Validate() error {
	if n < 1 || n > problem.MaxSeeds {
		return fmt.Errorf("wants 1 to %d, not %d", problem.MaxSeeds, n)
	}
	return nil
}

// Limits are the flags that give a budget.
type Limits struct {
	Epochs *int           `group:"Budget of each lane" xor:"budget" placeholder:"N" help:"How many times to go through the training rows."`
	Steps  *int           `group:"Budget of each lane" xor:"budget" placeholder:"N" help:"How many updates to take."`
	Time   *time.Duration `group:"Budget of each lane" xor:"budget" placeholder:"5s" help:"How much compute time to use."`
}

// Budget is the one that was given, or the zero budget.
func (f Limits) Budget() problem.Budget {
	switch {
	case f.Epochs != nil:
		return problem.Budget{Clock: problem.Epochs, Amount: float64(*f.Epochs)}
	case f.Steps != nil:
		return problem.Budget{Clock: problem.Steps, Amount: float64(*f.Steps)}
	case f.Time != nil:
		return problem.Budget{Clock: problem.Time, Amount: f.Time.Seconds()}
	}
	return problem.Budget{}
}

// Spec is the race that the flags describe, on the given problem.
func (f Race) Spec(name string) problem.Spec {
	spec := problem.Spec{Problem: name, Budget: f.Budget()}
	for flag, field := range mapping(&spec) {
		given := reflect.ValueOf(f).FieldByIndex(flag.Index)
		field.Set(given.Convert(field.Type()))
	}
	return spec
}

// mapping pairs each flag of Race with its field of spec.
func mapping(spec *problem.Spec) iter.Seq2[reflect.StructField, reflect.Value] {
	return func(yield func(reflect.StructField, reflect.Value) bool) {
		for flag := range reflect.TypeFor[Race]().Fields() {
			path, mapped := flag.Tag.Lookup("spec")
			if !mapped {
				continue
			}
			field := reflect.ValueOf(spec).Elem()
			for name := range strings.SplitSeq(path, ".") {
				field = field.FieldByName(name)
			}
			if !yield(flag, field) {
				return
			}
		}
	}
}
