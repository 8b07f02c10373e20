package dataset

import (
	"cmp"
	"context"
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
	a := applier{encoder: t.encoder(), storage: t.storageForNewRows(), use: use}
	a.filled, a.unseen = make([]int, len(t.Inputs)), make([]int, len(t.Inputs))
	if t.PCA != nil {
		a.axes = t.PCA.panels()
	}
	in := table.Input{Path: o.Path, Stdin: stdin, NA: o.NA, Sheet: o.Sheet, Like: &t.Precedent, ExactWords: o.Version1}
	notes, err := table.Stream(ctx, in, func(piece *table.Table) error { return a.apply(ctx, piece) })
	if err != nil {
		return nil, printableError{asUsageIfUnknown(err, in)}
	}
	notes = append(notes, t.noteRows("Missing cells filled with the training mean: ", a.filled)...)
	notes = append(notes, t.noteRows("Categories that training never saw: ", a.unseen)...)
	for i, note := range notes {
		notes[i] = Printable(note)
	}
	return notes, nil
}

// noteRows lists the inputs whose count of rows isn't 0, in one note or in none.
func (t *Transform) noteRows(lead string, counts []int) []string {
	var counted []string
	for i, rows := range counts {
		if rows > 0 {
			counted = append(counted, fmt.Sprintf("%s (%s)", t.Inputs[i].label(), countOf(rows, "row")))
		}
	}
	if counted == nil {
		return nil
	}
	return []string{lead + strings.Join(counted, ", ") + "."}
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
	// For each input, the rows so far with a missing number, and with a category that training never saw.
	filled, unseen []int
}

func (a *applier) apply(ctx context.Context, piece *table.Table) error {
	columns, err := a.resolveIn(piece)
	if err != nil {
		return err
	}
	b, all := a.bind(&file{Table: piece}, columns), kernel.Sequence(piece.Rows)
	a.countFilled(piece, columns)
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
			set.Dense, err = project(ctx, &set.Dense, a.axes, len(a.PCA.Axes))
			if err != nil {
				return err
			}
		}
		if err := a.use(&set); err != nil {
			return err
		}
	}
	return nil
}

func (a *applier) countFilled(piece *table.Table, columns []input) {
	if piece.Format == table.LIBSVM { // whose rows leave columns out
		return
	}
	cursor := piece.Cursor()
	for row := range piece.Rows {
		_, cells := cursor.Row(row)
		for i, in := range columns {
			if math.IsNaN(cells[in.index]) && in.Kind != table.Text {
				a.filled[i]++
			}
		}
	}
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
