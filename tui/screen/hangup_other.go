//go:build !linux

package screen

import "os"

// hangUp never closes: elsewhere, a signal tells of a closed terminal.
func hangUp(*os.File) <-chan struct{} { return nil }
