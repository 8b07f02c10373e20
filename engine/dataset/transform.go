package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"descent/engine/dataset/table"
)

// A Transform is the preparation that was fitted on the training rows. It turns
// any row with the same columns into a model's inputs. It is read-only, and its
// JSON is part of a saved race's format.
type Transform struct {
	// Width and TargetAt let a file with no header be matched by position.
	Width     int             `json:"width"`     // the training table's columns
	TargetAt  int             `json:"target_at"` // the target's position among them, or −1 if it was kept apart
	Precedent table.Precedent `json:"file"`      // how the training file was written

	Inputs   []Input     `json:"inputs"`
	Features []Column    `json:"features"` // those of each input in turn, before any PCA
	PCA      *Projection `json:"pca,omitempty"`

	Target  Column   `json:"target"`
	Classes []string `json:"classes,omitempty"`

	encodeOnce sync.Once
	encoded    []byte
	encodeErr  error
}

// JSON encodes the transform just once, as it may be large and a race is saved again and again.
func (t *Transform) JSON() ([]byte, error) {
	t.encodeOnce.Do(func() { t.encoded, t.encodeErr = json.Marshal(t) })
	return t.encoded, t.encodeErr
}

// An Input is a column of the table that the model uses. Numbers and dates give
// one feature. Text gives one for each category, 1 for a cell's own and 0 for the rest.
type Input struct {
	Name     string `json:"name,omitempty"` // its heading, if it has one
	Position int    `json:"position"`       // from 0
	table.Reading
	Fill float64 `json:"fill,omitempty"` // stands in for a missing number
	// Categories ends with "" if missing cells are a category of their own.
	Categories   []string `json:"categories,omitempty"`
	FillCategory string   `json:"fill_category,omitempty"` // what missing text counts as
}

func (in *Input) features() int { return max(1, len(in.Categories)) }

// A Projection takes features to their standardised principal components.
// Component c is the dot product of Axes[c] and the features less Mean.
type Projection struct {
	Mean []float64   `json:"mean"`
	Axes [][]float64 `json:"axes"`
}

// Outputs returns the features that a model sees.
func (t *Transform) Outputs() []Column {
	if t.PCA == nil {
		return t.Features
	}
	components := make([]Column, len(t.PCA.Axes))
	for i := range components {
		components[i] = Column{Name: fmt.Sprint("pc", i+1), Scale: 1}
	}
	return components
}

// Check reports whether a transform that was read from a file fits together.
func (t *Transform) Check() error {
	features := 0
	for _, in := range t.Inputs {
		if in.Position < 0 || in.Position >= t.Width || (in.Kind == table.Text) != (len(in.Categories) > 0) {
			return errors.New("the preparation has an impossible column")
		}
		features += in.features()
	}
	hasOtherLength := func(row []float64) bool { return len(row) != features }
	if features != len(t.Features) || t.PCA != nil && (hasOtherLength(t.PCA.Mean) || slices.ContainsFunc(t.PCA.Axes, hasOtherLength)) {
		return errors.New("the preparation's columns and features don't agree")
	}
	return nil
}

// withTransform gives built-in data the transform that reads each feature from a column of its name.
func (info Info) withTransform() Info {
	t := &Transform{Width: len(info.Features), TargetAt: -1, Features: info.Features, Target: info.Target, Classes: info.Classes}
	for j, feature := range info.Features {
		t.Precedent.Names = append(t.Precedent.Names, feature.Name)
		t.Inputs = append(t.Inputs, Input{Name: feature.Name, Position: j, Reading: table.Reading{Kind: table.Number}})
	}
	info.Transform = t
	return info
}
