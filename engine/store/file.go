package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A draft is a file that is being written. It takes its real name only once it
// is whole, so a kill or a full disk never damages what had that name before.
type draft struct{ *os.File }

const draftPattern = ".descent-*.tmp"

// newDraft begins a file in a folder. It stays locked while its writer lives.
func newDraft(folder string) (draft, error) {
	mode := fs.FileMode(0o666) // less the umask
	if folder == Folder() {
		mode = 0o600
	}
	defer lockFolder(folder)()
	name := strings.Replace(draftPattern, "*", strings.ToLower(rand.Text()), 1)
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		_ = tryLock(file) // where files can't be locked, clearDrafts goes by their age
	}
	return draft{file}, err
}

// discard removes the draft, unless it has taken its real name.
func (d draft) discard() {
	_ = d.Close()
	_ = os.Remove(d.Name())
}

// clearDrafts removes the drafts that killed writers left in a folder.
func clearDrafts(folder string) {
	const longestWrite = 24 * time.Hour
	defer lockFolder(folder)()
	for _, info := range filesIn(folder, draftPattern) {
		path := filepath.Join(folder, info.Name())
		if isUnlocked(path) || time.Since(info.ModTime()) > longestWrite {
			_ = os.Remove(path) // it may be someone else's
		}
	}
}

func isUnlocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return tryLock(file) == nil
}

// filesIn lists the ordinary files in a folder whose names match any of some patterns.
func filesIn(folder string, patterns ...string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(folder) // no folder is no files
	for _, entry := range entries {
		for _, pattern := range patterns {
			if match, _ := filepath.Match(pattern, entry.Name()); !match {
				continue
			}
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				files = append(files, info)
			}
		}
	}
	return files
}

// A file is a path, and what was there when it was last read or written.
type file struct {
	path string
	seen fs.FileInfo // nil if there was nothing
}

// look returns a path with what is there now. A symbolic link stands for its target.
func look(path string) file {
	if target, err := filepath.EvalSymlinks(path); err == nil && isLink(path) {
		path = target
	}
	if full, err := filepath.Abs(path); err == nil {
		path = full
	}
	info, _ := os.Stat(path)
	return file{path, info}
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// changed reports whether something else has been written at the path since it was seen.
func (f file) changed() bool {
	now, err := os.Stat(f.path)
	if err != nil {
		return false
	}
	return f.seen == nil || !os.SameFile(now, f.seen) || now.Size() != f.seen.Size() || !now.ModTime().Equal(f.seen.ModTime())
}

// write replaces the file, whole or not at all, and returns what it wrote. If
// the file has changed since it was seen, it stays, and a new one is made beside it.
func (f file) write(fill func(io.Writer) error) (file, error) {
	folder := filepath.Dir(f.path)
	d, err := newDraft(folder)
	if err != nil {
		return f, err
	}
	defer d.discard()
	if f.seen != nil { // a private save stays private, while it is written and if it goes beside
		const ownerWrite = 0o200
		_ = d.Chmod(f.seen.Mode().Perm() | ownerWrite)
	}
	if err := fill(d); err != nil {
		return f, err
	}
	if err := d.Sync(); err != nil {
		return f, err
	}

	defer lockFolder(folder)() // so that of two writers, the second sees the first's change
	path := f.path
	if f.changed() {
		path = freeNameBeside(path)
	}
	if err := d.standInFor(path); err != nil {
		return f, err
	}
	if err := d.Close(); err != nil {
		return f, err
	}
	if err := os.Rename(d.Name(), path); err != nil {
		return f, err
	}
	return look(path), nil
}

// checkWritable reports what would keep write from replacing the file.
func (f file) checkWritable() error {
	d, err := newDraft(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	defer d.discard()
	return d.standInFor(f.path)
}

// standInFor gives the draft the owner and mode of the file at path, if there is one.
// Renaming would replace a file that its user may not write, so that is refused here.
func (d draft) standInFor(path string) error {
	old, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to stand in for
	}
	if isReadOnly(old) || !mayWrite(path) {
		return errors.New("it is read-only")
	}
	mode, err := takeOwner(d.File, old)
	if err != nil {
		return err
	}
	_ = d.Chmod(mode) // some file systems have no modes
	return nil
}

func isReadOnly(info fs.FileInfo) bool {
	const anyWrite = 0o222
	return info.Mode().Perm()&anyWrite == 0
}

// freeNameBeside turns race.descent into race-2.descent, or the next that is free.
func freeNameBeside(path string) string {
	ending := filepath.Ext(path)
	for n := 2; ; n++ {
		name := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ending), n, ending)
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

// cause is an error without the name of the draft that met it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
