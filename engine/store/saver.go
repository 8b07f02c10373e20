package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"descent/engine"
	"descent/engine/dataset"
)

// Interval is the time between the saves of a running race.
const Interval = 30 * time.Second

// A Saver saves one race, again and again, and keeps it in one file. Any goroutine
// may use it. The zero Saver saves to a new file in Folder.
type Saver struct {
	mu        sync.Mutex
	chosen    file   // by the user, if it has a path
	displaces bool   // what is there may be another race, which has to be put aside
	own       file   // in Folder, if it has a path; for a race with no chosen file, or whose file fails
	path      string // where the race is now
	saved     string // the progress that is there
	wrote     bool
	version   int // of the latest snapshot saved

	keep  atomic.Bool // the next save is asked for, and is never to be cleared away
	notes notes
}

// NewSaver returns a saver to path, or with none to a new file in Folder. It
// refuses a path that can't be written, or that holds something else.
func NewSaver(path string) (*Saver, error) {
	s := &Saver{}
	if path == "" {
		return s, nil
	}
	s.chosen, s.displaces = look(path), true
	name, old := dataset.Printable(path), s.chosen.seen
	switch {
	case old != nil && !old.Mode().IsRegular():
		return nil, fmt.Errorf("--save %s: want a file", name)
	case old != nil && old.Size() > 0 && !IsSave(path):
		return nil, fmt.Errorf("--save would overwrite %s, which is not a saved race", name)
	}
	if err := s.chosen.checkWritable(); err != nil {
		return nil, fmt.Errorf("can't save to %s: %w", name, cause(err))
	}
	return s, nil
}

// Open reads a saved race, and returns a saver to the path saveTo, or with none back to its own file.
func Open(path, saveTo string) (engine.Snapshot, *Saver, error) {
	source := look(path) // before reading, so that a change in between is not overwritten
	race, err := Read(path)
	if err != nil {
		return race, nil, err
	}
	if saveTo != "" && !os.SameFile(source.seen, look(saveTo).seen) {
		saver, err := NewSaver(saveTo)
		return race, saver, err
	}
	s := &Saver{path: source.path, saved: progressOf(race)}
	switch err := source.checkWritable(); {
	case err != nil:
		s.notes.addf("%s stays as it is (%v); the race goes on in %s", path, cause(err), Folder())
	case inFolder(source.path):
		s.own = source
	default:
		s.chosen = source
	}
	return race, s, nil
}

// Prepare clears away what kills have left, and notes it if the race will have nowhere to go.
func (s *Saver) Prepare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clearFolder()
	if s.chosen.path != "" {
		clearDrafts(filepath.Dir(s.chosen.path))
		return
	}
	err := makeFolder()
	if err == nil {
		err = newInFolder(autoPrefix).checkWritable()
	}
	if err != nil {
		s.notes.addf("this race can't be saved in %s: %v. Start it with --save FILE to keep it.", Folder(), cause(err))
	}
}

// TakeNotes returns what the user should know of the saves since the last call.
func (s *Saver) TakeNotes() []string { return s.notes.take() }

// progressOf sums up all that a race could lose. How it is being watched is no part of that.
func progressOf(race engine.Snapshot) string {
	var text strings.Builder
	fmt.Fprintln(&text, race.Spec.Budget, race.Spec.Init)
	for i := range race.Lanes {
		l := &race.Lanes[i]
		fmt.Fprintln(&text, l.Spec, l.On, l.Edits)
		for _, run := range l.Seeds() {
			fmt.Fprintln(&text, run.Now.Step, run.Diverged)
		}
	}
	return text.String()
}

// KeepNext makes the next save one that always happens, and that is never cleared away.
func (s *Saver) KeepNext() { s.keep.Store(true) }

// Save saves the race, unless that would add nothing, and returns where it is. A
// race that never stepped is nowhere, unless it has a path or is to be kept.
// If the user's path fails, the race goes to Folder, and the failure is returned beside that path.
func (s *Saver) Save(race engine.Snapshot) (path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = s.update(race)
	if s.wrote {
		markLatest(s.path)
	}
	return s.path, err
}

// Watch saves the race every Interval, if it has moved, until ctx ends. It tells of notes and failures.
func (s *Saver) Watch(ctx context.Context, race func() engine.Snapshot, tell func(string)) {
	ticker := time.NewTicker(Interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		err := s.update(race())
		s.mu.Unlock()
		for _, note := range s.TakeNotes() {
			tell(note)
		}
		if err != nil {
			tell(err.Error())
		}
	}
}

func (s *Saver) update(race engine.Snapshot) error {
	if race.Version < s.version && !s.keep.Load() {
		return nil // a later state got here first
	}
	keep, progress := s.keep.Swap(false), progressOf(race)
	unchanged := progress == s.saved && (!s.wrote || exists(s.path))
	pointless := s.path == "" && s.chosen.path == "" && !race.Stepped()
	if !keep && (unchanged || pointless) {
		return nil
	}
	s.version = race.Version
	fill := func(w io.Writer) error { return encode(w, race) }

	var chosenErr error
	if s.chosen.path != "" {
		chosenErr = s.writeChosen(fill)
		if chosenErr == nil {
			s.dropOwn()
			s.record(s.chosen.path, progress)
			return nil
		}
		chosenErr = failure(s.chosen.path, chosenErr)
	}
	if err := s.writeOwn(fill, keep || chosenErr != nil); err != nil {
		return errors.Join(chosenErr, failure(Folder(), err))
	}
	if chosenErr != nil {
		progress = "" // so that the user's path is tried again
	}
	s.record(s.own.path, progress)
	return chosenErr
}

func failure(path string, err error) error {
	return fmt.Errorf("can't save the race in %s: %w", dataset.Printable(path), cause(err))
}

func (s *Saver) record(path, progress string) {
	s.path, s.saved, s.wrote = path, progress, true
	if makeFolder() == nil {
		markLatest(path)
	}
}

func (s *Saver) writeChosen(fill func(io.Writer) error) error {
	if s.displaces {
		if err := s.putAside(); err != nil {
			return err
		}
		s.displaces = false
	}
	return s.write(&s.chosen, fill)
}

// putAside copies the race that is at the chosen path to Folder, or failing that beside itself.
func (s *Saver) putAside() error {
	old := look(s.chosen.path)
	if !IsSave(old.path) {
		return nil
	}
	copyOld := func(w io.Writer) error {
		source, err := os.Open(old.path)
		if err != nil {
			return err
		}
		defer source.Close()
		_, err = io.Copy(w, source)
		return err
	}
	_ = makeFolder() // the write tells
	aside, err := newInFolder(replacedPrefix).write(copyOld)
	if err != nil {
		aside, err = file{path: freeNameBeside(old.path), seen: old.seen}.write(copyOld)
	}
	if err != nil {
		return err
	}
	s.chosen = old
	s.notes.addf("the race that was in %s has moved to %s", old.path, aside.path)
	evict(aside.path)
	return nil
}

func (s *Saver) writeOwn(fill func(io.Writer) error, keep bool) error {
	if err := makeFolder(); err != nil {
		return err
	}
	target := s.own
	switch {
	case keep && (target.path == "" || isAutomatic(target.path)):
		target = newInFolder(keptPrefix)
	case target.path == "":
		target = newInFolder(autoPrefix)
	}
	renamed := target.path != s.own.path
	if err := s.write(&target, fill); err != nil {
		return err
	}
	if renamed {
		s.dropOwn()
	}
	s.own = target
	evict(target.path)
	return nil
}

// dropOwn removes the file in Folder that a later one has taken over from.
func (s *Saver) dropOwn() {
	if s.own.path != "" && !s.own.changed() {
		_ = os.Remove(s.own.path) // at worst the race has two files
	}
	s.own = file{}
}

// write updates a file, and follows it if it has to go beside its place.
func (s *Saver) write(f *file, fill func(io.Writer) error) error {
	written, err := f.write(fill)
	if err != nil {
		return err
	}
	if written.path != f.path {
		s.notes.addf("%s was changed elsewhere, so this race is saved beside it, as %s", f.path, filepath.Base(written.path))
	}
	*f = written
	return nil
}

// notes are lines for the user. They have a lock of their own, so that reading them never waits for a disk.
type notes struct {
	mu    sync.Mutex
	lines []string
}

func (n *notes) addf(format string, args ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lines = append(n.lines, dataset.Printable(fmt.Sprintf(format, args...)))
}

func (n *notes) take() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	lines := n.lines
	n.lines = nil
	return lines
}
