// Package memory knows how much memory the program may use, so that work that
// would not fit is refused before it begins.
package memory

import (
	"fmt"
	"math"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
)

// A Limit is a number of bytes, and the words that say who set it.
type Limit struct {
	Bytes  uint64
	Source string
}

// Tightest is the least of the limits of the machine, its cgroup and ulimit.
var Tightest = sync.OnceValue(func() Limit {
	least := Limit{Bytes: math.MaxInt64, Source: "this machine has"}
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := provider(); err == nil {
			least.Bytes = min(least.Bytes, bytes)
		}
	}
	for _, l := range processLimits() {
		if l.Bytes < least.Bytes {
			least = l
		}
	}
	return least
})

// Check refuses a size past the limit. The message starts with what, as in
// "the model needs 40 GiB of memory".
func (l Limit) Check(what string, bytes float64) error {
	const largest = 1 << 63
	if bytes <= float64(l.Bytes) {
		return nil
	}
	return fmt.Errorf("%s needs %s of memory, and %s %s", what, humanize.IBytes(uint64(min(bytes, largest))), l.Source, humanize.IBytes(l.Bytes))
}

// CollectInTime has garbage collected before it takes the program past the limit.
// A lower GOMEMLIMIT stays.
func CollectInTime() {
	const share = 0.9
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(share*float64(Tightest().Bytes))))
}
