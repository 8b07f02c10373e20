package store

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"descent/engine"
	"descent/engine/history"
	"descent/engine/train"
)

// The checkpoints in a save only spare stepping back a replay from the start. A
// run gets about runPastBytes of them, and all runs together at most racePastBytes.
const (
	runPastBytes  = 2 << 20
	racePastBytes = 32 << 20
)

// Write saves a race once, in place of what is at path. The file is replaced whole or not at all.
func Write(path string, s engine.Snapshot) error {
	if _, err := look(path).write(func(w io.Writer) error { return encode(w, s) }); err != nil {
		return failure(path, err)
	}
	return nil
}

func encode(out io.Writer, s engine.Snapshot) error {
	w := archiveWriter{archive: zip.NewWriter(out), entry: bufio.NewWriterSize(io.Discard, 1<<16)}
	m := manifestOf(s)
	if s.IsFile() && s.Transform != nil {
		text, err := s.Transform.JSON()
		if err != nil {
			return err
		}
		w.begin(transformName)
		w.write(text)
	}
	pastBytes := racePastBytes / max(1, s.Runs())
	for i := range s.Lanes {
		l := &s.Lanes[i]
		entry := laneEntry{Spec: l.Spec.String(), Rule: l.Spec.RuleSource(), AutoRate: l.AutoRate, On: l.On}
		for _, e := range l.Edits {
			entry.Edits = append(entry.Edits, editEntry(e))
		}
		var runs []runEntry
		for seed, run := range l.Seeds() {
			runs = append(runs, w.run(runFolder(i, seed), run, pastBytes))
		}
		entry.runEntry, entry.Repeats = runs[0], runs[1:]
		m.Lanes = append(m.Lanes, entry)
	}
	w.begin(manifestName)
	err := json.NewEncoder(w.entry).Encode(m)
	return cmp.Or(w.err, err, w.entry.Flush(), w.archive.Close())
}

// manifestOf describes all of a race but its lanes.
func manifestOf(s engine.Snapshot) manifest {
	m := manifest{
		header: header{formatName, Version}, Given: s.Given, Spec: s.Spec, Clock: s.Clock, Paused: s.Paused, Speed: s.Speed,
		Problem: problemEntry{
			Task: s.Task, TrainRows: s.TrainRows, TestRows: s.TestRows, Features: len(s.Features), Classes: s.Classes,
			Parameters: s.Parameters, Baseline: s.Baseline, Guess: s.Guess, Notes: s.Notes, Digest: s.Digest, TestDeviation: s.TestDeviation,
		},
	}
	for _, path := range m.Spec.File.Paths() {
		m.RawPaths = append(m.RawPaths, []byte(*path))
	}
	if utf8.Valid(bytes.Join(m.RawPaths, []byte{0})) {
		m.RawPaths = nil
	}
	return m
}

// An archiveWriter writes entries one after another. After a failure it does nothing more.
type archiveWriter struct {
	archive *zip.Writer
	entry   *bufio.Writer
	err     error
}

func (w *archiveWriter) begin(name string) {
	w.err = cmp.Or(w.err, w.entry.Flush())
	if w.err != nil {
		return
	}
	var entry io.Writer
	entry, w.err = w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	if w.err == nil {
		w.entry.Reset(entry)
	}
}

func (w *archiveWriter) write(data []byte) {
	_, _ = w.entry.Write(data) // Flush has any failure
}

func (w *archiveWriter) numbers(values []float64) {
	const atOnce = 512
	for chunk := range slices.Chunk(values, atOnce) {
		data := w.entry.AvailableBuffer()
		for _, value := range chunk {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(value))
		}
		w.write(data)
	}
}

func (w *archiveWriter) run(folder string, run *train.Lane, pastBytes int) runEntry {
	entry := runEntry{Diverged: run.Diverged}
	if auc := run.TestAUC(); !math.IsNaN(auc) {
		entry.TestAUC = &auc
	}
	for k, c := range append(pastToSave(run, pastBytes), run.Now) {
		entry.States = append(entry.States, w.state(arrayName(folder, k), c))
	}
	w.series(arrayName(folder, "curve"), run.Curve)
	w.series(arrayName(folder, "epochs"), run.Epochs)
	return entry
}

func pastToSave(run *train.Lane, mostBytes int) train.Checkpoints {
	past := slices.DeleteFunc(slices.Clone(run.Past), func(c *train.Checkpoint) bool { return c.Step == run.Now.Step })
	past = past.Within(min(runPastBytes, mostBytes))
	fitting := mostBytes / run.Now.Values.Bytes()
	return past[max(0, len(past)-fitting):]
}

// state writes a checkpoint's numbers, θ and then the rule's buffers, and describes them.
func (w *archiveWriter) state(name string, c *train.Checkpoint) stateEntry {
	entry, floats := stateEntry{Step: c.Step, Rows: c.Rows, Worked: c.Worked, Seconds: c.Seconds}, c.Values.Floats()
	w.begin(name)
	w.numbers(floats.Theta)
	for _, name := range slices.Sorted(maps.Keys(floats.State)) {
		entry.Buffers = append(entry.Buffers, bufferEntry{Name: name, Length: len(floats.State[name])})
		w.numbers(floats.State[name])
	}
	return entry
}

func (w *archiveWriter) series(name string, series history.Series) {
	w.begin(name)
	for _, p := range series {
		numbers := numbersOf(p)
		w.numbers(numbers[:])
	}
}
