package store

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"

	"descent/engine/dataset"
	"descent/engine/problem"
)

// transformName is the preparation of a file's rows. Built-in data is always at
// hand to prepare again, and a version 1 save has none.
const transformName = "transform.json"

// readTransform adds the preparation to a setup, if the save has it.
func readTransform(archive *zip.Reader, to *problem.Setup) error {
	text, err := fs.ReadFile(archive, transformName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	t := &dataset.Transform{}
	if err := json.Unmarshal(text, t); err != nil {
		return err
	}
	if err := t.Check(); err != nil {
		return err
	}
	to.Transform, to.Features, to.Target = t, t.Outputs(), t.Target
	if !slices.Equal(t.Classes, to.Classes) || to.Classifies() != (len(t.Classes) >= 2) || to.Shape().Parameters() != float64(to.Parameters) {
		return errors.New("the preparation doesn't fit the model")
	}
	return nil
}
