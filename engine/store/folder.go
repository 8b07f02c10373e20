package store

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/natefinch/atomic"
)

// The state folder holds at most this many automatic saves, of at most this size in all.
const (
	MostAutomatic  = 20
	AutomaticBytes = 1 << 30
)

// The names in the state folder.
const (
	extension      = ".descent"
	autoPrefix     = "auto-"
	replacedPrefix = "replaced-" // what --save took the place of; it counts as automatic
	keptPrefix     = "kept-"
	latestName     = "latest"
)

// Folder holds the saves that were given no path.
func Folder() string { return filepath.Join(xdg.StateHome, "descent") }

func makeFolder() error { return os.MkdirAll(Folder(), 0o700) }

// newInFolder is a name in Folder that no save has.
func newInFolder(prefix string) file {
	const randomLetters = 6
	name := prefix + time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:randomLetters]) + extension
	return file{path: filepath.Join(Folder(), name)}
}

// isAutomatic reports whether a save may be cleared away to make room.
func isAutomatic(path string) bool {
	name := filepath.Base(path)
	return inFolder(path) && (strings.HasPrefix(name, autoPrefix) || strings.HasPrefix(name, replacedPrefix))
}

func inFolder(path string) bool {
	parent, _ := os.Stat(filepath.Dir(path))
	folder, _ := os.Stat(Folder())
	return os.SameFile(parent, folder) // which is false of nil
}

func newestFirst(patterns ...string) []fs.FileInfo {
	files := filesIn(Folder(), patterns...)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// clearFolder removes what killed writers left in Folder.
func clearFolder() {
	clearDrafts(Folder())
	// These drafts, of the note of the latest save and of version 1's saves, have no lock.
	for _, info := range filesIn(Folder(), latestName+"[0-9]*", "*"+extension+"[0-9]*") {
		if time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(Folder(), info.Name())) // another race may have got there first
		}
	}
}

// evict brings the automatic saves within their bounds, and spares one. Those
// that took the least compute time go first, as they are the quickest to race again.
// But the few latest go last while they are small, or a full folder would keep no new race.
func evict(spared string) {
	const latest, small = 5, AutomaticBytes / MostAutomatic
	saves := newestFirst(autoPrefix+"*"+extension, replacedPrefix+"*"+extension)
	saves = slices.DeleteFunc(saves, isReadOnly)
	count, bytes := len(saves), int64(0)
	for _, info := range saves {
		bytes += info.Size()
	}
	fits := func() bool { return count <= MostAutomatic && bytes <= AutomaticBytes }
	if fits() {
		return
	}

	type candidate struct {
		path    string
		bytes   int64
		seconds float64
	}
	var older, recent []candidate
	for i, info := range saves {
		path := filepath.Join(Folder(), info.Name())
		seconds, known := workIn(path)
		c := candidate{path: path, bytes: info.Size(), seconds: seconds}
		switch {
		case !known: // it is a later release's to judge
			count, bytes = count-1, bytes-c.bytes
		case info.Name() == filepath.Base(spared):
		case i < latest && c.bytes <= small:
			recent = append(recent, c)
		default:
			older = append(older, c)
		}
	}
	for _, group := range [][]candidate{older, recent} {
		slices.Reverse(group) // of equals, the oldest goes
		slices.SortStableFunc(group, func(a, b candidate) int { return cmp.Compare(a.seconds, b.seconds) })
		for _, c := range group {
			if fits() {
				return
			}
			_ = os.Remove(c.path) // another race may have got there first
			count, bytes = count-1, bytes-c.bytes
		}
	}
}

func markLatest(path string) {
	_ = atomic.WriteFile(filepath.Join(Folder(), latestName), strings.NewReader(path)) // Latest can do without
}

// Latest is the path of the race that was saved last.
func Latest() (string, error) {
	if path, err := os.ReadFile(filepath.Join(Folder(), latestName)); err == nil && exists(string(path)) {
		return string(path), nil
	}
	if saves := newestFirst("*" + extension); len(saves) > 0 {
		return filepath.Join(Folder(), saves[0].Name()), nil
	}
	return "", fmt.Errorf("there is no saved race in %s", Folder())
}
