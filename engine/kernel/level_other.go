//go:build !amd64 || purego

package kernel

// Levels lists what this processor can run.
func Levels() []Level { return []Level{Plain} }
