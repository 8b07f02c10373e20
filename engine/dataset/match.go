package dataset

import (
	"fmt"
	"slices"
	"strings"

	"descent/engine/dataset/table"
)

// matchColumns finds the main file's columns in a test file: by name if both
// have headers, otherwise by position.
func (f *file) matchColumns(main *file, notes *notebook) (err error) {
	if (f.labels == f.Table) != (main.labels == main.Table) || (f.Format == table.LIBSVM) != (main.Format == table.LIBSVM) {
		return f.Errorf("not in the same format as %s", main.File)
	}
	f.labelColumn = rowNameColumns(f.labels)
	if f.labels == f.Table || f.labelWidth() > 1 || main.labelWidth() > 1 {
		f.labelColumn, err = matcher(main.labels, f.labels)(main.labelColumn)
		if err != nil {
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
	if main.Names == nil || test.Names == nil || slices.Equal(main.Names, test.Names) || main.Width == 1 {
		return func(j int) (int, error) {
			if main.Width != test.Width && main.Format != table.LIBSVM {
				return 0, test.Errorf("%s, but %s has %d", countOf(test.Width, "column"), main.File, main.Width)
			}
			return j, nil
		}
	}
	names := indexNames(main.Names, test.Names)
	return func(j int) (int, error) {
		found := names.find(Printable(main.Names[j]))
		if len(found) != 1 {
			return 0, test.Errorf("needs exactly one column named %.40q, as in %s", main.Names[j], main.File)
		}
		return found[0], nil
	}
}

// nameIndex finds the training file's columns in a later file. Its names are printable.
type nameIndex struct {
	exact, folded map[string][]int // the later file's columns
	trained       map[string]int   // how many columns of the training file have each folded name
}

func indexNames(trained, later []string) nameIndex {
	n := nameIndex{exact: map[string][]int{}, folded: map[string][]int{}, trained: map[string]int{}}
	for j, name := range later {
		name = Printable(name)
		lower := strings.ToLower(name)
		n.exact[name], n.folded[lower] = append(n.exact[name], j), append(n.folded[lower], j)
	}
	for _, name := range trained {
		n.trained[strings.ToLower(Printable(name))]++
	}
	return n
}

func (n nameIndex) hadNamesakes(name string) bool { return n.trained[strings.ToLower(name)] > 1 }

// find returns the columns of a name, or else of that name in any letter case.
func (n nameIndex) find(name string) []int {
	if len(n.exact[name]) > 0 || n.hadNamesakes(name) {
		return n.exact[name]
	}
	return n.folded[strings.ToLower(name)]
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
		return nil, piece.Errorf("%s, but the model needs %s; without names on both sides, they go by position",
			countOf(piece.Width, "column"), width)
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

// placesByName takes the one column of each input's name. positions, unless nil,
// tell columns of the same name apart.
func (t *Transform) placesByName(piece *table.Table, positions []int) ([]int, error) {
	names := indexNames(t.Precedent.Names, piece.Names)
	places, taken := make([]int, len(t.Inputs)), map[int]bool{}
	var missing []string
	for i, in := range t.Inputs {
		found := names.find(in.Name)
		if len(found) > 1 && names.hadNamesakes(in.Name) && positions != nil && slices.Contains(found, positions[i]) {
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
