package dataset

import (
	"cmp"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"descent/engine/kernel"
)

// These streams keep the splits apart from the seed's other uses.
const (
	splitStream = 0x73706c6974
	foldStream  = 0x666f6c64
)

// splitRows holds out a share of each class's rows, leaving every class at
// least one to train on. Both parts keep the rows' order. Saved races depend on
// the exact result, so it uses nothing of math/rand but PCG's own bits.
func splitRows(rows []int32, classes int, classOf func(row int32) int, share float64, seed uint64) (train, test []int32) {
	left, wanted := make([]int, classes), make([]int, classes)
	for _, row := range rows {
		left[classOf(row)]++
	}
	// Rounding the running total keeps the sum right when classes are small.
	seen, held := 0, 0
	for class, size := range left {
		seen += size
		wanted[class] = min(int(math.Round(share*float64(seen)))-held, int(math.Ceil(share*float64(size))), size-1)
		wanted[class] = max(wanted[class], 0)
		held += wanted[class]
	}
	train, test = make([]int32, 0, len(rows)-held), make([]int32, 0, held)
	random := rand.NewPCG(seed, splitStream)
	for _, row := range rows {
		class := classOf(row)
		if draw, _ := bits.Mul64(random.Uint64(), uint64(left[class])); int(draw) < wanted[class] {
			test = append(test, row)
			wanted[class]--
		} else {
			train = append(train, row)
		}
		left[class]--
	}
	return train, test
}

// A splitter chooses the test rows and the validation rows.
type splitter struct {
	classes int // 1 for regression
	classOf func(row int32) int

	times       []float64 // for each row of the file; nil unless the latest are held out
	timeColumn  string    // empty if the times are just the rows' numbers
	groups      []int32   // for each row the first of its group; nil without --group
	groupColumn int
}

// mostFolds is how many parts the training rows are cut into for validation.
const mostFolds = 5

// holdOut splits off about a share of the rows. Both parts keep the rows' order.
func (by *splitter) holdOut(rows []int32, share float64, seed uint64) (train, test []int32, err error) {
	if share == 0 || by.times == nil && by.groups == nil {
		train, test = splitRows(rows, by.classes, by.classOf, share, seed)
		return train, test, nil
	}
	line := by.line(rows, rand.NewPCG(seed, splitStream))
	cut := line.cut(share)
	if cut == 0 {
		return nil, nil, by.indivisible("rows")
	}
	train, test = line.without(cut, len(rows))
	return train, test, nil
}

func (by *splitter) indivisible(rows string) error {
	if by.groups != nil {
		return usagef("--group: all the %s are in one group, so none can be held out", rows)
	}
	return usagef("all the %s are from one time, so none can be held out as the latest; try --split random", rows)
}

// Folds cuts the training rows into up to five parts, each of which can be held
// out in turn for validation. Rows that are split by time have just one, the latest.
type Folds struct {
	line line
	cuts []int // fold k lies between cuts[k+1] and cuts[k]
}

// Len is the number of folds.
func (f Folds) Len() int { return len(f.cuts) - 1 }

// Rows returns the rows outside fold k and those in it, both in order.
func (f Folds) Rows(k int) (train, held []int32) { return f.line.without(f.cuts[k+1], f.cuts[k]) }

func (by *splitter) folds(rows []int32, seed uint64) (Folds, error) {
	f := Folds{line: by.line(rows, rand.NewPCG(seed, foldStream)), cuts: []int{len(rows)}}
	for k := 1; k < mostFolds; k++ {
		f.cuts = append(f.cuts, f.line.cut(float64(k)/mostFolds))
	}
	if f.cuts[1] == 0 {
		return f, by.indivisible("training rows")
	}
	f.cuts = slices.Compact(append(f.cuts, 0))
	if by.times != nil {
		f.cuts = f.cuts[:2]
	}
	return f, nil
}

// RandomFolds cuts the training rows of built-in data, which must be at least two.
func RandomFolds[T kernel.Float](d *Data[T], seed uint64) (Folds, error) {
	by := splitter{classes: 1, classOf: func(int32) int { return 0 }}
	if d.Task == Classification {
		by.classes, by.classOf = len(d.Classes), func(row int32) int { return int(d.Train.Y[row]) }
	}
	return by.folds(kernel.Sequence(len(d.Train.Y)), seed)
}

// line puts rows in the order in which they are held out, from the end.
func (by *splitter) line(rows []int32, random *rand.PCG) line {
	if by.times != nil && by.groups == nil {
		return lineUp(rows, by.times)
	}
	groupOf := func(row int32) int32 {
		if by.groups == nil {
			return row
		}
		return by.groups[row]
	}
	// A group is spoken for by its latest row, or else its first.
	speaker := slices.Repeat([]int32{-1}, int(rows[len(rows)-1])+1)
	for _, row := range rows {
		if own := &speaker[groupOf(row)]; *own < 0 || by.times != nil && by.times[row] > by.times[*own] {
			*own = row
		}
	}
	speakers := slices.DeleteFunc(speaker, func(row int32) bool { return row < 0 })
	place := make([]float64, len(speaker))
	for i, row := range by.ordered(speakers, random) {
		place[groupOf(row)] = float64(i)
	}
	for _, row := range rows {
		place[row] = place[groupOf(row)]
	}
	return lineUp(rows, place)
}

// ordered sorts rows by time, or else shuffles them so that every stretch has its share of each class.
func (by *splitter) ordered(rows []int32, random *rand.PCG) []int32 {
	if by.times != nil {
		return lineUp(rows, by.times).rows
	}
	byClass := make([][]int32, by.classes)
	for _, row := range rows {
		byClass[by.classOf(row)] = append(byClass[by.classOf(row)], row)
	}
	place := make([]float64, slices.Max(rows)+1)
	for _, class := range byClass {
		for i := range class {
			j, _ := bits.Mul64(random.Uint64(), uint64(i+1))
			class[i], class[j] = class[j], class[i]
		}
		offset := noise{random}.uniform()
		for i, row := range class {
			place[row] = (float64(i) + offset) / float64(len(class))
		}
	}
	return lineUp(rows, place).rows
}

// A line is rows in the order of their places. Those in the same place are never parted.
type line struct {
	rows  []int32
	place []float64 // for each row of the file
}

func lineUp(rows []int32, place []float64) line {
	byPlace := func(a, b int32) int { return cmp.Or(cmp.Compare(place[a], place[b]), cmp.Compare(a, b)) }
	sorted := slices.Clone(rows)
	slices.SortFunc(sorted, byPlace)
	return line{sorted, place}
}

// cut returns where the line can be cut to leave closest to a share of it at
// the end, and some rows on both sides. It returns 0 if there is nowhere.
func (l line) cut(share float64) (best int) {
	wanted := (1 - share) * float64(len(l.rows))
	for i := 1; i < len(l.rows); i++ {
		parts := l.place[l.rows[i-1]] != l.place[l.rows[i]]
		if parts && (best == 0 || math.Abs(float64(i)-wanted) < math.Abs(float64(best)-wanted)) {
			best = i
		}
	}
	return best
}

// without returns the rows outside a stretch of the line and those in it, both in the file's order.
func (l line) without(from, to int) (outside, inside []int32) {
	outside, inside = slices.Concat(l.rows[:from], l.rows[to:]), slices.Clone(l.rows[from:to])
	slices.Sort(outside)
	slices.Sort(inside)
	return outside, inside
}
