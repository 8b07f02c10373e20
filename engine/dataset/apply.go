package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"descent/engine/dataset/table"
	"descent/engine/kernel"
)

// applyRows bounds the rows that are prepared at once.
const applyRows = 1024

// Apply prepares every row of the file at o.Path, and hands them to use a few at
// a time, in order and without targets. It returns notes about what it read.
func (t *Transform) Apply(ctx context.Context, o Options, stdin io.Reader, use func(*Set[float64]) error) ([]string, error) {
	a := applier{encoder: t.encoder(), storage: t.storageForNewRows(), use: use, unseen: make([]int, len(t.Inputs))}
	if t.PCA != nil {
		a.axes = t.PCA.panels()
	}
	in := table.Input{Path: o.Path, Stdin: stdin, NA: o.NA, Sheet: o.Sheet, Like: &t.Precedent, ExactWords: o.Version1}
	notes, err := table.Stream(ctx, in, func(piece *table.Table) error { return a.apply(ctx, piece) })
	if unknown, ok := errors.AsType[*table.UnknownPartError](err); ok {
		return nil, usagef("--sheet: %s has no sheet %q; %s", o.Path, o.Sheet, suggest(o.Sheet, unknown.Names))
	} else if err != nil {
		return nil, printableError{err}
	}
	var unseen []string
	for i, rows := range a.unseen {
		if rows > 0 {
			unseen = append(unseen, fmt.Sprintf("%s (%s)", t.Inputs[i].label(), countOf(rows, "row")))
		}
	}
	if len(unseen) > 0 {
		notes = append(notes, "Categories that training never saw: "+strings.Join(unseen, ", ")+".")
	}
	for i, note := range notes {
		notes[i] = Printable(note)
	}
	return notes, nil
}

// storageForNewRows is sparse where a row has far fewer cells than there are features.
func (t *Transform) storageForNewRows() storage {
	if t.PCA != nil || !t.Precedent.LIBSVM && len(t.Features) <= 2*len(t.Inputs) {
		return storage{}
	}
	s := storage{sparse: true, whole: make([]bool, len(t.Features))}
	for feature, column := range t.Features {
		// A shift would cancel the leading digits of values that are far from zero, such as dates.
		s.whole[feature] = math.Abs(column.Mean) > column.Scale && column.Scale != 0
	}
	return s
}

type applier struct {
	*encoder
	storage storage
	axes    []kernel.Matrix[float64]
	use     func(*Set[float64]) error
	unseen  []int // for each input, the rows so far with a category that training never saw
}

func (a *applier) apply(ctx context.Context, piece *table.Table) error {
	columns, err := a.resolveIn(piece)
	if err != nil {
		return err
	}
	b, all := a.bind(&file{Table: piece}, columns), kernel.Sequence(piece.Rows)
	for i := range columns {
		_, rows := b.unseen(i, all)
		a.unseen[i] += rows
	}
	for rows := range slices.Chunk(all, applyRows) {
		var set Set[float64]
		if err := newWriter(b, &set, rows, a.storage).writeBefore(ctx, piece.Rows); err != nil {
			return err
		}
		if a.PCA != nil {
			for i := range rows {
				floats.Sub(set.Dense.Row(i)[:len(a.PCA.Mean)], a.PCA.Mean)
			}
			if set.Dense, err = project(ctx, &set.Dense, a.axes, len(a.PCA.Axes)); err != nil {
				return err
			}
		}
		if err := a.use(&set); err != nil {
			return err
		}
	}
	return nil
}

// resolveIn finds each input in a table, and reads it as it was read in training.
func (t *Transform) resolveIn(piece *table.Table) ([]input, error) {
	places, err := t.placesIn(piece)
	if err != nil {
		return nil, err
	}
	columns := make([]input, len(t.Inputs))
	for i, in := range t.Inputs {
		column, err := piece.ResolveNeeded(places[i], &table.Column{Reading: in.Reading, Words: in.Categories})
		if err != nil {
			return nil, err
		}
		columns[i] = input{places[i], column}
	}
	return columns, nil
}

// placesIn goes by name if both tables have headers, and otherwise by position.
func (t *Transform) placesIn(piece *table.Table) ([]int, error) {
	switch isLIBSVM := piece.Format == table.LIBSVM; {
	case isLIBSVM && !t.Precedent.LIBSVM:
		return nil, piece.Errorf("a LIBSVM file, but the model was trained on a table")
	case !isLIBSVM && t.Precedent.LIBSVM:
		return nil, piece.Errorf("not a LIBSVM file, as the one that the model was trained on was")
	case isLIBSVM:
		return t.positions(false), nil
	}
	lacksTarget := t.TargetAt >= 0 && piece.Width == t.Width-1
	var positions []int
	if lacksTarget || piece.Width == t.Width {
		positions = t.positions(lacksTarget)
	}
	if piece.Names != nil && slices.ContainsFunc(t.Inputs, func(in Input) bool { return in.Name != "" }) {
		return t.placesByName(piece, positions)
	}
	if positions == nil {
		width := countOf(t.Width, "")
		if t.TargetAt >= 0 {
			width = fmt.Sprintf("%s, or %s with the target", countOf(t.Width-1, ""), width)
		}
		return nil, piece.Errorf("%s, but the model needs %s; without names on both sides, they go by position", countOf(piece.Width, "column"), width)
	}
	return positions, nil
}

func (t *Transform) positions(lacksTarget bool) []int {
	positions := make([]int, len(t.Inputs))
	for i, in := range t.Inputs {
		positions[i] = in.Position - oneIf(lacksTarget && in.Position > t.TargetAt)
	}
	return positions
}

// placesByName takes the one column of each input's name, or else of that name in
// any letter case. positions, unless nil, tell columns of the same name apart.
func (t *Transform) placesByName(piece *table.Table, positions []int) ([]int, error) {
	exact, folded, namesakes := map[string][]int{}, map[string][]int{}, map[string]int{}
	for j, name := range piece.Names {
		name = Printable(name)
		exact[name] = append(exact[name], j)
		folded[strings.ToLower(name)] = append(folded[strings.ToLower(name)], j)
	}
	for _, name := range t.Precedent.Names {
		namesakes[strings.ToLower(Printable(name))]++
	}
	places, taken := make([]int, len(t.Inputs)), map[int]bool{}
	var missing []string
	for i, in := range t.Inputs {
		found, lower := exact[in.Name], strings.ToLower(in.Name)
		if len(found) == 0 && namesakes[lower] <= 1 {
			found = folded[lower]
		}
		if len(found) > 1 && namesakes[lower] > 1 && positions != nil && slices.Contains(found, positions[i]) {
			found = positions[i : i+1]
		}
		switch {
		case len(found) > 1:
			return nil, piece.Errorf("several columns are named %.40q, so it is unclear which the model needs", in.Name)
		case len(found) == 0 || taken[found[0]]:
			missing = append(missing, in.label())
		default:
			places[i], taken[found[0]] = found[0], true
		}
	}
	if len(missing) > 0 {
		const width = 200
		return nil, piece.Errorf("lacks %s that the model needs: %s", countOf(len(missing), "column"), listWithin(width, missing))
	}
	return places, nil
}

func (in *Input) label() string { return cmp.Or(in.Name, fmt.Sprint("column ", in.Position+1)) }

// panels lays the axes out as project takes them.
func (p *Projection) panels() (panels []kernel.Matrix[float64]) {
	for axes := range slices.Chunk(p.Axes, pcaColumns) {
		panel := kernel.NewMatrix[float64](len(p.Mean), len(axes))
		for c, axis := range axes {
			for feature, weight := range axis {
				panel.Row(feature)[c] = weight
			}
		}
		panels = append(panels, panel)
	}
	return panels
}
