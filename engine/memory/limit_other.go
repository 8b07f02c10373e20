//go:build !linux

package memory

// processLimits is empty, as only Linux holds a process to its ulimit on memory.
func processLimits() []Limit { return nil }
