package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"descent/engine/dataset/table"
)

const maxClasses = 10_000

var asText = &table.Column{Reading: table.Reading{Kind: table.Text}}

var className = regexp.MustCompile(`(?i)^(labels?|class)$`)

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
		if testColumn, err = s.resolveTarget(s.test, column); err != nil {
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

func (s *Source) guessTask(target *table.Column) Task {
	f := s.main
	switch {
	case target.Kind == table.Text, s.hasOneHotLabels():
		return Classification
	case f.labels.Format == table.IDX && !slices.ContainsFunc(f.y, isFraction):
		return Classification
	}
	return inferTask(f.y, className.MatchString(f.labels.Name(f.labelColumn)) && f.Format != table.LIBSVM)
}

func isFraction(v float64) bool { return v != math.Trunc(v) }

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

// countValues counts each value of y, stopping once there are more than most.
func countValues(y []float64, most int) (counts map[float64]int, total int) {
	counts = map[float64]int{}
	for _, v := range y {
		if !math.IsNaN(v) && len(counts) <= most {
			counts[v]++
			total++
		}
	}
	return counts, total
}

// inferTask takes numbers for classes if they are few, whole and repeated, and
// numbered as classes are. Ratings such as 3…8 are amounts.
func inferTask(y []float64, namedAsClasses bool) Task {
	counts, rows := countValues(y, maxClasses)
	values := slices.Sorted(maps.Keys(counts))
	k := len(values)
	switch {
	case k <= 1, k == 2 && rows > 2:
		return Classification
	case k > maxClasses, 3*k > 2*rows, slices.ContainsFunc(values, isFraction):
		return Regression
	}
	fromStart := values[0] == 0 || values[0] == 1
	span := values[k-1] - values[0] + 1
	balanced := 4*k*slices.Min(slices.Collect(maps.Values(counts))) >= rows && rows >= 10*k
	if namedAsClasses || k <= 4 || fromStart && (span <= 12 || k <= 100 && span == float64(k) && balanced) {
		return Classification
	}
	return Regression
}

func (s *Source) checkRegression() error {
	counts, rows := countValues(s.main.y, 20)
	if len(counts) == 1 {
		return s.main.labels.Errorf("the target, %s, is the same in every row; choose another with --target", brief(s.target))
	}
	if s.options.Task == "" && len(counts) <= 20 && rows >= 10*len(counts) {
		s.notes.addf("The target has only %d values; --task classification makes them classes.", len(counts))
	}
	return nil
}

func labelOf(column *table.Column, v float64) string {
	if column.Kind == table.Text {
		return column.Words[int(v)]
	}
	return table.FormatNumber(v)
}

func (s *Source) findClasses(column *table.Column) error {
	f, name := s.main, brief(s.target)
	counts, _ := countValues(f.y, maxClasses)
	var lone []string
	for v, rows := range counts {
		s.classes = append(s.classes, labelOf(column, v))
		if rows == 1 && len(f.rows) >= 5*len(counts) {
			lone = append(lone, brief(labelOf(column, v)))
		}
	}
	sortLabels(lone)
	if len(lone) > 0 { // often a slip of the keys
		s.notes.addf("Classes with a single row: %s.", listWithin(50, lone))
	}
	sortLabels(s.classes)
	s.classes = slices.Compact(s.classes)
	switch k := len(s.classes); {
	case k == 1:
		return f.labels.Errorf("the target, %s, has a single class, %.40q; choose another with --target", name, s.classes[0])
	case k > maxClasses:
		return f.labels.Errorf("the target, %s, has more classes than the limit of %s; see --target and --task", name, countOf(maxClasses, ""))
	case s.options.Task == "" && k > 20 && 2*k > len(f.rows):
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
