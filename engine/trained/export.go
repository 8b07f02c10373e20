package trained

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"

	"descent/engine/dataset"
	"descent/engine/model"
	"descent/engine/problem"
	"descent/engine/tensor"
)

// The files of an export.
const (
	ModelFile  = "model.json"
	DataFile   = "data.npz"
	ScriptFile = "train.py"
)

const formatName = "descent model"

// modelHeader is what tells an earlier export from files of the user's own.
type modelHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// The digests show whether the other files have been changed since.
	DataDigest   string `json:"data_sha256,omitempty"`
	ScriptDigest string `json:"script_sha256,omitempty"`
}

type modelJSON struct {
	modelHeader
	Lane        string             `json:"lane"`
	Steps       int                `json:"steps"`
	Task        dataset.Task       `json:"task"`
	Model       string             `json:"model"`
	Activation  model.Activation   `json:"activation,omitempty"`
	Target      string             `json:"target"`
	Classes     []string           `json:"classes,omitempty"`
	Features    []string           `json:"features"`
	Preparation *dataset.Transform `json:"preparation"`
	Layers      []layer            `json:"layers"`
}

type layer struct {
	Weights [][]float64 `json:"weights"` // outputs × inputs
	Biases  []float64   `json:"biases"`
}

// weightsOf says where each layer's weights are in the order of --init. Its biases follow them.
func weightsOf(shape model.Shape) (weights []tensor.Tensor) {
	for pair := range slices.Chunk(model.NewNetwork[float64](shape).Layout().Compact(), 2) {
		weights = append(weights, pair[0])
	}
	return weights
}

func layersOf(shape model.Shape, params []float64) (layers []layer) {
	for _, weights := range weightsOf(shape) {
		end := weights.Offset + weights.Rows*weights.Columns
		layers = append(layers, layer{
			Weights: slices.Collect(slices.Chunk(params[weights.Offset:end], weights.Columns)),
			Biases:  params[end : end+weights.Rows],
		})
	}
	return layers
}

// Export writes the model to a folder, and returns the names of the files. With
// the race's problem, it also writes the data, and the script if PyTorch has the
// lane's optimizer. It replaces an earlier export, but no file of the user's own.
func (m Model) Export(ctx context.Context, folder string, p *problem.Problem) (written []string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	if err := checkReplaceable(folder); err != nil {
		return nil, err
	}
	if err := m.checkDataSurvives(filepath.Join(folder, DataFile), p != nil); err != nil {
		return nil, err
	}
	var script []byte
	header := modelHeader{Format: formatName, Version: 1}
	if p != nil {
		arrays := arraysOf(p)
		if m.HasScript() {
			script, err = m.script(arrays)
			if err != nil {
				return nil, err
			}
			header.ScriptDigest = fmt.Sprintf("%x", sha256.Sum256(script))
		}
		// The data goes first: it is the likeliest to fail, and then an earlier export stays whole.
		header.DataDigest, err = writeData(ctx, filepath.Join(folder, DataFile), arrays)
		if err != nil {
			return nil, err
		}
		written = append(written, DataFile)
	}
	described, err := json.MarshalIndent(m.describe(header), "", " ")
	if err != nil {
		return nil, err
	}
	if err := atomic.WriteFile(filepath.Join(folder, ModelFile), bytes.NewReader(described)); err != nil {
		return nil, err
	}
	written = append(written, ModelFile)
	scriptPath := filepath.Join(folder, ScriptFile)
	if script == nil {
		return written, removeIfThere(scriptPath) // it would belong to another model
	}
	return append(written, ScriptFile), atomic.WriteFile(scriptPath, bytes.NewReader(script))
}

// writeData writes the arrays, whole or not at all, and returns their digest.
func writeData(ctx context.Context, path string, a arrays) (string, error) {
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(a.write(ctx, w)) }()
	hash := sha256.New()
	err := atomic.WriteFile(path, io.TeeReader(r, hash))
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// checkDataSurvives refuses to displace an earlier export's data if the race reads
// it, or if the race's own data is gone, as that may leave it the only copy.
func (m Model) checkDataSurvives(path string, hasData bool) error {
	earlier, _ := os.Stat(path)
	if earlier != nil && !hasData {
		return fmt.Errorf("the race's data is gone or changed, and %s may be its only copy; choose another folder", path)
	}
	files := m.Spec.File
	for _, input := range files.Paths() {
		if info, _ := os.Stat(*input); os.SameFile(info, earlier) {
			return fmt.Errorf("the race reads its data from %s, so it won't be overwritten; choose another folder", path)
		}
	}
	return nil
}

func (m Model) describe(header modelHeader) modelJSON {
	shape := m.Shape()
	described := modelJSON{
		modelHeader: header, Lane: m.Lane.Spec.String(), Steps: m.Lane.Now.Step, Task: m.Task, Model: m.Spec.Model,
		Target: m.Transform.Target.Name, Classes: m.Classes, Preparation: m.Transform,
		Layers: layersOf(shape, m.Lane.Now.Values.Params()),
	}
	if len(shape.Hidden) > 0 {
		described.Activation = shape.Activation
	}
	for _, feature := range m.Transform.Outputs() {
		described.Features = append(described.Features, feature.Name)
	}
	return described
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func hasDigest(path, digest string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && fmt.Sprintf("%x", hash.Sum(nil)) == digest
}

func checkReplaceable(folder string) error {
	// A file that can't be read counts as the user's own.
	var earlier modelHeader
	described, _ := os.ReadFile(filepath.Join(folder, ModelFile))
	exported := json.Unmarshal(described, &earlier) == nil && earlier.Format == formatName
	digests := map[string]string{DataFile: earlier.DataDigest, ScriptFile: earlier.ScriptDigest}
	for _, name := range []string{ModelFile, DataFile, ScriptFile} {
		path := filepath.Join(folder, name)
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !exported || !info.Mode().IsRegular() || name != ModelFile && !hasDigest(path, digests[name]):
			return fmt.Errorf("%s is not as an export left it, so it won't be overwritten; choose another folder", path)
		}
	}
	return nil
}
