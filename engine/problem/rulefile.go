package problem

import (
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"descent/engine/dataset"
	"descent/engine/optim"
	"descent/engine/rule"
)

// ParseSavedLane is ParseLane for a lane that brings its rule file's text, or
// has none as its optimizer is built in. It reads no file.
func ParseSavedLane(text, source string) (LaneSpec, error) {
	return parseLane(text, func(name string) (*optim.Optimizer, error) {
		if source == "" {
			return nil, unknownOptimizer(name)
		}
		return parseRule(name, source)
	})
}

// RuleSource is the text of the lane's rule file, or empty if its optimizer is built in or is Go.
func (s LaneSpec) RuleSource() string {
	if o := s.Optimizer; o.File != nil && o != optim.Named(o.Name) {
		return o.File.Source
	}
	return ""
}

// readRule makes an optimizer of the file that a lane names.
func readRule(path string) (*optim.Optimizer, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && !strings.ContainsAny(path, `./\`):
		return nil, unknownOptimizer(path)
	case err != nil:
		return nil, SpecErrorf("can't read the rule file: %s", dataset.Printable(err.Error()))
	case !info.Mode().IsRegular():
		return nil, SpecErrorf("%q is neither an optimizer nor an ordinary file that could hold a rule", path)
	}
	source, err := ReadText(path, rule.MaxBytes+1)
	if err != nil {
		return nil, SpecErrorf("can't read the rule file: %s", dataset.Printable(err.Error()))
	}
	return parseRule(path, source)
}

// ReadText returns a text file as UTF-8, up to so many bytes.
func ReadText(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit))
	return string(text), err
}

func parseRule(name, source string) (*optim.Optimizer, error) {
	o, err := optim.Parse(dataset.Printable(name), source)
	if err != nil {
		return nil, SpecError(err.Error())
	}
	taken := LaneSpec{Optimizer: &optim.GD}.KeyNames()
	for _, key := range o.File.Keys {
		name := strings.ToLower(key.Name) // as a lane's spec is read
		if key.Name != optim.Rate && slices.Contains(taken, name) {
			return nil, SpecError(key.Line.Mistake(key.Column, "the lane has a key %s already; choose another name", name).Error())
		}
		taken = append(taken, name)
	}
	return o, nil
}
