package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adrg/xdg"
	"github.com/natefinch/atomic"

	"descent/engine"
	"descent/engine/dataset"
)

const (
	// Interval is the time between the saves of a running race.
	Interval = 30 * time.Second
	// Kept is the number of automatic saves that stay.
	Kept = 20

	extension  = ".descent"
	autoPrefix = "auto-"
	latestName = "latest"
)

// Folder holds the saves that were given no path.
func Folder() string { return filepath.Join(xdg.StateHome, "descent") }

// A Saver saves one race, again and again. Any goroutine may use it.
type Saver struct {
	path string // chosen by the user, if any
	id   string

	mu      sync.Mutex
	version int // of the latest snapshot saved
}

// NewSaver returns a saver to path, or with none to a new file in Folder. It
// refuses a path that can't be written, or that holds something else.
func NewSaver(path string) (*Saver, error) {
	s := &Saver{id: time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6]) + extension}
	if path == "" {
		return s, nil
	}
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("--save %s: want a file", dataset.Printable(path))
		}
		if !IsSave(path) {
			return nil, fmt.Errorf("--save would overwrite %s, which is not a saved race", dataset.Printable(path))
		}
	}
	trial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("can't save to %s: %w", dataset.Printable(path), errors.Unwrap(err))
	}
	s.path, err = filepath.Abs(path)
	return s, errors.Join(err, trial.Close(), os.Remove(trial.Name()))
}

// Save saves the race and returns where. If the user's path fails, the race
// goes to Folder instead, and the failure is returned beside that path.
func (s *Saver) Save(race engine.Snapshot) (path string, err error) {
	return s.save(race, autoPrefix)
}

// Keep is Save to a file that is never cleared away.
func (s *Saver) Keep(race engine.Snapshot) (path string, err error) { return s.save(race, "kept-") }

func (s *Saver) save(race engine.Snapshot, prefix string) (path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if race.Version < s.version && (s.path != "" || prefix == autoPrefix) {
		return s.path, nil // a later state got here first
	}
	s.version = max(s.version, race.Version)
	folderErr := os.MkdirAll(Folder(), 0o700)
	if path = s.path; path != "" {
		err = Write(path, race)
	}
	if path == "" || err != nil {
		if path = filepath.Join(Folder(), prefix+s.id); folderErr == nil {
			folderErr = Write(path, race)
		}
		if folderErr != nil {
			return "", folderErr
		}
		prune()
	}
	_ = atomic.WriteFile(filepath.Join(Folder(), latestName), strings.NewReader(path)) // Latest can do without
	return path, err
}

// Watch saves the race every Interval, if it has moved, until ctx ends.
func (s *Saver) Watch(ctx context.Context, race func() engine.Snapshot, failed func(error)) {
	ticker, saved := time.NewTicker(Interval), 0
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if now := race(); now.Version != saved {
			if _, err := s.Save(now); err != nil {
				failed(err)
			} else {
				saved = now.Version
			}
		}
	}
}

// newestFirst lists the files in Folder whose names match a pattern.
func newestFirst(pattern string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(Folder()) // no folder is no files
	for _, entry := range entries {
		if match, _ := filepath.Match(pattern, entry.Name()); match {
			if info, err := entry.Info(); err == nil {
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// prune removes old automatic saves, and the halves that killed races left.
func prune() {
	old := newestFirst(autoPrefix + "*" + extension)
	halves := slices.DeleteFunc(newestFirst("*"+extension+"[0-9]*"), func(f fs.FileInfo) bool { return time.Since(f.ModTime()) < time.Hour })
	for _, file := range slices.Concat(old[min(Kept, len(old)):], halves) {
		_ = os.Remove(filepath.Join(Folder(), file.Name())) // another race may have got there first
	}
}

// Latest is the path of the race that was saved last.
func Latest() (string, error) {
	if path, err := os.ReadFile(filepath.Join(Folder(), latestName)); err == nil {
		if _, err := os.Stat(string(path)); err == nil {
			return string(path), nil
		}
	}
	if saves := newestFirst("*" + extension); len(saves) > 0 {
		return filepath.Join(Folder(), saves[0].Name()), nil
	}
	return "", fmt.Errorf("there is no saved race in %s", Folder())
}

// InFolder reports whether descent chose a save's path, rather than the user.
func InFolder(path string) bool {
	path, _ = filepath.Abs(path) // a failure gives no match
	return filepath.Dir(path) == Folder()
}
