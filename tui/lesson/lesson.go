// Package lesson holds the prepared races. A caption's figures come from its race.
package lesson

import (
	"fmt"
	"strings"
	"sync"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
)

// A Lesson is a race and a caption that says what to watch in it.
type Lesson struct {
	Name, About string
	Spec        problem.Spec
	Paused      bool
	Selected    int  // lane
	Distance    bool // to the optimum is the metric
	Caption     Caption
}

// A Caption is two or three lines about a race as it stands.
type Caption func(*problem.Problem, engine.Snapshot) string

func budget(clock problem.Clock, amount float64) problem.Budget {
	return problem.Budget{Clock: clock, Amount: amount}
}

// All returns the lessons in teaching order.
func All() []Lesson {
	all := []Lesson{
		{
			Name: "steps", About: "an epoch is 1, N or N/B updates, and what that means on a plateau", Paused: true, Caption: steps,
			Spec: problem.Spec{Problem: "sigmoid", Budget: budget(problem.Epochs, 30), Lanes: []string{"gd", "sgd", "gd,batch=8"}},
		},
		{
			Name: "noise", About: "a larger batch is a better guess at the gradient, as 1/√B", Caption: noise(), Selected: 5, Distance: true,
			Spec: problem.Spec{Problem: "sigmoid-1024", Init: "0.8,-0.3", Budget: budget(problem.Steps, 150), Lanes: []string{
				"gd,batch=1,name=B=1", "gd,batch=2,name=B=2", "gd,batch=16,name=B=16",
				"gd,batch=32,name=B=32", "gd,batch=64,name=B=64", "gd",
			}},
		},
		{
			Name: "momentum", About: "momentum leaves the plateau, and Nesterov turns sooner", Caption: momentum,
			Spec: problem.Spec{Problem: "two-points", Budget: budget(problem.Steps, momentumSteps), Lanes: []string{
				"sgd,name=plain", "momentum,batch=1,name=momentum", "nesterov,batch=1,name=nesterov",
			}},
		},
		{
			Name: "budgets", About: "who wins on MNIST depends on what is counted", Caption: budgets,
			Spec: problem.Spec{Problem: "mnist-pca", Budget: budget(problem.Epochs, 200), Lanes: []string{
				"gd,lr=1e-4", "sgd,lr=1e-4,stop=500,name=500 steps", "gd,lr=1e-4,batch=500,stop=4100", "sgd,lr=1e-4,stop=2050000",
			}},
		},
	}
	for i := range all {
		all[i].Spec.Seed, all[i].Spec.Lesson = problem.DefaultSeed, all[i].Name
	}
	return all
}

// Named returns the lesson of that name.
func Named(name string) (Lesson, error) {
	var names []string
	for _, l := range All() {
		if names = append(names, l.Name); l.Name == name {
			return l, nil
		}
	}
	return Lesson{}, problem.SpecError(fmt.Sprintf("no lesson named %q: want %s", name, strings.Join(names, ", ")))
}

// list writes a figure of each of some lanes, as "a, b and c".
func list(lanes []train.Lane, figure func(*train.Lane) string) string {
	var parts []string
	for i := range lanes {
		parts = append(parts, figure(&lanes[i]))
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

func steps(_ *problem.Problem, s engine.Snapshot) string {
	lanes, sofar := s.Lanes[:3], "Watch the steps column."
	if lanes[0].Now.Step > 0 {
		sofar = fmt.Sprintf("After %s steps the losses are %s.",
			list(lanes, func(l *train.Lane) string { return look.Count(l.Now.Step) }),
			list(lanes, func(l *train.Lane) string { return look.Short(l.Curve.Last().TrainLoss, 3) }))
	}
	return fmt.Sprintf("One epoch is %s updates. On a plateau each is tiny, so the lane with the most leaves first. "+
		"%s Press e for an epoch, n for a step, space to run.",
		list(lanes, func(l *train.Lane) string { return look.Count(l.StepsPerEpoch()) }), sofar)
}

func noise() Caption {
	var once sync.Once
	var text string
	return func(p *problem.Problem, s engine.Snapshot) string {
		once.Do(func() {
			lanes := s.Lanes[:6]
			text = fmt.Sprintf("A batch guesses the gradient, as coin tosses guess the odds. Batches of %s miss by %s: the error falls as 1/√B. "+
				"Watch the paths tighten; v parts the curves, i shows one step.",
				list(lanes, func(l *train.Lane) string { return look.Count(min(l.Spec.Batch, l.EpochRows())) }),
				list(lanes, func(l *train.Lane) string { return fmt.Sprintf("%.0f%%", 100*analyze.GradientNoise(p, l.Spec.Batch)) }))
		})
		return text
	}
}

const (
	plateauSteps  = 60
	momentumSteps = 200
)

// overshoot is how far a path has been beyond where it now is, in w: the
// length of its U-turn.
func overshoot(path history.Series) (furthest float64) {
	for _, point := range path {
		furthest = max(furthest, point.At[0]-path.Last().At[0])
	}
	return furthest
}

func momentum(_ *problem.Problem, s engine.Snapshot) string {
	lanes := s.Lanes[:3]
	if min(lanes[0].Now.Step, lanes[1].Now.Step, lanes[2].Now.Step) < plateauSteps {
		return "All three start on a plateau and step on one point at a time. Watch momentum and Nesterov gather speed, " +
			"overshoot the minimum ◆ and turn back. Press space in a turn, then j and i, to see the look-ahead."
	}
	return fmt.Sprintf("After %d stochastic steps the losses were %s: plain descent was still on the plateau. "+
		"Momentum's U-turn is %.2f wide in w; Nesterov looks ahead, and turns in %.2f. Press r to watch again.",
		plateauSteps, list(lanes, func(l *train.Lane) string { return look.Loss(l.Curve.Until(plateauSteps).Last().TrainLoss) }),
		overshoot(lanes[1].Curve), overshoot(lanes[2].Curve))
}

const equalEpochs = 10

func budgets(_ *problem.Problem, s engine.Snapshot) string {
	wrong := func(l *train.Lane) string { return look.Percent(l.Curve.Last().TestError) }
	level := []train.Lane{s.Lanes[0], s.Lanes[2], s.Lanes[3]}
	epoch := min(equalEpochs, len(level[0].Epochs)-1, len(level[1].Epochs)-1, len(level[2].Epochs)-1)
	if epoch < equalEpochs {
		return "Lanes 1 to 3 get very different budgets: 200 full epochs, 500 stochastic steps and 50 mini-batch epochs. " +
			"Lane 4 is stochastic descent given 50 epochs too. Watch the test error."
	}
	return fmt.Sprintf("500 stochastic steps look hopeless: %s wrong, against %s for full and %s for mini-batch. "+
		"After %d epochs each, lanes 1, 3 and 4 agree at %s, but took %s: press x twice.",
		wrong(&s.Lanes[1]), wrong(&s.Lanes[0]), wrong(&s.Lanes[2]), epoch,
		list(level, func(l *train.Lane) string { return look.Percent(l.Epochs[epoch].TestError) }),
		list(level, func(l *train.Lane) string { return look.Seconds(l.Epochs[epoch].Seconds) }))
}
