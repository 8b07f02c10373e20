//go:build !linux && !darwin

package cores

import "time"

// threadTime stands still where the system's is too coarse for a burst of steps.
func threadTime() time.Duration { return 0 }
