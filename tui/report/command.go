package report

import (
	"slices"
	"strings"

	"descent/engine"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/flags"
)

// Command is the command line that races the given lanes on the same problem.
func Command(setup *problem.Setup, lanes ...problem.LaneSpec) string {
	return flags.Line(flags.Args(withLanes(setup, lanes))...)
}

func withLanes(setup *problem.Setup, lanes []problem.LaneSpec) problem.Spec {
	spec := setup.Given
	spec.Lanes = nil
	for _, lane := range lanes {
		spec.Lanes = append(spec.Lanes, lane.Brief(setup))
	}
	return spec
}

// Replay is the command that sets up the lanes that are on, as they now are, and
// a heading that says whether it repeats the race.
func Replay(s engine.Snapshot) (heading, command string) {
	var lanes []problem.LaneSpec
	var earlier []float64
	repeats := true
	for _, i := range s.Racing() {
		lanes = append(lanes, s.Lanes[i].Current())
		budgets, whole := earlierBudgets(&s.Lanes[i])
		earlier, repeats = append(earlier, budgets...), repeats && whole
	}
	if !repeats {
		return "the lanes as they now are, without the changes on the way:", Command(s.Setup, lanes...)
	}
	const same = "the same lanes from the start:"
	if earlier == nil {
		return same, Command(s.Setup, lanes...)
	}

	// A schedule is planned anew at each extension, so the replay is extended too.
	const save = "replay.descent"
	slices.Sort(earlier)
	budgets := append(slices.Compact(earlier), s.Spec.Budget.Amount)
	spec := withLanes(s.Setup, lanes)
	spec.Budget.Amount = budgets[0]
	stages := []string{flags.Line(slices.Concat([]string{"run"}, flags.Args(spec), []string{"--save", save})...)}
	for _, amount := range budgets[1:] {
		spec.Budget.Amount = amount
		stages = append(stages, flags.Line(append([]string{"resume", save}, flags.BudgetArgs(spec.Budget)...)...))
	}
	return same, strings.Join(stages, " && ")
}

// earlierBudgets are those that a lane's schedule ran to the end of before the race
// was extended. They are the whole story unless the lane was changed part of the way.
func earlierBudgets(l *train.Lane) (budgets []float64, whole bool) {
	stepsInUnit := 1
	if l.Budget().Clock == problem.Epochs {
		stepsInUnit = l.StepsPerEpoch()
	}
	if l.Edits[0].PastStop && l.Spec.Stop > 0 && l.Spec.Schedule != optim.Constant {
		return nil, false
	}
	for i, edit := range l.Edits[1:] {
		before := l.Edits[i]
		switch {
		case edit.Step == 0 || edit.Step > l.Now.Step:
		case edit.Factor != before.Factor || edit.Batch != before.Batch:
			return nil, false
		case l.Spec.Schedule == optim.Constant:
		case edit.Step == l.Spec.Stop: // its schedule had ended there
		case edit.Step == int(before.Span)*stepsInUnit:
			budgets = append(budgets, before.Span)
		default:
			return nil, false
		}
	}
	return budgets, true
}
