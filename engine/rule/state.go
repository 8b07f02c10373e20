package rule

import (
	"slices"

	"descent/engine/formula"
)

// findState lists the names that have a start or are read before they are
// assigned, and refuses those that are never assigned.
func (f *File) findState() error {
	known := slices.Clone(given)
	for _, key := range f.Keys {
		known = append(known, key.Name)
	}
	keep := func(a Assignment, name string, column int) error {
		if len(f.State) == MaxState {
			return a.Line.Mistake(column, "a rule may keep %d names between steps, and %s is one more", MaxState, name)
		}
		f.State, known = append(f.State, Variable{Name: name}), append(known, name)
		return nil
	}
	for _, start := range f.Starts {
		for _, read := range start.Formula.Names() {
			if !slices.Contains(known, read.Name) {
				hint := formula.Hint(read.Name, known)
				return start.Line.Mistake(read.Column, "%s has no value yet at the start%s", read.Name, hint)
			}
		}
		if err := keep(start, start.Name, 0); err != nil {
			return err
		}
	}
	for _, line := range f.Lines {
		for _, read := range line.Formula.Names() {
			if slices.Contains(known, read.Name) {
				continue
			}
			if !assigns(f.Lines, read.Name) {
				return line.Line.Mistake(read.Column, "%s is never assigned%s", read.Name, f.hint(read.Name, known))
			}
			if err := keep(line, read.Name, read.Column); err != nil {
				return err
			}
		}
		known = append(known, line.Name)
	}
	return nil
}

// elsewhere holds what papers and other libraries call the given names.
var elsewhere = map[string]string{
	"w": Theta, "p": Theta, "x": Theta, "params": Theta, "gradient": Gradient, "grads": Gradient,
	"eta": Rate, "alpha": Rate, "learning_rate": Rate, "step": Time,
}

func (f *File) hint(name string, known []string) string {
	if ours, ok := elsewhere[name]; ok {
		return "; did you mean " + ours + "?"
	}
	for _, line := range f.Lines {
		known = append(known, line.Name)
	}
	if hint := formula.Hint(name, known); hint != "" {
		return hint
	}
	return "; if it is a setting, add a line like key " + name + " = 0.9"
}

// compile works out which state is a vector, and plans the steps.
func (f *File) compile() (err error) {
	// State is a number until a vector reaches it, which may take several steps.
	later := newGraph(f, nil, f.Lines)
	for {
		found := f.markVectors(later)
		if len(f.Starts) > 0 {
			found += f.markVectors(newGraph(f, f.Starts, nil))
		}
		if found == 0 {
			break
		}
		later = newGraph(f, nil, f.Lines)
	}
	f.later, err = newPlan(later)
	if err != nil {
		return err
	}
	if len(f.Starts) == 0 {
		f.local = f.later.isLocal(later)
		return nil
	}
	f.first, err = newPlan(newGraph(f, f.Starts, f.Lines))
	return err
}

// markVectors notes the state to which a graph assigns a vector, and counts what is new.
func (f *File) markVectors(g *graph) (found int) {
	for i, variable := range f.State {
		if !variable.Vector && g.names[variable.Name].vector != nil {
			f.State[i].Vector = true
			found++
		}
	}
	return found
}
