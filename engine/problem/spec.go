package problem

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"descent/engine/dataset"
	"descent/engine/model"
)

// DefaultSeed is the command line's seed when none is given.
const DefaultSeed = 1

// Spec describes a race. What is left empty is the problem's own choice.
// Its JSON is part of a saved race's format.
type Spec struct {
	Problem    string          `json:"problem"` // a built-in's name or a file's path
	File       dataset.Options `json:"file"`    // its Path defaults to Problem
	Lanes      []string        `json:"lanes,omitempty"`
	Budget     Budget          `json:"budget"`
	Seed       uint64          `json:"seed"`
	Seeds      int             `json:"seeds,omitempty"`     // that every lane runs on, from Seed up; 0 if not asked for
	Init       string          `json:"init,omitempty"`      // zeros, random or V1,V2,…
	Reduction  string          `json:"reduction,omitempty"` // mean or sum
	NoShuffle  bool            `json:"no_shuffle,omitempty"`
	Precision  int             `json:"precision,omitempty"` // 32 or 64
	Model      string          `json:"model,omitempty"`     // linear, sigmoid or mlp:W1,W2,…
	Activation string          `json:"activation,omitempty"`
	Lesson     string          `json:"lesson,omitempty"`      // that the race belongs to
	LessonText string          `json:"lesson_text,omitempty"` // of its file; a version 1 save has none

	// Saved says that the spec came from a saved race, whose lanes carry their own
	// rules. The rule files that Lanes names may have changed or gone.
	Saved bool `json:"-"`
}

// A SpecError is a fault in what was asked for, rather than in doing it.
type SpecError string

func (e SpecError) Error() string { return string(e) }

// SpecErrorf returns a SpecError that is safe to print.
func SpecErrorf(format string, args ...any) error {
	return SpecError(dataset.Printable(fmt.Sprintf(format, args...)))
}

// Limits on what may be asked for.
const (
	MaxLanes      = 64
	MaxParameters = 50_000_000
	maxLayers     = 64
)

// Check finds the faults that show without reading any data.
func (s Spec) Check() error {
	for _, choice := range []struct {
		flag, value string
		allowed     []string
	}{
		{"reduction", s.Reduction, []string{"mean", "sum"}},
		{"activation", s.Activation, []string{string(model.ReLU), string(model.Tanh)}},
		{"precision", strings.TrimPrefix(strconv.Itoa(s.Precision), "0"), []string{"32", "64"}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return SpecErrorf("--%s %s: want %s", choice.flag, choice.value, strings.Join(choice.allowed, " or "))
		}
	}
	if err := s.Budget.Check(); err != nil {
		return err
	}
	if s.Seeds < 0 || s.Seeds > MaxSeeds {
		return SpecErrorf("--seeds %d: want 1 to %d", s.Seeds, MaxSeeds)
	}
	if len(s.Lanes) > MaxLanes {
		return SpecErrorf("%d lanes: the limit is %d", len(s.Lanes), MaxLanes)
	}
	if err := s.checkLanes(); err != nil {
		return err
	}
	if _, err := hiddenWidths(s.Model); err != nil {
		return err
	}
	_, err := initValues(s.Init)
	return err
}

func (s Spec) checkLanes() error {
	if s.Saved {
		return nil
	}
	for _, text := range s.Lanes {
		if _, err := ParseLane(text); err != nil {
			return err
		}
	}
	return nil
}

func hiddenWidths(name string) (widths []int, err error) {
	if name == "" || name == "linear" || name == "sigmoid" {
		return nil, nil
	}
	list, ok := strings.CutPrefix(name, "mlp:")
	for text := range strings.SplitSeq(list, ",") {
		width, err := strconv.Atoi(strings.Trim(text, " "))
		if !ok || err != nil || width < 1 || len(widths) == maxLayers {
			return nil, SpecErrorf("--model %s: want linear, sigmoid, or mlp: and up to %d widths, as in mlp:128,64", name, maxLayers)
		}
		widths = append(widths, width)
	}
	return widths, nil
}

// initValues returns the numbers of an --init list, and nil for a word.
func initValues(text string) (values []float64, err error) {
	if text == "" || text == "zeros" || text == "random" {
		return nil, nil
	}
	for field := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !finite(value) {
			return nil, SpecErrorf("--init: %q is no number; want zeros, random or a list such as -2,3", field)
		}
		values = append(values, value)
	}
	return values, nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
