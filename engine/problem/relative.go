package problem

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"descent/engine/formula"
	"descent/engine/optim"
)

// InFolder returns the spec as it would be meant by someone in another folder:
// its data and rule files are looked for there.
func (s Spec) InFolder(folder string) Spec {
	within := func(path string) string {
		if path == "" || path == "-" || filepath.IsAbs(path) || folder == "." {
			return path
		}
		return filepath.Join(folder, path)
	}
	if builtinNamed(s.Problem) == nil && !formula.Labelled(s.Problem) {
		_, missing := os.Stat(within(s.Problem))
		if missing == nil || !looksLikeFormula(s.Problem) {
			s.Problem = within(s.Problem)
		} else if !isFormula(s.Problem) { // a file in the working folder has that name
			s.Problem = formulaMark + s.Problem
		}
	}
	for _, path := range s.File.Paths() {
		*path = within(*path)
	}
	s.Lanes = slices.Clone(s.Lanes)
	for i, text := range s.Lanes {
		head, _, _ := strings.Cut(text, ",")
		name := strings.TrimSpace(head)
		if !isOptimizerName(name) {
			s.Lanes[i] = within(name) + text[len(head):]
		}
	}
	return s
}

func isOptimizerName(name string) bool {
	return strings.EqualFold(name, "sgd") || optim.Named(strings.ToLower(name)) != nil
}
