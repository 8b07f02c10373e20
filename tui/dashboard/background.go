package dashboard

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"descent/tui/screen"
)

// jobs collects the work that one frame or key starts in the background.
type jobs struct {
	ctx  context.Context
	cmds []tea.Cmd
}

// start runs work on a goroutine of its own. The function that it returns is
// called between keys and frames, so that one may change the dashboard.
func (j *jobs) start(work func() (finish func())) {
	j.cmds = append(j.cmds, func() tea.Msg {
		finish := work()
		return screen.Outcome(func() (screen.Screen, tea.Cmd) {
			finish()
			return nil, nil
		})
	})
}

func (j *jobs) batch() tea.Cmd { return tea.Batch(j.cmds...) }

// A background is a value that is too slow to work out while keys wait.
type background[K comparable, V any] struct {
	value  V
	key    K // that value is for
	known  bool
	cancel context.CancelFunc // of the work under way
}

// get returns the latest value, and starts on that of key if it is another.
func (b *background[K, V]) get(j *jobs, key K, compute func(context.Context) V) V {
	if b.cancel != nil || b.known && b.key == key {
		return b.value
	}
	ctx, cancel := context.WithCancel(j.ctx)
	b.cancel = cancel
	j.start(func() func() {
		value := compute(ctx)
		return func() {
			if ctx.Err() == nil {
				b.value, b.key, b.known = value, key, true
			}
			cancel()
			b.cancel = nil
		}
	})
	return b.value
}

func (b *background[K, V]) forget() {
	if b.cancel != nil {
		b.cancel()
	}
	*b = background[K, V]{cancel: b.cancel}
}
