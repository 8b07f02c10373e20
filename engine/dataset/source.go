package dataset

import (
	"cmp"
	"context"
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
	o, files := s.options, opener{Source: s, ctx: ctx, stdin: stdin, progress: progress}
	mainLabels, testLabels := o.LabelFiles()
	s.main, err = files.openWithLabels(o.Path, mainLabels, nil)
	if err != nil {
		return err
	}
	if err := s.chooseColumns(ctx); err != nil {
		return err
	}
	switch own := s.main.Test; {
	case o.Test != "":
		s.test, err = files.openWithLabels(o.Test, testLabels, s.main)
	case own != nil && o.Holdout == nil && o.Labels == "" && !o.Version1:
		s.options.Holdout = new(0.0)
		s.test = &file{Table: own, labels: own.Labels}
		err = s.test.checkLabelCount()
	case own != nil:
		s.notes.addf("The file's own test rows are not used.")
	}
	if err == nil && s.test != nil {
		err = s.test.matchColumns(s.main, &s.notes)
	}
	if err != nil {
		return err
	}
	return s.readTargets()
}

// opener reads the files of a source.
type opener struct {
	*Source
	ctx      context.Context
	stdin    io.Reader
	progress Progress
}

// open reads a file, taking the given one as its precedent unless that is nil.
func (o opener) open(in table.Input, like *table.Table) (*table.Table, error) {
	in.Stdin, in.NA, in.ExactWords = o.stdin, o.options.NA, o.options.Version1
	if like != nil {
		in.Like = new(like.Precedent())
	}
	name := brief(filepath.Base(in.Path))
	if o.progress != nil {
		stage := "reading"
		if in.Path != "-" {
			stage += " " + name
		}
		in.Progress = func(share float64) { o.progress(stage, share) }
	}
	t, err := table.Read(o.ctx, in)
	if err != nil {
		return nil, asUsageIfUnknown(err, in)
	}
	if in.Sheet != "" && t.Sheet == "" {
		return nil, usagef("--sheet: %s is not a workbook", t.File)
	}
	for _, note := range t.Notes {
		if len(o.digests) > 0 { // it isn't the main file
			note = name + ": " + note
		}
		o.notes.addf("%s", note)
	}
	o.digests = append(o.digests, t.Digest)
	return t, nil
}

// openWithLabels reads the main file or, given that, the test file.
func (o opener) openWithLabels(path, labels string, main *file) (*file, error) {
	in, like := table.Input{Path: path, Target: o.options.Target}, main
	if main == nil {
		in.Sheet, like = o.options.Sheet, &file{}
	}
	t, err := o.open(in, like.Table)
	if err != nil {
		return nil, err
	}
	f := &file{Table: t, labels: t}
	switch {
	case labels != "":
		f.labels, err = o.open(table.Input{Path: labels}, like.labels)
		if err != nil {
			return nil, err
		}
		f.labels = cmp.Or(f.labels.Labels, f.labels)
	case t.Labels != nil:
		f.labels = t.Labels
	case t.Format == table.IDX && in.Target == "":
		return nil, usagef("%s is an IDX file, which has no targets; give them with --labels FILE", t.File)
	case t.Format == table.Tabular && t.Width == 1:
		return nil, t.Errorf("only one column: no separator was found (a comma, semicolon, tab, bar or spaces)")
	}
	return f, f.checkLabelCount()
}

func (f *file) checkLabelCount() error {
	if f.labels.Rows == f.Rows {
		return nil
	}
	hint := ""
	if f.labels.Rows == f.Rows+1 && f.labels.Names == nil && f.labels.Format == table.Tabular {
		hint = "; if its first line is a header, make that a word"
	}
	return f.labels.Errorf("%s for the %s of %s%s", countOf(f.labels.Rows, "label"), countOf(f.Rows, "row"), f.File, hint)
}

// checkSentinels stops at a number among the inputs or the target that may be a code for a missing one.
func (f *file) checkSentinels(targetIsAmount bool) error {
	var columns []int
	for _, in := range f.inputs {
		if in.Kind == table.Number {
			columns = append(columns, in.index)
		}
	}
	switch {
	case !targetIsAmount:
	case f.labels == f.Table:
		columns = append(columns, f.labelColumn)
	default:
		if err := f.labels.CheckSentinels([]int{f.labelColumn}); err != nil {
			return err
		}
	}
	return f.CheckSentinels(columns)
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
