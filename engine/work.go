package engine

import (
	"context"
	"time"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
)

// An order is a little work for a lane.
type order struct {
	lane      train.Lane
	limit     train.Limit // behind the lane, to rewind it
	settle    bool
	fullSpeed bool
}

type report struct {
	index    int
	lane     train.Lane
	stepWall float64
}

// How long a lane works before it reports. Each report copies the lane's state,
// so a large one reports less often.
const (
	watchedSlice   = 10 * time.Millisecond
	unwatchedSlice = 50 * time.Millisecond
	slicePerByte   = 20 * time.Nanosecond
)

// work is a lane's goroutine.
func work(ctx context.Context, p *problem.Problem, index int, options Options, orders <-chan order, reports chan<- report) {
	slice := unwatchedSlice
	if options.Watched {
		slice = watchedSlice
	}
	var r *train.Runner
	for o := range orders {
		p.Cores.Acquire()
		l := o.lane
		if r == nil {
			r = train.NewRunner(ctx, p, l.Spec, options.Detail)
		}
		if !l.Spec.HasRate() {
			l.Spec = l.Spec.WithRate(analyze.ChooseRate(ctx, p, l.Spec))
		}
		began := time.Now()
		r.FullSpeed = o.fullSpeed
		if o.limit.Step < l.Now.Step {
			r.Rewind(&l, o.limit.Step)
		} else {
			r.Advance(&l, o.limit, began.Add(slice+slicePerByte*time.Duration(l.Now.Values.Bytes())))
		}
		done := report{index: index}
		if taken := l.Now.Step - o.lane.Now.Step; taken > 0 {
			done.stepWall = time.Since(began).Seconds() / float64(taken)
		}
		if o.settle && !l.CanStep(o.limit) {
			r.Settle(&l)
		} else if options.Watched {
			r.Refresh(&l)
		}
		if l.Finished() { // the screen will ask, and mustn't wait
			l.KeepAUC(l.TestAUC())
		}
		p.Cores.Release()
		done.lane = l
		reports <- done
	}
}
