//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const ownLesson = `title = "Too fast"
race = ["x^2 + 10*y^2", "--init=3,1", "--steps=60", "-l", "gd,lr=0.09,name=calm", "-l", "gd,lr=0.101,name=wild"]

[[scene]]
step = 2
select = 2
show = "inspector"
caption = "{{lane 2}} has taken {{steps 2}} steps."

[[scene]]
step = 2
show = "surface"
zoom = true
caption = "The same place, from above."

[[scene]]
step = 5
caption = "{{lane 1}} is at {{loss 1}}."
`

func TestALessonGoesFromSceneToScene(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("mine.toml", ownLesson)
	term := u.open(100, 30, "lesson", "mine.toml")
	term.await(`Too fast`, `1/3 wild has taken 2 steps\.`, `2▸wild · step 2,`, `paused`, `space next scene`)
	term.press(" ")
	term.await(`2/3 The same place`, `z all panes`, `step 2/60`)
	term.press(" ")
	const last = `3/3 calm is at 2\.31\.` // 9·0.82^10 + 10·0.8^10
	term.await(last, `step 5/60`)

	for _, c := range []struct{ away, says, back string }{
		{"b", `Scene 3 of 3 is at step 5\.`, "n"},
		{"n", `past the last scene`, "b"},
		{"1", `need lane 1, which is off`, "1"},
		{"]", `You have changed lane 2`, "["},
	} {
		term.press(c.away)
		term.await(c.says)
		if strings.Contains(term.text(), "calm is at") {
			t.Errorf("the caption outlives %s:\n%s", c.away, term.text())
		}
		term.press(c.back)
		term.await(last)
	}

	term.press("]c1r")
	term.await(`1/3 wild has taken 2 steps\.`, `lr = 0\.101`)
	term.press("q")
	term.restored(0)

	u.must(os.Remove(filepath.Join(u.home, "mine.toml")))
	term = u.open(100, 30, "resume")
	term.await(`1/3 wild has taken 2 steps\.`)
	term.press("  ")
	term.await(last)
	term.press("q")
	term.restored(0)
}

func TestALessonWithNoScreenPrintsEveryCaption(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("mine.toml", ownLesson)
	out, _, status := u.run("lesson", "mine.toml")
	for _, want := range []string{"train loss", "wild has taken 2 steps.", "from above.", "scene 3, step 5\ncalm is at 2.31."} {
		if status != 0 || !strings.Contains(out, want) {
			t.Errorf("status %d, and no %q in\n%s", status, want, out)
		}
	}
	if lanes := u.json("lesson", "mine.toml", "--json").Lanes; len(lanes) != 2 || lanes[1].Steps != 60 {
		t.Errorf("the JSON has %+v", lanes)
	}
	if out, _, _ := u.run("lesson", "mine.toml", "--csv"); strings.Count(out, "\n") != 1+2*61 {
		t.Errorf("the CSV is\n%s", out)
	}
}

func TestAFaultyLessonOpensNoScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("mine.toml", strings.Replace(ownLesson, "step = 5", "step = 61", 1))
	term := u.open(100, 30, "lesson", "mine.toml")
	term.restored(2)
	term.await(`mine.toml:17: scene 3: step: the race ends before step 61`)
	if strings.Contains(term.output(), "\x1b[?1049h") {
		t.Error("the screen was opened")
	}
}

func TestListPrintsALessonThatCanBeRun(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if rule, hint, _ := u.run("list", "momentum"); !strings.Contains(rule, "key gamma") || !strings.Contains(hint, "list momentum.toml") {
		t.Errorf("list momentum gives %s and %s", rule, hint)
	}
	for name, want := range map[string]string{"momentum.toml": "U-turn", "rate": "2/curvature"} {
		text, _, _ := u.run("list", name)
		u.write("copy.toml", text)
		if out, errs, _ := u.run("lesson", "copy.toml"); !strings.Contains(out, want) {
			t.Errorf("a copy of %s gives %s%s", name, out, errs)
		}
	}
}

func TestALessonThatVersion1SavedOpensAsARace(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	save, err := os.ReadFile("testdata/lesson-version1.descent")
	u.must(err)
	u.write("old.descent", string(save))
	out, errs, status := u.run("resume", "old.descent")
	if status != 0 || !strings.Contains(out, "nesterov") || !strings.Contains(errs, "earlier form of the lesson momentum") {
		t.Errorf("status %d:\n%s%s", status, out, errs)
	}
}
