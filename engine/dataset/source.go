package dataset

import (
	"context"
	"errors"
	"io"
	"math"
	"path/filepath"
	"strings"

	"descent/engine/dataset/table"
)

// Source is a file, and perhaps a test file, read but not yet split or scaled.
type Source struct {
	// Lasting keeps the cells through Prepare, so that PrepareAgain can use them.
	Lasting bool

	kept    map[int]bool // the columns of --keep
	options Options
	main    *file
	test    *file // nil without Options.Test
	task    Task
	target  string
	classes []string
	digests []string
	notes   notebook

	// Prepare sets these.
	splitter *splitter
	train    []int32
}

// file is a table with its columns' parts settled.
type file struct {
	*table.Table
	labels      *table.Table // the table itself, unless its targets are kept apart
	labelColumn int
	inputs      []input   // in the same order in the main and the test file
	y           []float64 // for each row its target or class, or NaN
	rows        []int32   // the rows that have one
}

// input is a column that may give features.
type input struct {
	index int
	*table.Column
}

// Cells is about the number of rows times the number of features.
func (s *Source) Cells() int { return len(s.main.rows) * len(s.main.inputs) }

// Read parses the files that o names, and settles the target and the task.
// progress may be nil.
func Read(ctx context.Context, o Options, stdin io.Reader, progress Progress) (*Source, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	// A read from a pipe can't be interrupted, so it is left behind instead.
	s, done := &Source{options: o}, make(chan error, 1)
	go func() { done <- s.read(ctx, stdin, progress) }()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, printableError{err}
		}
		return s, nil
	}
}

func (s *Source) read(ctx context.Context, stdin io.Reader, progress Progress) (err error) {
	open := func(path, array string) (*table.Table, error) {
		in := table.Input{Path: path, Stdin: stdin, Target: array}
		if progress != nil {
			stage := "reading"
			if path != "-" {
				stage += " " + brief(filepath.Base(path))
			}
			in.Progress = func(share float64) { progress(stage, share) }
		}
		t, err := table.Read(ctx, in)
		if unknown, ok := errors.AsType[*table.UnknownArrayError](err); ok {
			return nil, usagef("--target: %s has no array %q; %s", path, array, suggest(array, unknown.Names))
		} else if err != nil {
			return nil, err
		}
		s.digests = append(s.digests, t.Digest)
		s.notes.lines = append(s.notes.lines, t.Notes...)
		return t, nil
	}
	o := s.options
	mainLabels, testLabels := o.LabelFiles()
	if s.main, err = openFile(open, o.Path, mainLabels, o.Target); err != nil {
		return err
	}
	if err := s.chooseColumns(ctx); err != nil {
		return err
	}
	if o.Test != "" {
		if s.test, err = openFile(open, o.Test, testLabels, o.Target); err != nil {
			return err
		}
		if err := s.test.matchColumns(s.main); err != nil {
			return err
		}
	}
	return s.readTargets()
}

func openFile(open func(path, array string) (*table.Table, error), path, labels, target string) (*file, error) {
	t, err := open(path, target)
	if err != nil {
		return nil, err
	}
	f := &file{Table: t, labels: t}
	switch {
	case labels != "":
		if f.labels, err = open(labels, ""); err != nil {
			return nil, err
		}
		if f.labels.Labels != nil {
			f.labels = f.labels.Labels
		}
	case t.Labels != nil:
		f.labels = t.Labels
	case t.Format == table.IDX && target == "":
		return nil, usagef("%s is an IDX file, which has no targets; give them with --labels FILE", t.File)
	}
	if f.labels.Rows != t.Rows {
		return nil, f.labels.Errorf("%s for the %s of %s", countOf(f.labels.Rows, "label"), countOf(t.Rows, "row"), t.File)
	}
	return f, nil
}

// setTargets keeps the rows whose target isn't missing.
func (f *file) setTargets(y []float64) {
	f.y, f.rows = y, make([]int32, 0, len(y))
	for row, v := range y {
		if !math.IsNaN(v) {
			f.rows = append(f.rows, int32(row))
		}
	}
}

func (s *Source) digest() string { return strings.Join(s.digests, ",") }
