package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"descent/engine/dataset/table"
)

var asText = &table.Column{Reading: table.Reading{Kind: table.Text}}

// readTargets settles the task and the classes, and gives each row its target.
func (s *Source) readTargets() error {
	f, o := s.main, s.options
	s.target = f.labels.Name(f.labelColumn)
	if f.labels != f.Table && f.labels.Names == nil && f.labels.Width == 1 || s.hasOneHotLabels() {
		s.target = "label"
	}
	var like *table.Column
	if o.Task == Classification && f.labels.HasWords(f.labelColumn) {
		like = asText
	}
	column, err := s.resolveTarget(f, like)
	if err != nil {
		return err
	}
	if o.Task == Regression && column.Kind == table.Text {
		return usagef("--task: regression needs numbers, but the target, %s, has text like %.40q", brief(s.target), column.Words[0])
	}
	s.task = cmp.Or(o.Task, s.guessTask(column))
	var testColumn *table.Column
	if s.test != nil {
		testColumn, err = s.resolveTarget(s.test, column)
		if err != nil {
			return err
		}
	}
	// Version 1 took such numbers as they stood, and its races go on with them.
	for _, each := range []*file{f, s.test} {
		if each != nil && !o.Version1 {
			if err := each.checkSentinels(column.Kind == table.Number && o.Task != Classification); err != nil {
				return err
			}
		}
	}
	if s.task == Regression {
		return s.checkRegression()
	}
	if err := s.findClasses(column); err != nil {
		return err
	}
	if err := s.indexClasses(f, column); err != nil || s.test == nil {
		return err
	}
	return s.indexClasses(s.test, testColumn)
}

// labelWidth counts the columns of a file of labels, without its row names.
func (f *file) labelWidth() int { return f.labels.Width - rowNameColumns(f.labels) }

func (s *Source) hasOneHotLabels() bool {
	f := s.main
	return f.labels != f.Table && f.labelWidth() > 1 && (s.options.Target == "" || f.labels == f.Labels)
}

func (s *Source) resolveTarget(f *file, like *table.Column) (column *table.Column, err error) {
	var y []float64
	if s.hasOneHotLabels() {
		column = &table.Column{Reading: table.Reading{Kind: table.Number}}
		y, err = hotColumns(f.labels)
	} else {
		column, err = f.labels.ResolveNeeded(f.labelColumn, like)
		y = slices.Clone(f.labels.Values(f.labelColumn))
	}
	if err != nil {
		return nil, err
	}
	f.setTargets(y)
	if len(f.rows) == 0 {
		return nil, f.labels.Errorf("the target, %s, has no values; choose another with --target", brief(s.target))
	}
	s.notes.noTarget += f.Rows - len(f.rows)
	if word := f.labels.MissingWord(f.labelColumn); word != "" && column.Kind == table.Text && s.options.NA == nil {
		s.notes.noTargetCause = fmt.Sprintf(" Some read %s; if that is a class, give %s.", word, f.labels.NAFlagWithout(f.labelColumn))
	}
	s.notes.respelled(s.target, column)
	return column, nil
}

// hotColumns returns where each row of one-hot labels has its 1, or its True.
func hotColumns(t *table.Table) ([]float64, error) {
	first := rowNameColumns(t)
	notOneHot := t.Errorf("%d columns of labels that aren't one-hot; give one column, or pick it with --target", t.Width-first)
	y := slices.Repeat([]float64{math.NaN()}, t.Rows)
	for j := first; j < t.Width; j++ {
		column, err := t.Resolve(j, nil)
		if err != nil {
			return nil, err
		}
		for row, v := range t.Values(j) {
			if column.Kind == table.Text && !math.IsNaN(v) {
				v = float64(slices.Index([]string{"false", "true"}, strings.ToLower(column.Words[int(v)])))
			}
			switch {
			case v == 1 && math.IsNaN(y[row]):
				y[row] = float64(j - first)
			case v != 0:
				return nil, notOneHot
			}
		}
	}
	if slices.ContainsFunc(y, math.IsNaN) {
		return nil, notOneHot
	}
	return y, nil
}
