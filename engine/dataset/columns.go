package dataset

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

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

func findColumns(t *table.Table, flag string, names []string) (map[int]bool, error) {
	found := map[int]bool{}
	for _, name := range names {
		j, err := findColumn(t, flag, name)
		if err != nil {
			return nil, err
		}
		found[j] = true
	}
	return found, nil
}

// findColumn goes by exact name, then by name in any case, then by number.
func findColumn(t *table.Table, flag, name string) (int, error) {
	name = strings.TrimSpace(name)
	for _, equal := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		matches := func(other string) bool { return equal(Printable(other), Printable(name)) }
		if j := slices.IndexFunc(t.Names, matches); j >= 0 && name != "" {
			if slices.ContainsFunc(t.Names[j+1:], matches) {
				return 0, usagef("%s: %s has several columns named %q; give the number of one", flag, t.File, name)
			}
			return j, nil
		}
	}
	first, last := t.Number(t.First), t.Number(t.Width-1)
	number, err := strconv.Atoi(strings.TrimPrefix(name, "column "))
	switch {
	case err == nil && number >= first && number <= last:
		return t.First + number - first, nil
	case err == nil:
		return 0, usagef("%s: %s has no column %d, only %d to %d", flag, t.File, number, first, last)
	case slices.ContainsFunc(t.Names, func(name string) bool { return !utf8.ValidString(name) }):
		return 0, usagef("%s: %s has no column %q, but the file is not UTF-8; give the column's number, or save the file as UTF-8",
			flag, t.File, name)
	case t.Names == nil:
		return 0, usagef("%s: %s has no header to find %q in; give a number from %d to %d", flag, t.File, name, first, last)
	}
	return 0, usagef("%s: %s has no column %q; %s", flag, t.File, name, suggest(name, t.Names))
}

// suggest lists the names nearest to a misspelt one, or else the first few.
func suggest(wanted string, names []string) string {
	wanted = strings.ToLower(brief(wanted))
	distance := map[string]int{}
	var near, all []string
	for _, name := range names {
		if name = brief(name); name == "" {
			continue
		}
		all = append(all, name)
		lower := strings.ToLower(name)
		if d := levenshtein.ComputeDistance(wanted, lower); d <= max(2, len(wanted)/3) && d < len(wanted) || strings.Contains(lower, wanted) {
			near, distance[name] = append(near, name), d
		}
	}
	switch {
	case len(all) == 0:
		return "none has a name"
	case len(near) == 0:
		return "it has " + listWithin(100, all)
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return "did you mean " + strings.Join(near[:min(3, len(near))], " or ") + "?"
}

// matchColumns finds the main file's columns in a test file: by name if both
// have headers, otherwise by position.
func (f *file) matchColumns(main *file, notes *notebook) (err error) {
	if (f.labels == f.Table) != (main.labels == main.Table) || (f.Format == table.LIBSVM) != (main.Format == table.LIBSVM) {
		return f.Errorf("not in the same format as %s", main.File)
	}
	f.labelColumn = rowNameColumns(f.labels)
	if f.labels == f.Table || f.labelWidth() > 1 || main.labelWidth() > 1 {
		if f.labelColumn, err = matcher(main.labels, f.labels)(main.labelColumn); err != nil {
			return err
		}
	}
	match := matcher(main.Table, f.Table)
	for _, in := range main.inputs {
		j, err := match(in.index)
		if err != nil {
			return err
		}
		column, err := f.Resolve(j, in.Column)
		if err != nil {
			return err
		}
		f.inputs = append(f.inputs, input{j, column})
		notes.respelled(f.Name(j), column)
	}
	return nil
}

func matcher(main, test *table.Table) func(j int) (int, error) {
	const several = math.MaxInt
	positions := map[string]int{}
	for j, name := range test.Names {
		if _, seen := positions[strings.ToLower(name)]; seen {
			j = several
		}
		positions[strings.ToLower(name)] = j
	}
	byName := main.Names != nil && test.Names != nil && !slices.Equal(main.Names, test.Names) && main.Width > 1
	return func(j int) (int, error) {
		if !byName {
			if main.Width != test.Width && main.Format != table.LIBSVM {
				return 0, test.Errorf("%s, but %s has %d", countOf(test.Width, "column"), main.File, main.Width)
			}
			return j, nil
		}
		at, found := positions[strings.ToLower(main.Names[j])]
		if !found || at == several {
			return 0, test.Errorf("needs exactly one column named %.40q, as in %s", main.Names[j], main.File)
		}
		return at, nil
	}
}
