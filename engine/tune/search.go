// Package tune searches optimizers, batch sizes and learning rates for the
// setting that suits a problem, and for the epoch at which to stop.
//
// A search has four stages: the grid, the finalists' reruns on fresh seeds, the
// winner's race on all the training rows, and what a schedule or l2 would add to it.
package tune

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"descent/engine"
	"descent/engine/cores"
	"descent/engine/mailbox"
	"descent/engine/problem"
	"descent/engine/train"
)

const (
	usualSeeds     = 5
	leastValidated = 10 // training rows, below which there are none to spare
	usualEpochs    = 60
	largeEpochs    = 10 // from problem.LargeCells
)

// State is a search at one moment.
type State struct {
	*problem.Setup
	ValidationRows int     // 0 if trials are judged on their training loss
	Splits         int     // into training and validation rows, that a trial is the mean of
	Unlearnt       float64 // the loss of guessing on the rows that trials are judged on; a surface's at its start
	Arms           []Arm
	Trials         []Trial       // the grid, with those still to run
	Reruns         []Trial       // the finalists, Seeds each
	Final          *Final        // nil until the winner has been raced
	Variants       []Trial       // of the winner, with a schedule or l2
	Additions      []Addition    // and the best of each kind
	Elapsed        time.Duration // so far
	Done           bool          // and not cut short
	Err            error
}

// Seeds is the number of fresh seeds that each finalist runs on.
func (st State) Seeds() int { return cmp.Or(st.Spec.Seeds, usualSeeds) }

// Final is the winner alone on all the training rows, as far as its Stop. Nothing
// else meets the test rows.
type Final struct {
	Arm, Rung int
	Race      engine.Snapshot
	AUC       float64 // on the test rows; NaN unless there are two classes
}

// Lane is the race's one lane.
func (f *Final) Lane() *train.Lane { return &f.Race.Lanes[0] }

// A Search is a running search. Its methods are safe to call from any goroutine.
type Search struct {
	Problem *problem.Problem // with the trials' budget

	splits   []*problem.Problem // of the training rows, which every trial runs on
	shuffles []train.Shuffles   // of each split, on the search's own seed
	ladder   ladder
	began    time.Time
	changed  mailbox.Flag
	ended    chan struct{}

	mu    sync.Mutex
	state State
}

// Start searches in the background until it is done or ctx ends. The lanes of
// p's spec narrow the search.
func Start(ctx context.Context, p *problem.Problem) (*Search, error) {
	if p.Given.Budget.Clock == "" && p.TrainRows >= leastValidated {
		epochs := usualEpochs
		if p.TrainRows*len(p.Features) >= problem.LargeCells {
			epochs = largeEpochs
		}
		p = p.WithBudget(problem.ForEpochs(float64(epochs)))
	}
	if p.Spec.Budget.Amount == 0 {
		return nil, problem.SpecError("a search needs a budget above 0")
	}
	began := time.Now()
	splits, err := splitsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	arms, err := armsOf(p, splits[0].TrainRows)
	if err != nil {
		return nil, err
	}
	s := &Search{
		Problem: p, splits: splits, shuffles: make([]train.Shuffles, len(splits)), ladder: ladderFor(splits[0], arms),
		began: began, changed: mailbox.New(), ended: make(chan struct{}),
	}
	s.state = State{Setup: &p.Setup, ValidationRows: splits[0].TestRows, Splits: len(splits), Unlearnt: unlearnt(splits), Arms: arms}
	go func() {
		defer close(s.ended)
		err := s.run(ctx)
		s.change(func(st *State) {
			st.Done = err == nil
			if ctx.Err() == nil {
				st.Err = err
			}
		})
	}()
	return s, nil
}

// splitsOf cross-validates a small problem, where one fifth is too few rows to
// go by and five runs cost little.
func splitsOf(ctx context.Context, p *problem.Problem) ([]*problem.Problem, error) {
	// A trial keeps its core to the end, so a race that is opened meanwhile mustn't wait for one.
	apart := *p
	apart.Cores = cores.NewPool()
	if p.TrainRows < leastValidated {
		return []*problem.Problem{apart.WithoutTest()}, nil
	}
	return apart.Validations(ctx, p.Small())
}

func unlearnt(splits []*problem.Problem) (loss float64) {
	if splits[0].IsSurface() {
		return splits[0].Start.TrainLoss
	}
	for _, split := range splits {
		loss += split.Guess.Loss / float64(len(splits))
	}
	return loss
}

// State returns the search so far.
func (s *Search) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.state
	st.Trials, st.Reruns, st.Variants = slices.Clone(st.Trials), slices.Clone(st.Reruns), slices.Clone(st.Variants)
	return st
}

// Changed delivers a value when the state has, to one receiver.
func (s *Search) Changed() <-chan struct{} { return s.changed }

// Ended closes when the search has.
func (s *Search) Ended() <-chan struct{} { return s.ended }

func (s *Search) change(do func(*State)) {
	s.mu.Lock()
	do(&s.state)
	s.state.Elapsed = time.Since(s.began)
	s.mu.Unlock()
	s.changed.Raise()
}

func (s *Search) run(ctx context.Context) error {
	for round := 0; round <= extraRounds; round++ {
		groups := s.plan(round)
		if len(groups) == 0 {
			break
		}
		if _, err := s.runAll(ctx, groups, &s.state.Trials); err != nil {
			return err
		}
	}
	var reruns [][]Trial
	grid := s.State()
	for _, t := range grid.finalists() {
		reruns = append(reruns, grid.rerunsOf(t)...)
	}
	if _, err := s.runAll(ctx, reruns, &s.state.Reruns); err != nil {
		return err
	}
	// A setting that blows up with all the training rows gives way to the next.
	for _, f := range s.State().Ranking() {
		final, err := s.raceAlone(ctx, f)
		if err != nil {
			return err
		}
		if !final.Lane().Diverged {
			s.change(func(st *State) { st.Final = final })
			return s.tryAdditions(ctx, f)
		}
	}
	return nil
}

// rerunsOf runs a trial again on fresh seeds, as far as its Stop. They have no say in
// where that is, so a lucky epoch can't flatter them. No two share an order of rows.
func (st State) rerunsOf(t Trial) (groups [][]Trial) {
	for i := range uint64(st.Seeds()) {
		groups = append(groups, []Trial{{Arm: t.Arm, Rung: t.Rung, Spec: t.Spec, Seed: t.Seed + 1 + i, Budget: t.Stop, rerun: true}})
	}
	return groups
}

func (s *Search) raceAlone(ctx context.Context, f Finalist) (*Final, error) {
	p := s.Problem.WithBudget(f.Stop)
	p.Given.Lanes = []string{f.Spec.String()}
	p.Spec.Lanes, p.Spec.Seeds, p.Given.Seeds = p.Given.Lanes, 0, 0
	lineup, err := engine.LineupOf(p, f.Spec)
	if err != nil {
		return nil, err
	}
	race := engine.Run(ctx, p, lineup, train.PerEpoch, nil)
	return &Final{Arm: f.Arm, Rung: f.Rung, Race: race, AUC: race.Lanes[0].TestAUC()}, ctx.Err()
}

// runAll adds trials to one of the state's lists, runs a group on each core, and returns them done.
func (s *Search) runAll(ctx context.Context, groups [][]Trial, list *[]Trial) ([]Trial, error) {
	var first int
	s.change(func(*State) {
		first = len(*list)
		*list = append(*list, slices.Concat(groups...)...)
	})
	var running errgroup.Group
	running.SetLimit(s.splits[0].Cores.Size())
	next := first
	for _, group := range groups {
		if ctx.Err() != nil {
			break
		}
		at := next
		next += len(group)
		running.Go(func() error {
			done, err := runTogether(ctx, s.splits, s.shuffles, group)
			s.change(func(*State) { copy((*list)[at:], done) })
			return err
		})
	}
	err := cmp.Or(running.Wait(), ctx.Err())
	return slices.Clone((*list)[first:]), err
}

// Count returns how many runs are done, and how many are known to be needed.
func (st State) Count() (done, planned int) {
	for _, trials := range [][]Trial{st.Trials, st.Reruns, st.Variants} {
		planned += len(trials)
		for _, t := range trials {
			if t.Done {
				done++
			}
		}
	}
	if len(st.Reruns) == 0 && !st.Done {
		planned += st.Seeds() * min(mostFinalists, len(st.Arms))
	}
	return done, planned
}
