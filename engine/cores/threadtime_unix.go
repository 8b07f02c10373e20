//go:build linux || darwin

package cores

import (
	"time"

	"golang.org/x/sys/unix"
)

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // zero falls back on the wall clock
	return time.Duration(t.Nano())
}
