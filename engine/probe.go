package engine

import (
	"context"

	"descent/engine/analyze"
)

// A chosenRate is the outcome of a lane's probe. It holds for all the lane's seeds.
type chosenRate struct {
	lane int
	rate float64
}

func (c *coordinator) needsRate(lane int) bool {
	l := &c.Lanes[lane]
	return l.On && !l.Spec.HasRate() && !c.stopping()
}

// probeIfNeeded starts to choose a rate for a lane that needs one, and gives up
// on one that no longer does.
//
// Probes take their turns at a pool of their own. A probe holds its place for
// seconds, but yields the processor after every burst, so other lanes go on.
func (c *coordinator) probeIfNeeded(lane int) {
	control := c.controls[lane]
	probing := control.cancelProbe != nil
	switch needed := c.needsRate(lane); {
	case probing && !needed:
		control.cancelProbe()
		control.cancelProbe = nil
	case needed && !probing:
		ctx, cancel := context.WithCancel(c.ctx)
		control.cancelProbe = cancel
		p, spec := *c.problem, c.Lanes[lane].Spec
		p.Cores = c.probeCores
		go func() {
			p.Cores.Acquire()
			defer p.Cores.Release()
			rate := analyze.ChooseRate(ctx, &p, spec)
			if ctx.Err() != nil {
				return // its trials were cut short
			}
			select {
			case c.rates <- chosenRate{lane, rate}:
			case <-ctx.Done():
			}
		}()
	}
}

func (c *coordinator) receiveRate(r chosenRate) {
	l := &c.Lanes[r.lane]
	l.Spec = l.Spec.WithRate(r.rate)
	c.shareSettings(r.lane)
}
