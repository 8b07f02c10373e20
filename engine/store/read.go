package store

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/memory"
	"descent/engine/problem"
	"descent/engine/train"
)

// Read opens a saved race. The result can be reported on as it is, or raced on
// after [engine.Reload].
func Read(path string) (engine.Snapshot, error) {
	name := dataset.Printable(path)
	archive, err := zip.OpenReader(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return engine.Snapshot{}, fmt.Errorf("%s: %w", name, pathErr.Err)
	}
	var s engine.Snapshot
	if err == nil {
		defer archive.Close()
		s, err = decode(&archive.Reader)
	}
	_, newer := errors.AsType[newerError](err)
	_, tooLarge := errors.AsType[sizeError](err)
	switch {
	case newer:
		return s, fmt.Errorf("%s %w", name, err)
	case tooLarge:
		return s, fmt.Errorf("%s: %w", name, err)
	case err != nil:
		return s, fmt.Errorf("%s is damaged, or is not a saved race (%s)", name, dataset.Printable(err.Error()))
	}
	findBeside(path, &s.Spec.File)
	return s, nil
}

// findBeside follows data files that have moved together with their save.
func findBeside(save string, files *dataset.Options) {
	for _, path := range files.Paths() {
		moved := filepath.Join(filepath.Dir(save), filepath.Base(*path))
		if filepath.IsAbs(*path) && !exists(*path) && exists(moved) {
			*path = moved
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsSave reports whether a file is a saved race that this version knows, going by its header.
func IsSave(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would use it up
		return false
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	_, err = readManifest(&archive.Reader)
	return err == nil
}

// workIn is the compute time that a save holds. A damaged one holds none, and
// that of a later release's is not known.
func workIn(path string) (seconds float64, known bool) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return 0, true
	}
	defer archive.Close()
	m, err := readManifest(&archive.Reader)
	if _, newer := errors.AsType[newerError](err); newer {
		return 0, false
	}
	for _, lane := range m.Lanes {
		for _, run := range append(lane.Repeats, lane.runEntry) {
			if len(run.States) > 0 {
				seconds += run.States[len(run.States)-1].Seconds
			}
		}
	}
	return seconds, true
}

type newerError int

func (e newerError) Error() string {
	return fmt.Sprintf("was saved by a newer descent, in format version %d; this one reads up to version %d", int(e), Version)
}

// A sizeError says that a save, which may be sound, is too large to open here.
type sizeError struct{ error }

// checkSize refuses to read some entries if they would not fit in memory.
func checkSize(archive *zip.Reader, wanted func(name string) bool) error {
	var all, largest float64
	for _, file := range archive.File {
		if wanted(file.Name) {
			all += float64(file.UncompressedSize64)
			largest = max(largest, float64(file.UncompressedSize64))
		}
	}
	const whileDecoding = 2 // further copies of one entry
	if err := memory.Tightest().Check("the save", all+whileDecoding*largest); err != nil {
		return sizeError{err}
	}
	return nil
}

func readManifest(archive *zip.Reader) (m manifest, err error) {
	if err := checkSize(archive, func(name string) bool { return name == manifestName }); err != nil {
		return m, err
	}
	text, err := fs.ReadFile(archive, manifestName)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m.header); err != nil || m.Format != formatName || m.Version < 1 {
		return m, errors.New("no format version")
	}
	if m.Version > Version {
		return m, newerError(m.Version)
	}
	err = json.Unmarshal(text, &m)
	m.Spec.Saved = true
	return m, errors.Join(err, m.Spec.Check())
}

func decode(archive *zip.Reader) (s engine.Snapshot, err error) {
	m, err := readManifest(archive)
	if err != nil {
		return s, err
	}
	if err := checkSize(archive, func(string) bool { return true }); err != nil {
		return s, err
	}
	for i, path := range m.Spec.File.Paths() {
		if i < len(m.RawPaths) {
			*path = string(m.RawPaths[i])
		}
	}
	if m.Version == 1 && m.Spec.File.Path != "" {
		m.Given.File, m.Spec.File = m.Given.File.AsInVersion1(), m.Spec.File.AsInVersion1()
	}
	p := m.Problem
	if !m.isPossible() {
		return s, errors.New("an impossible problem")
	}
	for i, note := range p.Notes {
		p.Notes[i] = dataset.Printable(note)
	}
	s = engine.Snapshot{Clock: m.Clock, Paused: m.Paused, Speed: m.Speed, Setup: &problem.Setup{
		Given: m.Given, Spec: m.Spec, TrainRows: p.TrainRows, TestRows: p.TestRows, Parameters: p.Parameters, Baseline: p.Baseline, Guess: p.Guess,
		Info:          dataset.Info{Task: p.Task, Features: make([]dataset.Column, p.Features), Classes: p.Classes, Notes: p.Notes, Digest: p.Digest},
		TestDeviation: p.TestDeviation,
	}}
	if err := readTransform(archive, s.Setup); err != nil {
		return s, err
	}
	for i, entry := range m.Lanes {
		l, err := laneReader{archive: archive, version: m.Version, setup: s.Setup}.lane(i, entry)
		if err != nil {
			return s, fmt.Errorf("lane %d: %w", i+1, err)
		}
		s.Lanes = append(s.Lanes, l)
	}
	return s, nil
}

func (m manifest) isPossible() bool {
	p := m.Problem
	sizes := p.TrainRows >= 0 && p.Parameters >= 1 && p.Features >= 0 && p.Features <= problem.MaxParameters
	lanes := len(m.Lanes) >= 1 && len(m.Lanes) <= problem.MaxLanes
	clocks := slices.Contains(problem.Clocks, m.Clock) && m.Spec.Budget.Clock != ""
	return sizes && lanes && clocks && m.Speed >= engine.SlowestSpeed && m.Speed <= engine.FullSpeed
}

type laneReader struct {
	archive *zip.Reader
	version int
	setup   *problem.Setup
	folder  string // of the run that is being read
}

func (r laneReader) lane(index int, entry laneEntry) (l train.Lane, err error) {
	l = train.Lane{AutoRate: entry.AutoRate, On: entry.On, Setup: r.setup}
	l.Spec, err = problem.ParseSavedLane(entry.Spec, entry.Rule)
	if err != nil {
		return l, err
	}
	for _, e := range entry.Edits {
		if e.Batch < 1 || e.Step < 0 {
			return l, errors.New("an impossible edit")
		}
		e.PastStop = e.PastStop || r.version == 1
		l.Edits = append(l.Edits, train.Edit(e))
	}
	if len(l.Edits) == 0 || l.Edits[0].Step != 0 || 1+len(entry.Repeats) != r.setup.Spec.SeedCount() {
		return l, errors.New("no start, or the wrong number of seeds")
	}
	l.Repeats = make([]train.Lane, len(entry.Repeats))
	l.TakeSettings(&l)
	for seed, run := range append([]runEntry{entry.runEntry}, entry.Repeats...) {
		r.folder = runFolder(index, seed)
		if err := r.run(l.OnSeed(seed), run); err != nil {
			return l, err
		}
	}
	return l, nil
}

func (r laneReader) run(l *train.Lane, entry runEntry) (err error) {
	if len(entry.States) == 0 {
		return errors.New("no state")
	}
	l.Diverged = entry.Diverged
	for k, state := range entry.States {
		checkpoint, err := r.checkpoint(k, state, l.Spec.Optimizer.Name)
		if err != nil {
			return err
		}
		if l.Now != nil {
			l.Past = append(l.Past, l.Now)
		}
		l.Now = checkpoint
	}
	if entry.TestAUC != nil {
		l.KeepAUC(*entry.TestAUC)
	}
	l.Curve, err = r.series("curve")
	if err != nil {
		return err
	}
	l.Epochs, err = r.series("epochs")
	return err
}

func (r laneReader) checkpoint(k int, state stateEntry, optimizer string) (*train.Checkpoint, error) {
	values, err := r.array(k)
	if err != nil {
		return nil, err
	}
	parameters := r.setup.Parameters
	if r.version == 1 {
		state.Buffers, values = buffersOfVersion1(optimizer, parameters, values, state.Scalars)
		state.Worked = state.Rows
	}
	impossible := errors.New("an impossible state")
	if len(values) < parameters || state.Step < 0 || state.Rows < state.Step || state.Worked < 0 {
		return nil, impossible
	}
	floats := train.Floats{Theta: values[:parameters], State: map[string][]float64{}}
	values = values[parameters:]
	for _, buffer := range state.Buffers {
		if buffer.Length < 0 || buffer.Length > len(values) {
			return nil, impossible
		}
		floats.State[buffer.Name], values = values[:buffer.Length], values[buffer.Length:]
	}
	if len(values) > 0 {
		return nil, impossible
	}
	at := train.Position{Step: state.Step, Rows: state.Rows, Worked: state.Worked, Seconds: state.Seconds}
	return &train.Checkpoint{Position: at, Values: floats}, nil
}

func (r laneReader) array(what any) ([]float64, error) {
	raw, err := fs.ReadFile(r.archive, arrayName(r.folder, what))
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(raw)/binary.Size(0.0))
	_, err = binary.Decode(raw, binary.LittleEndian, values)
	return values, err
}

func (r laneReader) series(what string) (series history.Series, err error) {
	values, err := r.array(what)
	if err != nil {
		return nil, err
	}
	size := pointSize
	if r.version == 1 {
		size = pointSizeOfVersion1
	}
	if len(values) == 0 || len(values)%size != 0 {
		return nil, fmt.Errorf("%s has the wrong length", arrayName(r.folder, what))
	}
	series = make(history.Series, 0, len(values)/size)
	for row := range slices.Chunk(values, size) {
		point := pointOf(row)
		if len(series) == 0 && point.Step != 0 || len(series) > 0 && point.Step <= series.Last().Step {
			return nil, errors.New("steps out of order")
		}
		series = append(series, point)
	}
	return series, nil
}
