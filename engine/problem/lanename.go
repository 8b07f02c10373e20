package problem

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"descent/engine/optim"
)

// Brief is String without the values that a lane of problem p would get anyway.
func (s LaneSpec) Brief(p *Setup) string {
	keys := s.Optimizer.WithDefaults(optim.Values{optim.L2: p.l2For(s.Batch)})
	usual := LaneSpec{Optimizer: s.Optimizer, Keys: keys, Name: p.laneName(s)}
	if p.IsSurface() || s.Optimizer.LineSearch {
		usual.Batch = s.Batch
	}
	if s.Optimizer.LineSearch {
		usual = usual.WithRate(1)
	}
	return strings.Join(append([]string{s.Optimizer.Name}, s.unlike(usual)...), ",")
}

// unlike returns the fields that some of the others lack.
func (s LaneSpec) unlike(others ...LaneSpec) []string {
	return slices.DeleteFunc(s.fields(), func(field string) bool {
		return !slices.ContainsFunc(others, func(o LaneSpec) bool { return !slices.Contains(o.fields(), field) })
	})
}

// BatchKind names descent with a batch size, on so many rows: full, stochastic or mini-batch.
func BatchKind(batch, rows int) string {
	switch {
	case batch == 1:
		return "stochastic"
	case batch > rows:
		return "full"
	}
	return "mini-batch"
}

func (p *Setup) laneName(s LaneSpec) string {
	switch {
	case p.IsSurface() || s.Optimizer.LineSearch:
		return s.Optimizer.Name
	case s.Optimizer == &optim.GD:
		return BatchKind(s.Batch, p.TrainRows)
	}
	return BatchKind(s.Batch, p.TrainRows) + " " + s.Optimizer.Name
}

// NameLanes names the lanes that have no name. Those that would share one are
// told apart by the values in which they differ, or else by their number.
func (p *Setup) NameLanes(specs []LaneSpec) {
	namesakes := map[string][]LaneSpec{}
	for _, s := range specs {
		name := cmp.Or(s.Name, p.laneName(s))
		s.Name = ""
		if group := namesakes[name]; len(group) == 0 || group[0].Optimizer.Name == s.Optimizer.Name {
			namesakes[name] = append(group, s)
		}
	}
	for i, s := range specs {
		if s.Name != "" {
			continue
		}
		name := p.laneName(s)
		name = strings.Join(append([]string{name}, s.unlike(namesakes[name]...)...), " ")
		name = strings.Replace(name, " batch=", " ", 1)
		if slices.ContainsFunc(specs, func(other LaneSpec) bool { return other.Name == name }) {
			name += fmt.Sprint(" #", i+1)
		}
		specs[i].Name = name
	}
}
