package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/tui/lesson"
	"descent/tui/look"
	"descent/tui/report"
)

// Teach runs a built-in lesson or a lesson file, or with no name lists the lessons.
func (s Session) Teach(ctx context.Context, name string) error {
	if name == "" {
		return s.listLessons()
	}
	l, err := lesson.Open(name)
	if err != nil {
		return err
	}
	o := s.prepare(ctx, Fresh(l.Spec)) // now, so that a fault in the file is told before any screen opens
	if o.err != nil && ctx.Err() == nil {
		return l.InRace(o.err)
	}
	s.Open = func(context.Context, dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		return o.problem, o.race, nil
	}
	if o.err == nil {
		o.err = l.Check(o.problem, o.race)
	}
	if o.err != nil {
		return o.err
	}
	return s.teaching(l).Run(ctx)
}

// teaching returns the session with its race pausing at a lesson's scenes.
func (s Session) teaching(l *lesson.Lesson) Session {
	if s.ForMachines() {
		return s
	}
	open := s.Open
	s.lesson, s.Fine = l, s.Fine || l.Fine
	s.Open = func(ctx context.Context, progress dataset.Progress) (*problem.Problem, engine.Snapshot, error) {
		p, race, err := open(ctx, progress)
		if err != nil {
			return p, race, err
		}
		return p, l.Stage(race), l.Check(p, race)
	}
	return s
}

// resuming returns the session as that of the lesson that a saved race holds, if any.
// A version 1 save has only a lesson's name, and other lanes than today's captions speak of.
func (s Session) resuming(saved problem.Spec) Session {
	if saved.Lesson == "" {
		return s
	}
	l, err := lesson.Parse(saved.Lesson, saved.LessonText)
	if err != nil {
		s.note("this race opens without captions, as it is of an earlier form of the lesson " + dataset.Printable(saved.Lesson))
		return s
	}
	return s.teaching(l)
}

// List writes the problems, the optimizers and their settings, and then the lessons.
func (o Output) List() error {
	page := o.Page()
	if err := page.List(); err != nil {
		return err
	}
	if err := page.Print([]string{""}); err != nil {
		return err
	}
	return o.listLessons()
}

func (o Output) listLessons() error {
	var entries [][2]string
	for _, name := range lesson.Names {
		l, err := lesson.Open(name)
		if err != nil {
			return err
		}
		entries = append(entries, [2]string{name, l.Title})
	}
	page := o.Page()
	return page.Print(page.Glossary("Lessons, as in descent lesson steps", entries), []string{
		"To write a lesson, start from a copy:",
		"  descent list momentum.toml > mine.toml",
		"  descent lesson mine.toml",
	})
}

// Source writes an optimizer's rule file, or a lesson's file, just as it is. A name
// that they share is the optimizer's.
func (o Output) Source(name string) error {
	text, isLesson := lesson.Text(name)
	switch {
	case isLesson && optim.Named(name) == nil:
		_, err := io.WriteString(o.Page().Out, text)
		return err
	case isLesson:
		defer o.note("(that is the optimizer; for the lesson: descent list " + name + lesson.Extension + ")")
	}
	err := o.Page().RuleFile(name)
	if err != nil && optim.Named(strings.ToLower(name)) == nil {
		return errors.Join(err, problem.SpecError("or a lesson: "+strings.Join(lesson.Names, lesson.Extension+", ")+lesson.Extension))
	}
	return err
}

// A transcript collects the captions of a lesson that runs with no screen.
type transcript struct {
	lesson  *lesson.Lesson // or nil
	problem *problem.Problem
	page    report.Page
	told    int // scenes
	lines   []string
}

// take adds the scenes at which the race stands.
func (t *transcript) take(now engine.Snapshot) {
	if t.lesson == nil {
		return
	}
	if _, altered := t.lesson.Altered(now); altered {
		return
	}
	for _, scene := range t.lesson.ScenesAt(now) {
		if scene < t.told {
			continue
		}
		heading := fmt.Sprintf("scene %d, %s", scene+1, t.lesson.Scenes[scene].Place())
		caption := t.lesson.Caption(scene, t.problem, now, t.page.Theme)
		t.lines = slices.Concat(t.lines, []string{"", t.page.Theme.Paint(look.Dim, heading)}, look.Wrap(caption, t.page.Width))
		t.told = scene + 1
	}
}

func (t *transcript) print() error {
	if t.lines == nil {
		return nil
	}
	return t.page.Print(append([]string{"", t.page.Theme.Paint(look.Strong, t.lesson.Title)}, t.lines...))
}
