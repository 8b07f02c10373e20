package tune

import (
	"context"
	"slices"

	"descent/engine/analyze"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
)

// An Addition is the best that the winner did with one more lane key.
type Addition struct {
	Key string // schedule or l2
	Finalist
	// Helps says that it beat the winner on fresh seeds, by more than noise.
	Helps bool
}

// tryAdditions tries the winner with a schedule, and with a penalty, unless its lane gave them.
// Only a variant that seems to help is worth its reruns.
func (s *Search) tryAdditions(ctx context.Context, winner Finalist) error {
	st := s.State()
	scheduled, penalised := s.scheduled(st, winner), s.penalised(st, winner)
	done, err := s.runAll(ctx, slices.Concat(scheduled, penalised), &s.state.Variants)
	if err != nil {
		return err
	}
	split := len(slices.Concat(scheduled...))
	kinds := map[string][]Trial{"schedule": done[:split], optim.L2: done[split:]}
	var additions []Addition
	for _, key := range []string{"schedule", optim.L2} {
		if len(kinds[key]) == 0 {
			continue
		}
		best := slices.MinFunc(kinds[key], bySteadyLoss)
		added := Addition{Key: key, Finalist: once(best)}
		if st.beats(added.Finalist, winner) {
			reruns, err := s.runAll(ctx, st.rerunsOf(best), &s.state.Variants)
			if err != nil {
				return err
			}
			added.Finalist = average(reruns)
			added.Helps = st.beats(added.Finalist, winner)
		}
		additions = append(additions, added)
	}
	s.change(func(st *State) { st.Additions = additions })
	return nil
}

func (st State) beats(f, winner Finalist) bool {
	return !f.Diverged && f.Failures == 0 && !st.isErratic(f, winner.Spread) && f.Loss < winner.Loss && !st.ties(winner, f)
}

// scheduled gives the winner a cosine schedule. That bears higher rates, so it tries
// a few. It runs for twice as long as the winner, whose mean rate it then has, within the budget.
func (s *Search) scheduled(st State, winner Finalist) [][]Trial {
	const rungs = 4
	arm := st.Arms[winner.Arm].Spec
	if arm.Schedule != optim.Constant || arm.Optimizer.LineSearch || st.Spec.Budget.Clock == problem.Time {
		return nil
	}
	var trials []Trial
	for above := range rungs {
		t := st.trialAt(winner.Arm, winner.Rung+above)
		t.Spec.Schedule = optim.Cosine
		t.Budget.Amount = min(t.Budget.Amount, 2*winner.Stop.Amount)
		trials = append(trials, t)
		if arm.HasRate() {
			break
		}
	}
	return slices.Collect(slices.Chunk(trials, train.StackWidth(s.splits[0], trials[0].Spec)))
}

// penalised gives the winner 1, 10 and 100 times a usual penalty. That is 1 over the
// number of rows, and less where the data is less noisy, as its loss then shows.
func (s *Search) penalised(st State, winner Finalist) (groups [][]Trial) {
	const decades, leastNoise = 3, 1e-4
	if _, given := st.Arms[winner.Arm].Spec.Keys[optim.L2]; given || st.ValidationRows == 0 {
		return nil
	}
	noise := 1.0
	if winner.Loss < st.Unlearnt {
		noise = max(leastNoise, winner.Loss/st.Unlearnt)
	}
	usual := noise / float64(st.TrainRows)
	if st.SumsRows() {
		usual *= float64(min(winner.Spec.Batch, st.TrainRows))
	}
	for decade := range decades {
		t := st.trialAt(winner.Arm, winner.Rung)
		t.Spec = t.Spec.With(optim.L2, analyze.Rung(analyze.RungOf(usual)+decade*analyze.RungsPerDecade))
		groups = append(groups, []Trial{t})
	}
	return groups
}
