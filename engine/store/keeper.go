package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
)

// A Keeper runs the races of one window, one at a time, and sees that each is
// saved. It is apart from the screen, which a stalled terminal can block for ever.
// Any goroutine may use it.
type Keeper struct {
	mu        sync.Mutex
	race      *engine.Race
	saver     *Saver
	stopWatch context.CancelFunc
	finished  bool

	undoable []formerRace // latest last
	leaving  []*leftRace
	news     notes    // that the screen has not shown
	told     []string // all the notes so far
}

// A formerRace can be gone back to.
type formerRace struct {
	problem *problem.Problem
	end     engine.Snapshot
	saver   *Saver
}

// A leftRace is one that has been stopped for another, and is being saved.
type leftRace struct {
	saver   *Saver
	save    Pending
	steps   int
	seconds float64
}

// Pending waits for a save, and returns where the race is. That is nowhere if it never stepped.
type Pending func() (path string, err error)

// Keep starts a watched race that is saved as it goes.
func Keep(p *problem.Problem, from engine.Snapshot, saver *Saver) *Keeper {
	k := &Keeper{}
	saver.Prepare()
	k.start(p, from, saver)
	return k
}

func (k *Keeper) start(p *problem.Problem, from engine.Snapshot, saver *Saver) {
	k.race, k.saver = engine.Start(p, from, engine.Options{Watched: true, Detail: train.PerStep}), saver
	var watching context.Context
	watching, k.stopWatch = context.WithCancel(context.Background())
	go saver.Watch(watching, k.race.Snapshot, func(line string) { k.news.addf("%s", line) })
}

// Race is the race that is running.
func (k *Keeper) Race() *engine.Race {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.race
}

// TakeNews returns what the user should know of the saves since the last call.
func (k *Keeper) TakeNews() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.takeNews()
}

func (k *Keeper) takeNews() []string {
	news := append(k.news.take(), k.saver.TakeNotes()...)
	for _, left := range k.leaving {
		news = append(news, left.saver.TakeNotes()...)
	}
	for _, line := range news {
		if !slices.Contains(k.told, line) {
			k.told = append(k.told, line)
		}
	}
	return news
}

// Save saves the race with the commands sent so far, to a file that is never cleared away.
func (k *Keeper) Save() Pending {
	k.mu.Lock()
	defer k.mu.Unlock()
	race, saver := k.race, k.saver
	saver.KeepNext()
	return func() (string, error) { return saver.Save(race.Flush()) }
}

// Begin stops the race, leaves it saved, and starts the one that next makes of its end.
func (k *Keeper) Begin(next func(end engine.Snapshot) (*problem.Problem, engine.Snapshot)) Pending {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.finished {
		return nothingPending
	}
	old := formerRace{problem: k.race.Problem, end: k.stop(), saver: k.saver}
	p, from := next(old.end)
	from.Version = old.end.Version
	if old.end.Stepped() || p != old.problem {
		k.remember(old)
	}
	if !old.end.Stepped() { // it has nothing to lose, so its file can serve the new race
		k.start(p, from, old.saver)
		return nothingPending
	}
	k.start(p, from, &Saver{})
	return k.leave(old.end, old.saver)
}

func nothingPending() (string, error) { return "", nil }

// CanUndo reports whether there is a race to go back to.
func (k *Keeper) CanUndo() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.undoable) > 0
}

// Undo goes back to the race before the last Begin, if there is one. The race that it stops is left saved.
func (k *Keeper) Undo() Pending {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.finished || len(k.undoable) == 0 {
		return nothingPending
	}
	last := len(k.undoable) - 1
	end, saver := k.stop(), k.saver
	if end.Stepped() {
		k.withhold(saver)
	}
	back := k.undoable[last]
	k.undoable = slices.Delete(k.undoable, last, last+1)
	k.leaving = slices.DeleteFunc(k.leaving, func(left *leftRace) bool { return left.saver == back.saver })
	back.end.Version = end.Version
	k.start(back.problem, back.end, back.saver)
	if saver == back.saver { // it was handed on, and is now handed back
		saver = &Saver{}
	}
	return k.leave(end, saver)
}

// withhold keeps a race's file from the unstepped races that handed it on, which would overwrite it.
func (k *Keeper) withhold(saver *Saver) {
	other := &Saver{}
	for i := range k.undoable {
		if k.undoable[i].saver == saver {
			k.undoable[i].saver = other
		}
	}
}

func (k *Keeper) stop() engine.Snapshot {
	k.stopWatch()
	return k.race.StopAtOnce()
}

// remember makes a race the next to go back to. Past a bound on memory, the oldest
// are forgotten; their saves stay.
func (k *Keeper) remember(old formerRace) {
	const olderBytes = 64 << 20
	bytes := 0
	for i, former := range slices.Backward(k.undoable) {
		bytes += former.end.Bytes()
		if bytes > olderBytes {
			k.undoable = slices.Delete(k.undoable, 0, i+1)
			break
		}
	}
	k.undoable = append(k.undoable, old)
}

func (k *Keeper) leave(end engine.Snapshot, saver *Saver) Pending {
	left := &leftRace{saver: saver, save: sync.OnceValues(func() (string, error) { return saver.Save(end) })}
	for i := range end.Lanes {
		for _, run := range end.Lanes[i].Seeds() {
			left.steps = max(left.steps, run.Now.Step)
			left.seconds += run.Now.Seconds
		}
	}
	k.leaving = append(k.leaving, left)
	go left.save() //nolint:errcheck // whoever waits for it gets the error
	return left.save
}

// An Ending is how a window's races were left.
type Ending struct {
	Race    engine.Snapshot
	Path    string        // empty if it is not saved
	Earlier []EarlierRace // those with the most work first
	Notes   []string
}

// An EarlierRace is one that was left for another.
type EarlierRace struct {
	Path  string
	Steps int // of its furthest lane
}

// Finish stops and saves the race, and waits for the saves of those before it.
func (k *Keeper) Finish() (e Ending, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.finished = true
	k.stopWatch()
	e.Race = k.race.Stop()
	slices.SortStableFunc(k.leaving, func(a, b *leftRace) int { return cmp.Compare(b.seconds, a.seconds) })
	for _, left := range k.leaving {
		path, leftErr := left.save()
		err = errors.Join(err, leftErr)
		if exists(path) {
			e.Earlier = append(e.Earlier, EarlierRace{Path: path, Steps: left.steps})
		}
	}
	path, saveErr := k.saver.Save(e.Race)
	k.takeNews()
	e.Notes = k.told
	if exists(path) { // another window may have moved it
		e.Path = path
	}
	return e, errors.Join(err, saveErr)
}
