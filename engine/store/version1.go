package store

import "slices"

// vectorsOfVersion1 names the vectors that followed θ in a state, by optimizer.
var vectorsOfVersion1 = map[string][]string{
	"momentum": {"v"}, "nesterov": {"v"}, "adagrad": {"v"}, "rmsprop": {"v"}, "adadelta": {"u", "v"},
	"adam": {"m", "v"}, "adamw": {"m", "v"}, "nadam": {"m", "v"},
}

// buffersOfVersion1 names the parts of a state, which version 1 knew by their
// place. Its scalars were the Adams' corrections, and zero for other rules.
func buffersOfVersion1(optimizer string, parameters int, values, scalars []float64) ([]bufferEntry, []float64) {
	var buffers []bufferEntry
	for i, name := range vectorsOfVersion1[optimizer] {
		if len(values) > (1+i)*parameters {
			buffers = append(buffers, bufferEntry{Name: name, Length: parameters})
		}
	}
	if slices.Contains(vectorsOfVersion1[optimizer], "m") {
		buffers = append(buffers, bufferEntry{Name: "correction1", Length: 1}, bufferEntry{Name: "correction2", Length: 1})
		values = slices.Concat(values, scalars)
	}
	return buffers, values
}
