// Package lesson reads lessons: a race, and the scenes at which it pauses to say
// what can be seen. The built-in ones are files like any other.
package lesson

import (
	"cmp"
	"fmt"
	"slices"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/report"
)

// A Lesson is a race and its scenes.
type Lesson struct {
	Title        string
	Spec         problem.Spec // which holds the lesson's text, so that a save does
	Fine, Paused bool
	Scenes       []Scene

	places places
	lanes  []int // that start switched on, and that the scenes are about
}

// A Scene is a place at which the race pauses, and how the screen then looks.
type Scene struct {
	At       problem.Budget
	Selected int   // a lane, or Unselected
	Lanes    []int // the only ones drawn, unless nil
	Show     Pane
	Zoom     bool
	Metric   Metric // or "" for the dashboard's own choice
	Clock    problem.Clock
	Linear   bool
	Since    float64 // where on the clock the chart and the paths begin

	caption *caption
}

// Unselected is the selection of a scene that leaves it alone.
const Unselected = -1

// A Pane is what a scene shows.
type Pane string

// The panes.
const (
	Chart     Pane = "chart"
	Split     Pane = "split"
	Surface   Pane = "surface"
	Fit       Pane = "fit"
	Lanes     Pane = "lanes"
	Epochs    Pane = "epochs"
	Inspector Pane = "inspector"
	Pulls     Pane = "pulls"
)

var panes = []Pane{Chart, Split, Surface, Fit, Lanes, Epochs, Inspector, Pulls}

// A Metric is what a scene's chart draws.
type Metric string

// The metrics.
const (
	TrainLoss    Metric = "train loss"
	TestLoss     Metric = "test loss"
	TestError    Metric = "test error"
	AboveOptimum Metric = report.AboveOptimumName
)

var metrics = []Metric{TrainLoss, TestLoss, TestError, AboveOptimum}

// Place is where the scene is, as in "step 20".
func (s Scene) Place() string {
	return unitOf(s.At.Clock) + " " + report.OnClock(s.At.Clock, s.At.Amount)
}

func unitOf(clock problem.Clock) string {
	if clock == problem.Steps {
		return "step"
	}
	return "epoch"
}

// Stage returns a race of the lesson, new or saved, that pauses at its scenes.
func (l *Lesson) Stage(race engine.Snapshot) engine.Snapshot {
	race.Stops = nil
	for _, scene := range l.Scenes {
		race.Stops = append(race.Stops, scene.At)
	}
	if !race.Stepped() {
		race.Clock = l.Scenes[0].Clock
		race.Paused = l.Paused || l.Scenes[0].At.Amount == 0
	}
	return race
}

// Rewound returns the lesson's race at its start, without any changes that were made in it.
func (l *Lesson) Rewound(p *problem.Problem, race engine.Snapshot) engine.Snapshot {
	race.Lanes = slices.Clone(race.Lanes[:listedLanes(p)])
	for i := range race.Lanes {
		lane := &race.Lanes[i]
		lane.On = slices.Contains(l.lanes, i)
		lane.Edits = []train.Edit{{Factor: 1, Batch: lane.Spec.Batch}}
	}
	return l.Stage(race.Restarted(p))
}

func listedLanes(p *problem.Problem) int { return cmp.Or(len(p.Spec.Lanes), len(p.DefaultLanes())) }

// ScenesAt returns the scenes at which a race stands. Several may share a place.
func (l *Lesson) ScenesAt(race engine.Snapshot) (scenes []int) {
	if !race.Paused && !race.Over() {
		return nil
	}
	for i, scene := range l.Scenes {
		if race.StandsAt(scene.At, l.lanes) {
			scenes = append(scenes, i)
		}
	}
	return scenes
}

// Next is the first scene that the race has still to come to, or the number of scenes.
func (l *Lesson) Next(race engine.Snapshot) int { return race.StopsReached(l.lanes) }

// Altered returns a lane that is not as the lesson has it, if there is one. No
// caption can then be trusted.
func (l *Lesson) Altered(race engine.Snapshot) (lane int, found bool) {
	for _, i := range l.lanes {
		lane := &race.Lanes[i]
		edited := func(e train.Edit) bool { return e.Factor != 1 || e.Batch != lane.Spec.Batch }
		if !lane.On || slices.ContainsFunc(lane.Edits, edited) {
			return i, true
		}
	}
	return 0, false
}

// Caption is what a scene says of a race that stands at it, with lane names in their colours.
func (l *Lesson) Caption(scene int, p *problem.Problem, race engine.Snapshot, theme look.Theme) string {
	text, err := l.Scenes[scene].caption.write(figures{problem: p, race: race, lanes: l.lanes}, theme)
	if err != nil {
		return l.places.errorf(scene, "caption", "%v", err).Error()
	}
	return text
}

// Check finds the faults that show only once the lesson's problem is loaded. The
// race is its lineup, or a saved one.
func (l *Lesson) Check(p *problem.Problem, race engine.Snapshot) error {
	if len(race.Lanes) < max(len(l.lanes), listedLanes(p)) {
		return l.places.errorf(noScene, "race", "the saved race lacks some of its lanes")
	}
	for i := range l.Scenes {
		for _, check := range []func(int, *problem.Problem, engine.Snapshot) error{l.checkPlace, l.checkView, l.checkCaption} {
			if err := check(i, p, race); err != nil {
				return err
			}
		}
	}
	return nil
}

// InRace gives the place in the file to a fault that was found in loading the lesson's race.
func (l *Lesson) InRace(err error) error {
	return fmt.Errorf("%s: %w", l.places.of(noScene, "race"), err)
}

func (l *Lesson) checkPlace(i int, p *problem.Problem, race engine.Snapshot) error {
	scene, withinBudget := l.Scenes[i], p.Spec.Budget.Clock == problem.Time
	key := unitOf(scene.At.Clock)
	for _, lane := range l.lanes {
		spec := race.Lanes[lane].Spec
		here := epochsAt(scene.At, &p.Setup, spec)
		if i > 0 && here < epochsAt(l.Scenes[i-1].At, &p.Setup, spec) {
			return l.places.errorf(i, key, "lane %d comes to %s before the scene above, at %s: put the scenes in order",
				lane+1, scene.Place(), l.Scenes[i-1].Place())
		}
		withinBudget = withinBudget || here <= epochsAt(p.Spec.Budget, &p.Setup, spec)
	}
	if !withinBudget {
		budget := p.Spec.Budget
		return l.places.errorf(i, key, "the race ends before %s: it has --%s %s", scene.Place(), budget.Clock, look.Count(int(budget.Amount)))
	}
	return nil
}

// epochsAt puts steps and epochs on one scale, for a lane.
func epochsAt(at problem.Budget, p *problem.Setup, lane problem.LaneSpec) float64 {
	if at.Clock != problem.Steps {
		return at.Amount
	}
	batch := min(lane.Batch, p.EpochRows())
	return at.Amount / float64((p.EpochRows()+batch-1)/batch)
}

func (l *Lesson) checkView(i int, p *problem.Problem, _ engine.Snapshot) error {
	switch scene := l.Scenes[i]; {
	case scene.Show == Surface && !report.HasSurface(&p.Setup):
		return l.places.errorf(i, "show", "a surface needs two parameters, and this problem has %s", look.Count(p.Parameters))
	case scene.Show == Fit && !report.HasFit(&p.Setup):
		return l.places.errorf(i, "show", "a fit can be drawn only for data with one or two features")
	case (scene.Metric == TestLoss || scene.Metric == TestError) && p.TestRows == 0:
		return l.places.errorf(i, "metric", "this problem has no test rows")
	case scene.Metric == AboveOptimum && !analyze.HasOptimum(&p.Setup):
		return l.places.errorf(i, "metric", "this problem's optimum can't be searched for")
	}
	return nil
}

func (l *Lesson) checkCaption(i int, p *problem.Problem, race engine.Snapshot) error {
	_, err := l.Scenes[i].caption.write(figures{problem: p, race: race, lanes: l.lanes, rehearsal: true}, look.Theme{})
	if err != nil {
		return l.places.errorf(i, "caption", "%v", err)
	}
	return nil
}
