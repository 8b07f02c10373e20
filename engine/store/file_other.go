//go:build !unix

package store

import (
	"errors"
	"io/fs"
	"os"
)

// Without Unix there are no locks to take, and a new file has its folder's rights.

func tryLock(*os.File) error            { return errors.ErrUnsupported }
func lockFolder(string) (unlock func()) { return func() {} }
func mayWrite(string) bool              { return true }

func takeOwner(_ *os.File, of fs.FileInfo) (fs.FileMode, error) { return of.Mode().Perm(), nil }
