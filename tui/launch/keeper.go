package launch

import (
	"context"
	"sync"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/engine/train"
	"descent/tui/dashboard"
)

// A keeper starts, stops and saves a dashboard's race. It is apart from the
// screen, which a stalled terminal can block for ever.
type keeper struct {
	mu     sync.Mutex
	race   *engine.Race
	saver  *store.Saver
	cancel context.CancelFunc
}

// start begins a watched race that is saved as it goes, and returns its dashboard.
func (k *keeper) start(ctx context.Context, p *problem.Problem, from engine.Snapshot, saver *store.Saver) *dashboard.Dashboard {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, k.cancel = context.WithCancel(ctx)
	k.race, k.saver = engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep}), saver
	d := dashboard.New(ctx, k.race, saver)
	go saver.Watch(ctx, k.race.Snapshot, d.SaveFailed)
	return d
}

// finish stops and saves the race, if there is one.
func (k *keeper) finish() (end engine.Snapshot, path string, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.race == nil {
		return end, "", nil
	}
	k.cancel()
	end, k.race = k.race.Stop(), nil
	path, err = k.saver.Save(end)
	return end, path, err
}
