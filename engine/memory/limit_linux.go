package memory

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// processLimits are what ulimit leaves, beyond what Go has already reserved.
func processLimits() (limits []Limit) {
	var addressPages, dataPages, other uint64
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &addressPages, &other, &other, &other, &other, &dataPages) // what is missing stays 0
	}
	for _, kind := range []struct {
		resource int
		pages    uint64
		source   string
	}{
		{unix.RLIMIT_AS, addressPages, "ulimit -v leaves"},
		{unix.RLIMIT_DATA, dataPages, "ulimit -d leaves"},
	} {
		var set unix.Rlimit
		if err := unix.Getrlimit(kind.resource, &set); err == nil && set.Cur != unix.RLIM_INFINITY {
			reserved := min(set.Cur, kind.pages*uint64(os.Getpagesize()))
			limits = append(limits, Limit{usable(set.Cur - reserved), kind.source})
		}
	}
	return limits
}

// usable is the heap that fits in some address space. Go takes that space in whole
// arenas and never gives it back, so the gaps that large blocks leave count too.
func usable(space uint64) uint64 {
	const (
		arena       = 64 << 20
		bookkeeping = 16 << 20  // that Go maps beside its arenas
		inFirst     = arena / 4 // the first arena is already reserved, and the heap begins somewhere inside it
	)
	arenas := (space - min(space, bookkeeping)) / arena
	return arenas*arena*2/3 + inFirst
}
