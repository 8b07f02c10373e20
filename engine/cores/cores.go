// Package cores shares the processor among the lanes of a race, and times their work.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Pool is a semaphore with one slot for each processor core. Work waits for a
// slot, so that the scheduler's queue stays short and keys get through.
type Pool chan struct{}

// NewPool returns a pool for all the cores that Go may use.
func NewPool() Pool { return make(Pool, runtime.GOMAXPROCS(0)) }

// Size is the number of cores.
func (p Pool) Size() int { return cap(p) }

// Acquire waits for a core.
func (p Pool) Acquire() { p <- struct{}{} }

// Release gives a core back.
func (p Pool) Release() { <-p }

// spinTime is how long Share polls for its helpers. They are at most a chunk
// behind, and waking from sleep takes longer.
const spinTime = 200 * time.Microsecond

// Share calls do(worker, i) for each i below n: on the caller's core, as worker
// 0, and on any that are idle. It returns the time that the others spent.
func (p Pool) Share(n int, do func(worker, i int)) time.Duration {
	var next, helped, helping atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			do(worker, i)
		}
	}
	var helpers sync.WaitGroup
	for worker := 1; worker < min(p.Size(), n/2); worker++ {
		select {
		case p <- struct{}{}:
			helping.Add(1)
			helpers.Go(func() {
				defer helping.Add(-1)
				defer p.Release()
				helped.Add(int64(Timed(func() { work(worker) })))
			})
		default:
		}
	}
	work(0)
	for began := time.Now(); helping.Load() > 0; {
		if time.Since(began) > spinTime {
			helpers.Wait()
		}
	}
	return time.Duration(helped.Load())
}

// Timed returns the processor time of work. The thread's clock leaves out time
// spent waiting for a core, and the wall clock is finer and cheaper to read, so
// the lesser of the two is the better.
func Timed(work func()) time.Duration {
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
