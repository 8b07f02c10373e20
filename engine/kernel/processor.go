package kernel

import "runtime"

// Prefetch brings the start of x into the cache, without waiting for it.
func Prefetch[T Float](x []T) {
	if level != Plain {
		prefetch(variant[float32](), first(x))
	}
}

// WithoutDenormals runs work with denormal numbers taken as zero, where the
// processor allows. One of them would slow its whole vector.
func WithoutDenormals(work func()) {
	if level == Plain {
		work()
		return
	}
	const usual, flushResults, flushInputs = 0x1f80, 1 << 15, 1 << 6 // bits of MXCSR
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	control := []uint32{usual | flushResults | flushInputs}
	swapControl(variant[float32](), first(control))
	defer swapControl(variant[float32](), first(control))
	work()
}
