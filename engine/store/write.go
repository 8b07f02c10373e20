package store

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/natefinch/atomic"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/train"
)

// pastBytes bounds the checkpoints saved with a lane. They only spare stepping
// back a replay from the start.
const pastBytes = 2 << 20

// Write saves a race. The file is replaced whole or not at all.
func Write(path string, s engine.Snapshot) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(encode(w, s)) }()
	if err := atomic.WriteFile(path, r); err != nil {
		return fmt.Errorf("saving the race: %s", dataset.Printable(err.Error()))
	}
	return nil
}

// stateOf describes a checkpoint, and returns its numbers: θ, and then the rule's buffers.
func stateOf(c *train.Checkpoint) (stateEntry, []float64) {
	entry, floats := stateEntry{Step: c.Step, Rows: c.Rows, Worked: c.Worked, Seconds: c.Seconds}, c.Values.Floats()
	values := slices.Clone(floats.Theta)
	for _, name := range slices.Sorted(maps.Keys(floats.State)) {
		entry.Buffers = append(entry.Buffers, bufferEntry{Name: name, Length: len(floats.State[name])})
		values = append(values, floats.State[name]...)
	}
	return entry, values
}

func encode(out io.Writer, s engine.Snapshot) (err error) {
	archive := zip.NewWriter(out)
	put := func(name string, write func(io.Writer) error) {
		var w io.Writer
		if err == nil {
			w, err = archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		}
		if err == nil {
			err = write(w)
		}
	}
	array := func(lane int, what any, values []float64) {
		put(arrayName(lane, what), func(w io.Writer) error { return binary.Write(w, binary.LittleEndian, values) })
	}
	m := manifest{
		header: header{formatName, Version}, Given: s.Given, Spec: s.Spec, Clock: s.Clock, Paused: s.Paused, Speed: s.Speed,
		Problem: problemEntry{
			Task: s.Task, TrainRows: s.TrainRows, TestRows: s.TestRows, Features: len(s.Features), Classes: s.Classes,
			Parameters: s.Parameters, Baseline: s.Baseline, Guess: s.Guess, Notes: s.Notes, Digest: s.Digest, TestDeviation: s.TestDeviation,
		},
	}
	if s.IsFile() && s.Transform != nil {
		put(transformName, func(w io.Writer) error {
			text, err := s.Transform.JSON()
			if err == nil {
				_, err = w.Write(text)
			}
			return err
		})
	}
	for _, path := range m.Spec.File.Paths() {
		m.RawPaths = append(m.RawPaths, []byte(*path))
	}
	if utf8.Valid(bytes.Join(m.RawPaths, []byte{0})) {
		m.RawPaths = nil
	}
	for i, l := range s.Lanes {
		entry := laneEntry{Spec: l.Spec.String(), Rule: l.Spec.RuleSource(), AutoRate: l.AutoRate, On: l.On, Diverged: l.Diverged}
		if auc := l.TestAUC(); !math.IsNaN(auc) {
			entry.TestAUC = &auc
		}
		for _, e := range l.Edits {
			entry.Edits = append(entry.Edits, editEntry(e))
		}
		past := slices.DeleteFunc(slices.Clone(l.Past), func(c *train.Checkpoint) bool { return c.Step == l.Now.Step })
		for k, c := range append(past.Within(pastBytes), l.Now) {
			state, values := stateOf(c)
			entry.States = append(entry.States, state)
			array(i, k, values)
		}
		array(i, "curve", flatten(l.Curve))
		array(i, "epochs", flatten(l.Epochs))
		m.Lanes = append(m.Lanes, entry)
	}
	put(manifestName, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
	return errors.Join(err, archive.Close())
}
