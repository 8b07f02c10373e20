package dataset

import (
	"fmt"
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
	Test          string   `json:"test,omitempty"`
	Task          Task     `json:"task,omitempty"`    // inferred if empty
	Holdout       *float64 `json:"holdout,omitempty"` // if nil, 0.2, or 0 with Test
	NoStandardize bool     `json:"no_standardize,omitempty"`
	PCA           int      `json:"pca,omitempty"`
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

// CheckMemory refuses a size past the memory of the machine or its cgroup. The
// message starts with what, as in "the model needs 40 GiB of memory".
func CheckMemory(what string, bytes int64) error { return table.CheckMemory(what, bytes) }
