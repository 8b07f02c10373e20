package lesson

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"descent/engine"
	"descent/engine/problem"
	"descent/tui/look"
)

const valley = `title = "Too fast for the valley"
race = ["x^2 + 10*y^2", "--init=3,1", "--steps=60", "-l", "gd,lr=0.09", "-l", "gd,lr=0.101,name=wild"]

[[scene]]
step = 20
select = 2
show = "inspector"
caption = "{{lane 2}} has a loss of {{loss 2}}."
`

func changed(from, to string) string { return strings.Replace(valley, from, to, 1) }

func captioned(caption string) string {
	return changed(`"{{lane 2}} has a loss of {{loss 2}}."`, "'"+caption+"'")
}

// firstFault is what is said of a file before its race begins.
func firstFault(t *testing.T, text string) error {
	l, err := Parse("my.toml", text)
	if err != nil {
		return err
	}
	p, err := problem.Load(t.Context(), l.Spec, nil, nil)
	if err != nil {
		return l.InRace(err)
	}
	return l.Check(p, must(engine.Lineup(p)))
}

func TestAFaultIsToldWithItsPlace(t *testing.T) {
	const further = "\n[[scene]]\ncaption = 'x'\n"
	for _, c := range []struct{ text, want string }{
		{"", "my.toml: race: it is missing"},
		{"race = []", "it has 0 scenes"},
		{valley + strings.Repeat(further+"step = 20", MaxScenes), "it has 101 scenes"},
		{valley + strings.Repeat("#", MaxBytes), "at most 64 kB"},
		{changed("title", "titel"), `my.toml:1: the key "titel" is unknown: want title, race, scene`},
		{changed("select", "selcet"), `my.toml:6: the key "selcet" is unknown: want step, epoch,`},
		{changed("[[scene]]", "[[scenes]]"), `my.toml:4: the key "scenes" is unknown`},
		{changed(`"inspector"`, `"inspector`), "my.toml:7: "},
		{changed("step = 20", `step = "20"`), "my.toml:5: step: want a whole number"},
		{changed("step = 20", "step = 2.5"), "my.toml:5: step: want a whole number"},
		{`race = "ravine -l gd"`, "my.toml:1: race: want a list of arguments"},
		{changed("step = 20", "step = -1"), "my.toml:5: scene 1: step: want a number from 0"},
		{changed("step = 20", "epoch = nan"), "my.toml:5: scene 1: epoch: want a number from 0"},
		{changed("step = 20", ""), "my.toml:4: scene 1: want either a step or an epoch"},
		{changed("step = 20", "step = 20\nepoch = 2"), "want either a step or an epoch"},
		{changed("step = 20", "step = 61"), "my.toml:5: scene 1: step: the race ends before step 61"},
		{valley + further + "step = 19", "my.toml:12: scene 2: step: lane 1 comes to step 19 before the scene above"},
		{"race = ['sigmoid']" + further + "step = 9" + further + "epoch = 2", "scene 2: epoch: lane 1 comes to epoch 2 before"},
		{changed("select = 2", "select = 3"), "my.toml:6: scene 1: select: there is no lane 3"},
		{changed("select = 2", "select = 0"), "there is no lane 0"},
		{changed("select = 2", "lanes = [1, 7]"), "my.toml:6: scene 1: lanes: there is no lane 7"},
		{changed("select = 2", "since = 20"), "since: want a place before step 20"},
		{changed("select = 2", "clock = 'wall'"), `clock: "wall" is unknown`},
		{changed("select = 2", "metric = 'test loss'"), "metric: this problem has no test rows"},
		{changed("inspector", "graph"), `my.toml:7: scene 1: show: "graph" is unknown: want chart,`},
		{changed("inspector", "fit"), "show: a fit can be drawn only"},
		{changed("--init=3,1", "--innit=3,1"), "my.toml:2: race: unknown flag --innit"},
		{changed("--init=3,1", "--help"), "my.toml:2: race: unknown flag --help"},
		{changed("gd,lr=0.09", "gdd"), `my.toml:2: race: unknown optimizer "gdd"`},
		{changed("--init=3,1", "--save=x"), "my.toml:2: race: a lesson may not choose what is written"},
		{changed("--init=3,1", "--plot=x.png"), "a lesson may not choose what is written"},
		{captioned(" "), "my.toml:8: scene 1: caption: it is missing"},
		{captioned("{{loss 1"), "my.toml:8: scene 1: caption: unclosed action"},
		{captioned("{{los 1}}"), `caption: "los" is unknown: want bar, batch,`},
		{captioned("{{js 1}}"), `caption: "js" is unknown`},
		{captioned("{{loss}}"), "wrong number of args for loss"},
		{captioned("{{if false}}{{loss 3}}{{end}}"), "caption: there is no lane 3"},
		{captioned("{{3 | loss}}"), "there is no lane 3"},
		{captioned("{{error 1}}"), "this problem has no test rows"},
		{captioned(`{{leader "wall"}}`), `"wall" is unknown`},
		{captioned("{{range 999999999999}}{{end}}"), "a caption has only text"},
		{captioned("{{$a := 1}}{{$a}}"), "a caption has only text"},
		{captioned("{{.Lanes}}"), "a caption has only text"},
		{captioned(`{{define "a"}}x{{end}}`), "may not define templates"},
		{captioned(`{{printf "%99999d" 1}}`), "over 1000 characters"},
		{captioned(strings.Repeat("x", MaxCaption+1)), "over 1000 characters"},
	} {
		if err := firstFault(t, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestCaptionsGiveTheRacesFigures(t *testing.T) {
	// After 20 steps at the rate r, the loss is 9(1 − 2r)^40 + 10(1 − 20r)^40.
	for caption, want := range map[string]string{
		"{{lane 2}} is at {{loss 2}}, past {{limit 2}}":                 "wild is at 22.1, past 0.1",
		`{{printf "%.4f" (loss 1)}} after {{steps 1}}`:                  "0.0045 after 20",
		"{{if lt (loss 1) (loss 2)}}lower{{else}}higher{{end}}":         "lower",
		"{{if gt (loss 2) 20.0}}{{curvature 1}}/{{condition 1}}{{end}}": "20/10",
		`a  {{"\x1b[2J\u202e\n"}} b`:                                    `a \x1b[2J\u202e b`,
	} {
		if got := play(t, must(Parse("my.toml", captioned(caption))))[0].caption; got != want {
			t.Errorf("%s gives %q, want %q", caption, got, want)
		}
	}
}

func TestALanesNameHasItsColour(t *testing.T) {
	l, theme := must(Parse("my.toml", valley)), look.Theme{Profile: colorprofile.ANSI256}
	scene := play(t, l)[0]
	if got := l.Caption(0, scene.problem, scene.race, theme); got != theme.Paint(look.LaneInk(1), "wild")+" has a loss of 22.1." {
		t.Errorf("got %q", got)
	}
}

func TestPathsAreRelativeToTheFile(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"x":       "a\n1\n2\n3\n4\n",
		"y.csv":   "b\n2.5\n4.5\n6.5\n8.5\n",
		"my.rule": "theta = theta - lr*g\n",
		"my.toml": "\ufeffrace = ['x', '--labels=y.csv,y.csv', '--test=x', '-l', 'my.rule,lr=0.1', '-l', 'SGD']\r\n" +
			"[[scene]]\r\nepoch = 1\r\ncaption = '{{batch 2}}'\r\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	scene := play(t, must(Open(filepath.Join(folder, "my.toml"))))[0]
	if scene.problem.TrainRows != 4 || scene.problem.TestRows != 4 || scene.lane(1).Spec.RuleSource() == "" {
		t.Errorf("the race is %+v", scene.problem.Spec)
	}
}
