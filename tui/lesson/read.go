package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/tui/flags"
	"descent/tui/look"
)

// The limits on a lesson file.
const (
	MaxBytes  = 64 << 10
	MaxScenes = 100
)

// A file is a lesson as it is written. The want tag says what a key takes.
type file struct {
	Title string      `toml:"title" want:"text in quotes"`
	Race  []string    `toml:"race" want:"a list of arguments, each in quotes, such as [\"ravine\", \"-l\", \"gd\"]"`
	Scene []sceneFile `toml:"scene" want:"tables, each headed [[scene]]"`
}

type sceneFile struct {
	Step    *int          `toml:"step" want:"a whole number"`
	Epoch   *float64      `toml:"epoch" want:"a number"`
	Caption string        `toml:"caption" want:"text in quotes"`
	Select  *int          `toml:"select" want:"a lane's number"`
	Show    Pane          `toml:"show" want:"a pane's name in quotes"`
	Zoom    bool          `toml:"zoom" want:"true or false"`
	Lanes   []int         `toml:"lanes" want:"a list of lanes' numbers, such as [1, 2]"`
	Metric  Metric        `toml:"metric" want:"a metric's name in quotes"`
	Clock   problem.Clock `toml:"clock" want:"a clock's name in quotes"`
	Linear  bool          `toml:"linear" want:"true or false"`
	Since   float64       `toml:"since" want:"a number"`
}

// Open returns the built-in lesson of that name, or else the one in that file.
func Open(name string) (*Lesson, error) {
	if text, found := builtinText(name); found {
		return Parse(name, text)
	}
	info, err := os.Stat(name)
	if text, found := Text(name); err != nil && found {
		return Parse(name, text)
	}
	switch {
	case err != nil && !strings.ContainsAny(name, `./\`):
		return nil, problem.SpecErrorf("no lesson named %q: want %s, or a file such as mine.toml", name, strings.Join(Names, ", "))
	case err != nil:
		return nil, problem.SpecErrorf("can't read the lesson: %v", err)
	case !info.Mode().IsRegular():
		return nil, problem.SpecErrorf("%s is not an ordinary file, so it can't hold a lesson", name)
	}
	text, err := problem.ReadText(name, MaxBytes+1)
	if err != nil {
		return nil, problem.SpecErrorf("can't read the lesson: %v", err)
	}
	l, err := Parse(name, text)
	if err != nil {
		return nil, err
	}
	l.Spec = l.Spec.InFolder(filepath.Dir(name))
	return l, nil
}

// Parse reads a lesson's text. Its name is for messages. Other faults show in [Lesson.Check].
func Parse(name, text string) (*Lesson, error) {
	if len(text) > MaxBytes {
		return nil, problem.SpecErrorf("%s: a lesson has at most %d kB", name, MaxBytes>>10)
	}
	var f file
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return nil, explain(name, err)
	}
	l := &Lesson{Title: dataset.Printable(cmp.Or(f.Title, filepath.Base(name))), places: placesIn(name, text)}
	if err := l.readRace(f.Race); err != nil {
		return nil, l.places.errorf(noScene, "race", "%v", err)
	}
	l.Spec.Lesson, l.Spec.LessonText = dataset.Printable(filepath.Base(name)), text
	if len(f.Scene) == 0 || len(f.Scene) > MaxScenes {
		return nil, problem.SpecErrorf("%s: it has %d scenes: want 1 to %d, each headed [[scene]]", name, len(f.Scene), MaxScenes)
	}
	for _, scene := range f.Scene {
		if key, err := l.addScene(scene); err != nil {
			return nil, l.places.errorf(len(l.Scenes), key, "%v", err)
		}
	}
	return l, nil
}

func (l *Lesson) readRace(args []string) error {
	if args == nil {
		return errors.New(`it is missing; write one such as race = ["ravine", "-l", "gd"]`)
	}
	w, err := flags.ParseWatch(args)
	if err != nil {
		return err
	}
	if w.Session != (flags.Session{Showing: flags.Showing{Fine: w.Fine, Paused: w.Paused}}) {
		return errors.New("a lesson may not choose what is written, or where: " +
			"give --save, --plot, --json and the like on the command line, after the lesson's name")
	}
	l.Spec, l.Fine, l.Paused = w.Spec(w.Problem), w.Fine, w.Paused
	for lane := range cmp.Or(len(l.Spec.Lanes), engine.LanesOnAtFirst) {
		l.lanes = append(l.lanes, lane)
	}
	return nil
}

// addScene returns the key that is at fault along with an error.
func (l *Lesson) addScene(f sceneFile) (key string, err error) {
	s := Scene{Selected: Unselected, Show: cmp.Or(lower(f.Show), Chart), Zoom: f.Zoom, Metric: lower(f.Metric), Linear: f.Linear, Since: f.Since}
	switch {
	case (f.Step == nil) == (f.Epoch == nil):
		return "", errors.New("want either a step or an epoch, at which the race pauses")
	case f.Step != nil:
		s.At = problem.ForSteps(float64(*f.Step))
	default:
		s.At = problem.ForEpochs(*f.Epoch)
	}
	s.Clock = cmp.Or(lower(f.Clock), s.At.Clock)
	if f.Select != nil {
		s.Selected = *f.Select - 1
	}
	for _, number := range f.Lanes {
		s.Lanes = append(s.Lanes, number-1)
	}
	switch {
	case s.At.Check() != nil:
		return unitOf(s.At.Clock), fmt.Errorf("want a number from 0 to %d", problem.MaxBudget)
	case f.Select != nil && !slices.Contains(l.lanes, s.Selected):
		return "select", noSuchLane(s.Selected, l.lanes)
	case !slices.Contains(panes, s.Show):
		return "show", notAmong(s.Show, panes)
	case s.Metric != "" && !slices.Contains(metrics, s.Metric):
		return "metric", notAmong(s.Metric, metrics)
	case !slices.Contains(problem.Clocks, s.Clock):
		return "clock", notAmong(s.Clock, problem.Clocks)
	case s.Since != 0 && !(s.Since > 0 && s.Since < s.At.Amount && s.Clock == s.At.Clock):
		return "since", fmt.Errorf("want a place before %s, with the chart on that clock", s.Place())
	}
	s.caption, err = parseCaption(f.Caption)
	if err != nil {
		return "caption", err
	}
	if err := l.checkLanes(s.caption.lanes); err != nil {
		return "caption", err
	}
	if err := l.checkLanes(s.Lanes); err != nil {
		return "lanes", err
	}
	l.Scenes = append(l.Scenes, s)
	return "", nil
}

func (l *Lesson) checkLanes(lanes []int) error {
	for _, lane := range lanes {
		if !slices.Contains(l.lanes, lane) {
			return noSuchLane(lane, l.lanes)
		}
	}
	return nil
}

func noSuchLane(lane int, lanes []int) error {
	return fmt.Errorf("there is no lane %d: the race starts with %s, numbered from 1", lane+1, look.Counted(len(lanes), "lane"))
}

func lower[T ~string](word T) T { return T(strings.ToLower(string(word))) }

func notAmong[T ~string](given T, allowed []T) error {
	words := make([]string, len(allowed))
	for i, word := range allowed {
		words[i] = string(word)
	}
	return fmt.Errorf("%q is unknown: want %s", given, strings.Join(words, ", "))
}

// explain puts the decoder's error in the terms of a lesson.
func explain(name string, err error) error {
	decoding, _ := errors.AsType[*toml.DecodeError](err)
	strict, unknown := errors.AsType[*toml.StrictMissingError](err)
	if unknown {
		decoding = &strict.Errors[0]
	}
	if decoding == nil {
		return problem.SpecErrorf("%s: %v", name, err)
	}
	line, _ := decoding.Position()
	message := strings.TrimPrefix(decoding.Error(), "toml: ")
	if path := decoding.Key(); len(path) > 0 {
		table, key := reflect.TypeFor[file](), path[len(path)-1]
		if len(path) > 1 && path[0] == "scene" {
			table = reflect.TypeFor[sceneFile]()
		}
		var keys []string
		for field := range table.Fields() {
			keys = append(keys, field.Tag.Get("toml"))
			if field.Tag.Get("toml") == key && strings.HasPrefix(message, "cannot ") {
				message = key + ": want " + field.Tag.Get("want")
			}
		}
		if unknown {
			message = "the key " + notAmong(key, keys).Error()
		}
	}
	return problem.SpecErrorf("%s:%d: %s", name, line, message)
}

// noScene stands for the top of a file, above its scenes.
const noScene = -1

// places knows the line of each key of a file.
type places struct {
	name  string
	lines map[place]int
}

// A place with no key is a scene's heading.
type place struct {
	scene int
	key   string
}

func placesIn(name, text string) places {
	found, scene := places{name: name, lines: map[place]int{}}, noScene
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		keys := parser.Expression().Key()
		keys.Next()
		key := string(keys.Node().Data)
		if parser.Expression().Kind == unstable.ArrayTable {
			scene, key = scene+1, ""
		}
		found.lines[place{scene, key}] = parser.Shape(keys.Node().Raw).Start.Line
	}
	return found
}

// of is a place as a message gives it: "mine.toml:12: scene 2: caption".
func (p places) of(scene int, key string) string {
	parts := []string{p.name}
	if line := cmp.Or(p.lines[place{scene, key}], p.lines[place{scene: scene}]); line > 0 {
		parts[0] += fmt.Sprint(":", line)
	}
	if scene != noScene {
		parts = append(parts, fmt.Sprint("scene ", scene+1))
	}
	if key != "" {
		parts = append(parts, key)
	}
	return dataset.Printable(strings.Join(parts, ": "))
}

func (p places) errorf(scene int, key, format string, args ...any) error {
	return problem.SpecErrorf("%s: %s", p.of(scene, key), fmt.Sprintf(format, args...))
}
