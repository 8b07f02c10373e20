package dataset

import (
	"cmp"
	"slices"
	"strconv"

	"descent/engine/dataset/table"
)

const (
	maxClasses  = 10_000
	manyClasses = 20 // more than most tasks have
)

func labelOf(column *table.Column, v float64) string {
	if column.Kind == table.Text {
		return column.Words[int(v)]
	}
	return table.FormatNumber(v)
}

func (s *Source) findClasses(column *table.Column) error {
	f, name := s.main, brief(s.target)
	counts, _ := countValues(f.y, maxClasses)
	const usualRows, listWidth = 5, 50 // with fewer rows to a class, a lone one is no surprise
	var lone []string
	for v, rows := range counts {
		s.classes = append(s.classes, labelOf(column, v))
		if rows == 1 && len(f.rows) >= usualRows*len(counts) {
			lone = append(lone, brief(labelOf(column, v)))
		}
	}
	sortLabels(lone)
	if len(lone) > 0 { // often a slip of the keys
		s.notes.addf("Classes with a single row: %s.", listWithin(listWidth, lone))
	}
	sortLabels(s.classes)
	s.classes = slices.Compact(s.classes)
	switch k := len(s.classes); {
	case k == 1:
		return f.labels.Errorf("the target, %s, has a single class, %.40q; choose another with --target", name, s.classes[0])
	case k > maxClasses:
		return f.labels.Errorf("the target, %s, has more classes than the limit of %s; see --target and --task",
			name, countOf(maxClasses, ""))
	case s.options.Task == "" && k > manyClasses && 2*k > len(f.rows):
		return f.labels.Errorf("the target, %s, has %d different values in %s, like names; choose another with --target",
			name, k, countOf(len(f.rows), "row"))
	}
	return nil
}

// sortLabels sorts by value if all labels are numbers, and otherwise as text.
func sortLabels(labels []string) {
	slices.Sort(labels)
	numbers := map[string]float64{}
	for _, label := range labels {
		v, err := strconv.ParseFloat(label, 64)
		if err != nil {
			return
		}
		numbers[label] = v
	}
	slices.SortStableFunc(labels, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
}

// indexClasses replaces a file's labels by the indices of their classes.
func (s *Source) indexClasses(f *file, column *table.Column) error {
	byLabel, byValue := map[string]int{}, map[float64]int{}
	for class, label := range s.classes {
		byLabel[label] = class
	}
	for _, row := range f.rows {
		class, known := byValue[f.y[row]]
		if !known {
			label := labelOf(column, f.y[row])
			class, known = byLabel[label]
			if !known {
				return f.labels.CellErrorf(int(row), f.labelColumn, "the class %.40q is not in %s", label, s.main.labels.File)
			}
			byValue[f.y[row]] = class
		}
		f.y[row] = float64(class)
	}
	return nil
}
