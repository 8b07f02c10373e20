package engine

import "time"

// An order is a little work for a lane.
type order struct {
	lane    Lane
	limit   limit // behind the lane, to rewind it
	settle  bool
	hurried bool
}

type report struct {
	index    int
	lane     Lane
	stepWall float64
}

// work is a lane's goroutine.
func (p *Problem) work(index int, options Options, stop halt, orders <-chan order, reports chan<- report) {
	var r *runner
	for o := range orders {
		p.cores.take()
		l := o.lane
		if r == nil {
			r = p.newRunner(stop, l.Spec, options.Detail)
		}
		if !l.Spec.HasRate() {
			l.Spec.Rate = p.chooseRate(stop, l.Spec)
		}
		began := time.Now()
		r.hurried = o.hurried
		if o.limit.Step < l.Now.Step {
			r.rewind(&l, o.limit.Step)
		} else {
			// Each report copies the lane's state, so a large one reports less often.
			slice := 10*time.Millisecond + time.Duration(20*l.Now.Values.Bytes())
			if !options.Watched {
				slice += 40 * time.Millisecond
			}
			r.advance(&l, o.limit, began.Add(slice))
		}
		done := report{index: index}
		if taken := l.Now.Step - o.lane.Now.Step; taken > 0 {
			done.stepWall = time.Since(began).Seconds() / float64(taken)
		}
		if o.settle && !l.canStep(o.limit) {
			r.settle(&l)
		} else if options.Watched {
			r.refresh(&l)
		}
		p.cores.release()
		done.lane = l
		reports <- done
	}
}
