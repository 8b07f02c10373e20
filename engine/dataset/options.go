package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"descent/engine/dataset/table"
)

// Options says how to read and prepare a file.
type Options struct {
	Path          string   `json:"path,omitempty"`   // "-" is standard input
	Target        string   `json:"target,omitempty"` // a name, a number from 1 or an .npz array
	Drop          []string `json:"drop,omitempty"`
	Labels        string   `json:"labels,omitempty"`      // a file of targets; with Test, "TRAIN,TEST"
	TestLabels    string   `json:"test_labels,omitempty"` // if given, Labels is one path, commas and all
	Keep          []string `json:"keep,omitempty"`        // columns that would be left out as identifiers or text
	NA            []string `json:"na,omitempty"`          // the cells that mean missing, if not the usual words; or just "none"
	Sheet         string   `json:"sheet,omitempty"`       // of a workbook
	Test          string   `json:"test,omitempty"`
	Task          Task     `json:"task,omitempty"`    // inferred if empty
	Holdout       *float64 `json:"holdout,omitempty"` // if nil, 0.2, or 0 with Test
	NoStandardize bool     `json:"no_standardize,omitempty"`
	PCA           int      `json:"pca,omitempty"`

	Scale Scale  `json:"scale,omitempty"` // if empty, ScaleAuto, or ScaleNone with NoStandardize
	Split Split  `json:"split,omitempty"` // if empty, SplitAuto
	Group string `json:"group,omitempty"` // a column; rows that agree in it stay on one side of a split
	// Version1 marks a race that began in a version 1 save, and must go on with
	// the same rows. Its missing text gets the commonest category, not its own.
	Version1 bool `json:"version1,omitempty"`
}

// Scale says how features are scaled.
type Scale string

// The ways to scale.
const (
	ScaleAuto     Scale = "auto"     // standardise, but don't magnify rare values
	ScaleStandard Scale = "standard" // standardise every feature
	ScaleNone     Scale = "none"
)

// Split says how test and validation rows are chosen.
type Split string

// The ways to split.
const (
	SplitAuto   Split = "auto" // by time if the rows are in the order of a date, else at random
	SplitRandom Split = "random"
	SplitTime   Split = "time"
)

// AsInVersion1 returns the options under which a file is prepared as it was for
// a race saved in format version 1.
func (o Options) AsInVersion1() Options {
	if !o.NoStandardize {
		o.Scale = ScaleStandard
	}
	o.Split, o.Version1 = SplitRandom, true
	return o
}

func (o Options) scale() Scale {
	if o.NoStandardize {
		return ScaleNone
	}
	return cmp.Or(o.Scale, ScaleAuto)
}

func (o Options) holdout() float64 {
	switch {
	case o.Holdout != nil:
		return *o.Holdout
	case o.Test != "":
		return 0
	}
	return 0.2
}

// LabelFiles splits Labels into the training and the test file's. Either may be empty.
func (o Options) LabelFiles() (train, test string) {
	if o.Test == "" || o.TestLabels != "" {
		return o.Labels, o.TestLabels
	}
	train, test, _ = strings.Cut(o.Labels, ",")
	return train, test
}

// Paths points to each of the files' paths, which may be empty or "-".
func (o *Options) Paths() []*string {
	o.Labels, o.TestLabels = o.LabelFiles()
	return []*string{&o.Path, &o.Test, &o.Labels, &o.TestLabels}
}

func (o Options) check() error {
	trainLabels, testLabels := o.LabelFiles()
	fromStdin := 0
	for _, path := range o.Paths() {
		if *path == "-" {
			fromStdin++
		}
	}
	switch holdout := o.holdout(); {
	case !(holdout >= 0 && holdout < 1):
		return usagef("--holdout is a share of the rows, at least 0 and below 1, not %v", holdout)
	case holdout > 0 && o.Test != "":
		return usagef("--test and --holdout both choose the test rows; give one")
	case o.Task != "" && o.Task != Regression && o.Task != Classification:
		return usagef("--task is regression or classification, not %q", o.Task)
	case !slices.Contains([]Scale{"", ScaleAuto, ScaleStandard, ScaleNone}, o.Scale):
		return usagef("--scale is auto, standard or none, not %q", o.Scale)
	case o.NoStandardize && o.Scale != "" && o.Scale != ScaleNone:
		return usagef("--no-standardize means --scale none, so it can't go with --scale %s", o.Scale)
	case !slices.Contains([]Split{"", SplitAuto, SplitRandom, SplitTime}, o.Split):
		return usagef("--split is auto, random or time, not %q", o.Split)
	case o.PCA < 0:
		return usagef("--pca is a number of components, not %d", o.PCA)
	case o.Test != "" && (trainLabels == "") != (testLabels == ""):
		return usagef("with --test, give both files of labels: --labels TRAIN,TEST")
	case fromStdin > 1:
		return usagef("only one file can come from standard input")
	}
	return nil
}

// UsageError is caused by the value of an option, not by a fault in a file.
type UsageError struct{ Message string }

func (e *UsageError) Error() string { return e.Message }

func usagef(format string, args ...any) error {
	return &UsageError{Printable(fmt.Sprintf(format, args...))}
}

// CheckMemory refuses a size past the memory that the program may use. The
// message starts with what, as in "the model needs 40 GiB of memory".
func CheckMemory(what string, bytes int64) error { return table.CheckMemory(what, bytes) }
