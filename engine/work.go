package engine

import (
	"context"
	"slices"
	"time"

	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
)

// An order is a slice of work for a run.
type order struct {
	id        runID
	run       train.Lane
	limit     train.Limit // behind the run, to rewind it
	settle    bool        // measure it once it is at the limit
	fullSpeed bool
	room      history.Room
}

// A report is the run after an order.
type report struct {
	id          runID
	run         train.Lane
	movedEdit   bool    // it stepped back from a divergence, and took an edit along
	stepSeconds float64 // 0 if it took no step
}

// How long a run works before it reports. Each report copies the run's state,
// so a large one reports less often.
const (
	watchedSlice   = 10 * time.Millisecond
	unwatchedSlice = 50 * time.Millisecond
	slicePerByte   = 20 * time.Nanosecond
)

// work is a run's goroutine.
func work(ctx context.Context, p *problem.Problem, options Options, orders <-chan order, reports chan<- report) {
	var runner *train.Runner
	for {
		select {
		case <-ctx.Done():
			return
		case o := <-orders:
			p.Cores.Acquire()
			if runner == nil {
				runner = train.NewRunner(ctx, p, o.run.Spec, options.Detail)
			}
			done := o.carryOut(runner, options.Watched)
			p.Cores.Release()
			reports <- done // there is room for one from every core
		}
	}
}

func (o order) carryOut(r *train.Runner, watched bool) report {
	slice := unwatchedSlice
	if watched {
		slice = watchedSlice
	}
	run, began := o.run, time.Now()
	deadline := began.Add(slice + slicePerByte*time.Duration(run.Now.Values.Bytes()))
	r.FullSpeed, r.Room = o.fullSpeed, o.room
	if o.limit.Step < run.Now.Step {
		r.RewindUntil(&run, o.limit.Step, deadline)
		return report{id: o.id, run: run, movedEdit: !slices.Equal(run.Edits, o.run.Edits)}
	}

	r.Advance(&run, o.limit, deadline)
	done := report{id: o.id}
	if taken := run.Now.Step - o.run.Now.Step; taken > 0 {
		done.stepSeconds = time.Since(began).Seconds() / float64(taken)
	}
	if o.settle && !run.CanStep(o.limit) {
		r.Settle(&run)
	} else if watched {
		r.Refresh(&run)
	}
	if run.Finished() { // the screen will ask, and mustn't wait
		run.KeepAUC(run.TestAUC())
	}
	done.run = run
	return done
}
