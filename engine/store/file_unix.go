//go:build unix

package store

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// tryLock locks a file until it is closed.
func tryLock(file *os.File) error { return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

// lockFolder keeps other descents from renaming files in a folder. They hold it only for
// moments, so it doesn't wait long: a suspended one mustn't keep a race from being saved.
func lockFolder(path string) (unlock func()) {
	folder, err := os.Open(path)
	if err != nil {
		return func() {}
	}
	deadline := time.Now().Add(time.Second)
	for time.Now().Before(deadline) {
		if err := tryLock(folder); !errors.Is(err, unix.EWOULDBLOCK) {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return func() { folder.Close() }
}

func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

// takeOwner gives a file the owner and group of another, and returns the mode that it may then have.
func takeOwner(file *os.File, of fs.FileInfo) (fs.FileMode, error) {
	const groupBits = 0o070
	owner, mode := of.Sys().(*syscall.Stat_t), of.Mode().Perm()
	own, err := file.Stat()
	if err != nil {
		return mode, err
	}
	if own := own.Sys().(*syscall.Stat_t); own.Uid == owner.Uid && own.Gid == owner.Gid {
		return mode, nil
	}
	err = file.Chown(int(owner.Uid), int(owner.Gid))
	switch {
	case err == nil:
		return mode, nil
	case int(owner.Uid) != os.Geteuid():
		return mode, errors.New("it belongs to another user")
	}
	return mode &^ groupBits, nil // they were meant for another group
}
