package dataset

import (
	"context"
	"regexp"
	"slices"

	"descent/engine/dataset/table"
)

var (
	targetName     = regexp.MustCompile(`(?i)^(label|target|class|y)$`)
	remarkName     = regexp.MustCompile(`(?i)^(notes?|comments?|remarks?)$`)
	identifierName = regexp.MustCompile(`(?i:^(id|index|idx|row|#)$|[ _.-]id$|^id[ _.-])|[a-z]I[dD]$`)
)

// chooseColumns finds the main file's target and resolves its other columns.
func (s *Source) chooseColumns(ctx context.Context) error {
	f := s.main
	dropped, err := findColumns(f.Table, "--drop", s.options.Drop)
	if err == nil {
		s.kept, err = findColumns(f.Table, "--keep", s.options.Keep)
	}
	if err != nil {
		return err
	}
	group, err := s.groupColumn()
	if err != nil {
		return err
	}
	if err := s.chooseTarget(dropped); err != nil {
		return err
	}
	rowNames := rowNameColumns(f.Table)
	for j := f.First; j < f.Width && ctx.Err() == nil; j++ {
		if dropped[j] || f.labels == f.Table && j == f.labelColumn {
			continue
		}
		if j < rowNames && !s.kept[j] {
			s.notes.leaveOut(f.Name(j), "row names")
			continue
		}
		if j == group && !s.kept[j] {
			s.notes.leaveOut(f.Name(j), "--group")
			continue
		}
		column, err := f.Resolve(j, nil)
		switch {
		case err == nil:
			f.inputs = append(f.inputs, input{j, column})
			s.notes.respelled(f.Name(j), column)
		case !s.kept[j] && identifierName.MatchString(f.Name(j)):
			s.notes.leaveOut(f.Name(j), "identifier")
		default:
			return err
		}
	}
	return ctx.Err()
}

// rowNameColumns counts the unnamed columns that a table starts with, as R and pandas write them.
func rowNameColumns(t *table.Table) int {
	isNamed := func(name string) bool { return name != "" && name != "Unnamed: 0" }
	return max(0, slices.IndexFunc(t.Names, isNamed))
}

func (s *Source) chooseTarget(dropped map[int]bool) (err error) {
	f, name := s.main, s.options.Target
	switch apart := f.labels != f.Table; {
	case apart && f.Format == table.LIBSVM && s.options.Labels == "" && name != "" && name != "label":
		return usagef("--target: the target of a LIBSVM file is always its label")
	case apart && (name == "" || f.labels == f.Labels):
		f.labelColumn = rowNameColumns(f.labels)
		return nil
	case name != "":
		f.labelColumn, err = findColumn(f.labels, "--target", name)
		if err == nil && !apart && dropped[f.labelColumn] {
			return usagef("--drop: %s is the target", f.Name(f.labelColumn))
		}
		return err
	}
	var named []int
	for j, name := range f.Names {
		if targetName.MatchString(name) && !dropped[j] {
			named = append(named, j)
		}
	}
	if len(named) == 1 {
		f.labelColumn = named[0]
		return nil
	}
	for j := f.Width - 1; j >= 0; j-- {
		switch {
		case dropped[j]:
		case j > 1 && f.Names != nil && remarkName.MatchString(f.Names[j]) && f.HasWords(j):
			dropped[j] = true
			s.notes.leaveOut(f.Name(j), "remarks")
		case j > 1 && f.IsEmpty(j): // it will be left out
		default:
			f.labelColumn = j
			s.notes.targetIsLast = true
			return nil
		}
	}
	return usagef("--drop leaves no columns")
}
