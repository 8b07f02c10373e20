package dashboard

import (
	"fmt"
	"slices"

	"descent/engine"
	"descent/engine/problem"
	"descent/tui/lesson"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

// teaching is how far a lesson has come on the screen.
type teaching struct {
	*lesson.Lesson
	scene   int // that the race stands at, or betweenScenes
	written written
	caption string // as it was last written
}

const betweenScenes = -1

// written is what a caption depends on.
type written struct {
	scene   int
	race    *engine.Race
	version int
	theme   look.Theme
}

// Teach has the dashboard follow a lesson's scenes. The lesson may be nil.
func (d *Dashboard) Teach(l *lesson.Lesson) {
	if l == nil {
		return
	}
	d.teaching = &teaching{Lesson: l, scene: betweenScenes}
	d.openLesson(d.view(screen.Display{}))
}

// openLesson sets up a race that starts between scenes. One that starts at a scene is left to followLesson.
func (d *Dashboard) openLesson(v *view) {
	if !v.now.Paused && !v.now.Over() {
		d.approach(v)
	}
}

// followLesson sets up the scene that the race has come to. It reports whether the view is out of date.
func (d *Dashboard) followLesson(v *view) (changed bool) {
	t := v.teaching
	if t == nil {
		return false
	}
	here := t.ScenesAt(v.now)
	if here == nil {
		t.scene = betweenScenes
	}
	if _, altered := t.Altered(v.now); altered || here == nil || slices.Contains(here, t.scene) {
		return false
	}
	d.enterScene(v, here[0])
	return true
}

func (d *Dashboard) enterScene(v *view, index int) {
	scene := v.teaching.Scenes[index]
	v.teaching.scene = index
	d.setScene(v, scene)
	if scene.Since > 0 {
		d.gaze = gaze{clock: scene.Clock, window: report.Window{From: scene.Since, Width: scene.At.Amount - scene.Since, Held: true}}
	}
}

// approach sets up the next scene while the race runs towards it, so that its curves are seen to grow.
func (d *Dashboard) approach(v *view) {
	t := v.teaching
	if t == nil {
		return
	}
	scene := lesson.Scene{Selected: lesson.Unselected, Show: lesson.Chart, Clock: v.now.Clock}
	if next := t.Next(v.now); next < len(t.Scenes) {
		scene = t.Scenes[next]
	}
	if scene.Show == lesson.Inspector || scene.Show == lesson.Pulls {
		scene.Show, scene.Zoom = lesson.Chart, false
	}
	d.setScene(v, scene)
}

var placeOfPane = map[lesson.Pane]place{
	lesson.Surface: sidePlace, lesson.Fit: sidePlace, lesson.Pulls: sidePlace, lesson.Lanes: lanesPlace, lesson.Epochs: epochsPlace,
}

// chosenMetrics are where the metrics of a scene stand among those of a view, but for the one that is last.
var chosenMetrics = map[lesson.Metric]int{"": unchosen, lesson.TrainLoss: 0, lesson.TestLoss: 1, lesson.TestError: 2}

func (d *Dashboard) setScene(v *view, scene lesson.Scene) {
	d.inspector.setOpen(scene.Show == lesson.Inspector || scene.Show == lesson.Pulls)
	d.chart.split, d.fit.wanted = scene.Show == lesson.Split, scene.Show == lesson.Fit
	d.focus, d.zoomed = placeOfPane[scene.Show], scene.Zoom
	d.gaze, d.only, d.linear, d.withTest = gaze{}, scene.Lanes, scene.Linear, false
	d.metric = chosenMetrics[scene.Metric]
	if scene.Metric == lesson.AboveOptimum {
		d.metric = len(v.metrics()) - 1
	}
	if scene.Selected != lesson.Unselected {
		d.selected = scene.Selected
	} else if scene.Lanes != nil && !slices.Contains(scene.Lanes, d.selected) {
		d.selected = scene.Lanes[0]
	}
	d.race.Send(engine.SetClock(scene.Clock))
}

// nextHere reports whether the scene after the one that is shown is at the same place.
func (t *teaching) nextHere(now engine.Snapshot) bool {
	_, altered := t.Altered(now)
	return !altered && t.scene != betweenScenes && slices.Contains(t.ScenesAt(now), t.scene+1)
}

// leadsOn reports whether space would go to another scene.
func (t *teaching) leadsOn(now engine.Snapshot) bool {
	return t.nextHere(now) || now.Paused && t.Next(now) < len(t.Scenes)
}

// goOn is the space key, which in a lesson also leads from scene to scene.
func (d *Dashboard) goOn(v *view, _ string) {
	t := v.teaching
	switch {
	case t == nil || t.scene == betweenScenes:
	case t.nextHere(v.now):
		d.enterScene(v, t.scene+1)
		return
	default:
		d.approach(v)
	}
	d.race.Send(engine.TogglePause())
}

func (d *Dashboard) replayLesson(v *view) {
	t := v.teaching
	d.begin(v, "the lesson starts again", func(end engine.Snapshot) (*problem.Problem, engine.Snapshot) {
		return v.problem, t.Rewound(v.problem, end)
	})
	d.openLesson(d.view(v.Display))
}

// says is the lesson's text under the title. A caption is shown only while the race
// stands at its scene with the lesson's own lanes, as it may be false at any other time.
func (t *teaching) says(v *view, race *engine.Race) string {
	aside := func(format string, args ...any) string {
		return v.Theme.Paint(look.Dim, v.Theme.Spell(fmt.Sprintf(format, args...)))
	}
	lane, altered := t.Altered(v.now)
	next := t.Next(v.now)
	switch {
	case altered && !v.now.Lanes[lane].On:
		return aside("The captions need lane %c, which is off. Switch it on again, or press r to start the lesson again.", look.LaneMark(lane))
	case altered:
		return aside("You have changed lane %c, so the captions may no longer be true. Press r to start the lesson again.", look.LaneMark(lane))
	case t.scene != betweenScenes:
		if now := (written{scene: t.scene, race: race, version: v.now.Version, theme: v.Theme}); now != t.written {
			t.written, t.caption = now, t.Caption(t.scene, v.problem, v.now, v.Theme)
		}
		return aside("%d/%d ", t.scene+1, len(t.Scenes)) + t.caption
	case next < len(t.Scenes):
		return aside("Scene %d of %d is at %s.", next+1, len(t.Scenes), t.Scenes[next].Place())
	case v.now.Paused && v.now.Settled || v.now.Over():
		return aside("The race is past the last scene. Press r to start the lesson again.")
	}
	return ""
}
