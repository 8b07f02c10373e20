package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// cores has a place for each processor core. Work waits for one, so that the
// scheduler's queue stays short and keys get through.
type cores chan struct{}

func (c cores) take()    { c <- struct{}{} }
func (c cores) release() { <-c }

// share calls do(worker, i) for each i below n: on the caller's core, as worker
// 0, and on any that are idle. It returns the time that the others spent.
func (c cores) share(n int, do func(worker, i int)) time.Duration {
	var next, helped, helping atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			do(worker, i)
		}
	}
	var helpers sync.WaitGroup
	for worker := 1; worker < min(cap(c), n/2); worker++ {
		select {
		case c <- struct{}{}:
			helping.Add(1)
			helpers.Go(func() {
				defer helping.Add(-1)
				defer c.release()
				helped.Add(int64(timed(func() { work(worker) })))
			})
		default:
		}
	}
	work(0)
	// The others are at most a chunk behind, and waking from sleep takes longer.
	for began := time.Now(); helping.Load() > 0; {
		if time.Since(began) > 200*time.Microsecond {
			helpers.Wait()
		}
	}
	return time.Duration(helped.Load())
}

// timed returns the processor time of work. The thread's clock leaves out time
// spent waiting for a core, and the wall clock is finer and cheaper to read, so
// the lesser of the two is the better.
func timed(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cpu := threadTime()
	wall := time.Now()
	work()
	elapsed := time.Since(wall)
	if used := threadTime() - cpu; used > 0 {
		return min(elapsed, used)
	}
	return elapsed
}

// A halt closes when results are no longer wanted. What is computed after that
// is meaningless, and must be thrown away.
type halt <-chan struct{}

var never halt

func (h halt) closed() bool {
	select {
	case <-h:
		return true
	default:
		return false
	}
}
