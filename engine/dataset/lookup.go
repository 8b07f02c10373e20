package dataset

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"descent/engine/dataset/table"
)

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
	const fewestSlips, lettersPerSlip, mostSuggested, listWidth = 2, 3, 3, 100
	wanted = strings.ToLower(brief(wanted))
	allowed := min(max(fewestSlips, len(wanted)/lettersPerSlip), len(wanted)-1)
	distance := map[string]int{}
	var near, all []string
	for _, name := range names {
		if name == "" {
			continue
		}
		name = brief(name)
		all = append(all, name)
		lower := strings.ToLower(name)
		d := levenshtein.ComputeDistance(wanted, lower)
		if d <= allowed || strings.Contains(lower, wanted) {
			near, distance[name] = append(near, name), d
		}
	}
	switch {
	case len(all) == 0:
		return "none has a name"
	case len(near) == 0:
		return "it has " + listWithin(listWidth, all)
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distance[a], distance[b]) })
	return "did you mean " + strings.Join(near[:min(mostSuggested, len(near))], " or ") + "?"
}

// asUsageIfUnknown blames the flag if a file has no array or sheet of the name given.
func asUsageIfUnknown(err error, in table.Input) error {
	unknown, ok := errors.AsType[*table.UnknownPartError](err)
	if !ok {
		return err
	}
	flag, wanted := "--target", in.Target
	if unknown.Part == "sheet" {
		flag, wanted = "--sheet", in.Sheet
	}
	return usagef("%s: %s has no %s %q; %s", flag, in.Path, unknown.Part, wanted, suggest(wanted, unknown.Names))
}
