// Package tune searches optimizers, batch sizes and learning rates for the
// setting that suits a problem. Every trial is a race of one lane.
package tune

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/mailbox"
	"descent/engine/problem"
	"descent/engine/train"
)

// Seeds is the number of fresh seeds that each finalist runs on.
const Seeds = 5

const (
	folds          = 20 // of the validation rows, whose spread says how sure a difference is
	leastValidated = 10 // training rows, below which there are none to spare
)

// A Trial is one setting, judged at the end of its budget.
type Trial struct {
	Arm, Rung int
	Spec      problem.LaneSpec
	Seed      uint64
	Done      bool
	Diverged  bool
	End       history.Point // its test figures are of the validation rows
	Loss      float64       // what it is judged on; +Inf if it diverged
	folds     []float64
}

func byLoss(a, b Trial) int { return cmp.Compare(a.Loss, b.Loss) }

// State is a search at one moment.
type State struct {
	*problem.Setup
	ValidationRows int // 0 if trials are judged on their training loss
	Splits         int // into training and validation rows, that a trial is the mean of
	Arms           []Arm
	Trials         []Trial       // the grid, with those still to run
	Reruns         []Trial       // the finalists, Seeds each
	Final          *Trial        // the winner, on all training rows, measured on the test rows
	Elapsed        time.Duration // so far
	Done           bool          // and not cut short
	Err            error
}

// A Search is a running search. Its methods are safe to call from any goroutine.
type Search struct {
	Problem *problem.Problem // with the trials' budget

	splits  []*problem.Problem // of the training rows, which every trial runs on
	began   time.Time
	changed mailbox.Flag
	ended   chan struct{}

	mu    sync.Mutex
	state State
}

// Start searches in the background until it is done or ctx ends. The lanes of
// p's spec narrow the search.
func Start(ctx context.Context, p *problem.Problem) (*Search, error) {
	if p.Given.Budget.Clock == "" && p.TrainRows >= leastValidated {
		budget := problem.Budget{Clock: problem.Epochs, Amount: 60}
		if p.TrainRows*len(p.Features) >= problem.LargeCells {
			budget.Amount = 10
		}
		p = p.WithBudget(budget)
	}
	if p.Spec.Budget.Amount == 0 {
		return nil, problem.SpecError("a search needs a budget above 0")
	}
	s := &Search{Problem: p, began: time.Now(), changed: mailbox.New(), ended: make(chan struct{})}
	splits, err := splitsOf(ctx, p)
	if err != nil {
		return nil, err
	}
	s.splits = splits
	arms, err := armsOf(s.splits[0])
	if err != nil {
		return nil, err
	}
	s.state = State{Setup: &p.Setup, ValidationRows: s.splits[0].TestRows, Splits: len(s.splits), Arms: arms}
	go func() {
		defer close(s.ended)
		err := s.run(ctx)
		s.change(func(st *State) {
			if st.Done = err == nil; ctx.Err() == nil {
				st.Err = err
			}
		})
	}()
	return s, nil
}

// splitsOf cross-validates a small problem, where one fifth is too few rows to
// go by and five runs cost little.
func splitsOf(ctx context.Context, p *problem.Problem) ([]*problem.Problem, error) {
	if p.TrainRows < leastValidated {
		return []*problem.Problem{p.WithoutTest()}, nil
	}
	return p.Validations(ctx, p.Small())
}

// State returns the search so far.
func (s *Search) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.state
	st.Trials, st.Reruns = slices.Clone(st.Trials), slices.Clone(st.Reruns)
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
		trials := s.plan(round)
		if len(trials) == 0 {
			break
		}
		if err := s.runAll(ctx, trials, func(st *State) *[]Trial { return &st.Trials }); err != nil {
			return err
		}
	}
	var reruns []Trial
	for _, t := range s.State().finalists() {
		for seed := range uint64(Seeds) {
			reruns = append(reruns, Trial{Arm: t.Arm, Rung: t.Rung, Spec: t.Spec, Seed: t.Seed + 1 + seed})
		}
	}
	if err := s.runAll(ctx, reruns, func(st *State) *[]Trial { return &st.Reruns }); err != nil {
		return err
	}
	// Only now are the test rows touched. A setting that blows up with all the
	// training rows gives way to the next.
	for _, f := range s.State().Ranking() {
		lane, err := race(ctx, s.Problem, f.Spec)
		if err != nil {
			return err
		}
		if !lane.Diverged {
			final := Trial{Arm: f.Arm, Rung: f.Rung, Spec: f.Spec, Seed: s.Problem.Spec.Seed, Done: true, End: lane.Curve.Last()}
			s.change(func(st *State) { st.Final = &final })
			break
		}
	}
	return nil
}

// plan returns a round's trials, one rate of every arm after another, so that a
// search that is cut short is still even. If one arm needs more, all get more.
func (s *Search) plan(round int) (trials []Trial) {
	st, needed := s.State(), round == 0
	rungs := make([][]int, len(st.Arms))
	for a, arm := range st.Arms {
		switch {
		case arm.Spec.HasRate() && round == 0:
			rungs[a] = []int{analyze.RungOf(max(arm.Spec.Rate(), 1e-300))}
		case arm.Spec.HasRate():
		case round == 0:
			rungs[a] = firstRungs(s.splits[0], arm.Spec)
		default:
			var more bool
			rungs[a], more = nextRungs(st.Row(a))
			needed = needed || more
		}
	}
	for i := 0; i < firstRates && needed; i++ {
		for a, arm := range st.Arms {
			if i < len(rungs[a]) {
				if !arm.Spec.HasRate() {
					arm.Spec = arm.Spec.WithRate(analyze.Rung(rungs[a][i]))
				}
				trials = append(trials, Trial{Arm: a, Rung: rungs[a][i], Spec: arm.Spec, Seed: st.Spec.Seed})
			}
		}
	}
	return trials
}

// runAll adds trials to one of the state's lists, and runs one on each core.
func (s *Search) runAll(ctx context.Context, trials []Trial, list func(*State) *[]Trial) error {
	first := 0
	s.change(func(st *State) {
		first, *list(st) = len(*list(st)), append(*list(st), trials...)
	})
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range trials {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			if t, err = s.try(ctx, t); err == nil {
				s.change(func(st *State) { (*list(st))[first+i] = t })
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (s *Search) try(ctx context.Context, t Trial) (Trial, error) {
	var mean history.Point
	share := 1 / float64(len(s.splits))
	for _, p := range s.splits {
		p, err := p.Reseeded(t.Seed)
		if err != nil {
			return t, err
		}
		lane, err := race(ctx, p, t.Spec)
		if err != nil {
			return t, err
		}
		t.Spec.Keys, t.End, t.Done = lane.Spec.Keys, lane.Curve.Last(), true
		loss := t.End.TrainLoss
		if p.TestRows > 0 {
			loss = t.End.TestLoss
		}
		if t.Diverged = lane.Diverged || !(loss < math.Inf(1)); t.Diverged {
			t.Loss = math.Inf(1)
			return t, nil
		}
		t.Loss += share * loss
		trained := p.At(ctx, lane.Now.Values.Params())
		for _, fold := range p.Test.Folds(folds / len(s.splits)) {
			t.folds = append(t.folds, trained.Score(fold).Loss)
		}
		mean.TrainLoss += share * t.End.TrainLoss
		mean.TestLoss += share * t.End.TestLoss
		mean.TestError += share * t.End.TestError
	}
	t.End.TrainLoss, t.End.TestLoss, t.End.TestError = mean.TrainLoss, mean.TestLoss, mean.TestError
	return t, nil
}

func race(ctx context.Context, p *problem.Problem, spec problem.LaneSpec) (train.Lane, error) {
	lineup, err := engine.LineupOf(p, spec)
	if err != nil || ctx.Err() != nil {
		return train.Lane{}, cmp.Or(err, ctx.Err())
	}
	return engine.Run(ctx, p, lineup, train.AtEnd, nil).Lanes[0], ctx.Err()
}

// Row returns an arm's trials that are done, by rate.
func (st State) Row(arm int) []Trial {
	row := slices.DeleteFunc(slices.Clone(st.Trials), func(t Trial) bool { return t.Arm != arm || !t.Done })
	slices.SortFunc(row, func(a, b Trial) int { return a.Rung - b.Rung })
	return row
}

// Count returns how many runs are done, and how many are known to be needed.
func (st State) Count() (done, planned int) {
	for _, t := range slices.Concat(st.Trials, st.Reruns) {
		if planned++; t.Done {
			done++
		}
	}
	if len(st.Reruns) == 0 && !st.Done {
		planned += Seeds * min(2*finalistsEach, len(st.Arms))
	}
	return done, planned
}
