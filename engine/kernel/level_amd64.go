//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// Levels lists what this processor can run.
func Levels() []Level {
	levels := []Level{Plain}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		levels = append(levels, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			levels = append(levels, AVX512)
		}
	}
	return levels
}
