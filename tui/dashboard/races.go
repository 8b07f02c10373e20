package dashboard

import (
	"path/filepath"
	"strings"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/problem"
	"descent/engine/store"
)

func (d *Dashboard) save(v *view, _ string) {
	d.message = "saving…"
	d.tellOf(v, d.keeper.Save(), func(path string) string { return "saved to " + path })
}

func (d *Dashboard) restart(v *view, _ string) {
	if v.teaching != nil {
		d.replayLesson(v)
		return
	}
	d.begin(v, "restarted", func(end engine.Snapshot) (*problem.Problem, engine.Snapshot) {
		return v.problem, end.Restarted(v.problem)
	})
}

// begin replaces the race by the one that next makes of its end. The old one is
// left saved, and u goes back to it. What is the footer's word for the change.
func (d *Dashboard) begin(v *view, what string, next func(end engine.Snapshot) (*problem.Problem, engine.Snapshot)) {
	saving := d.keeper.Begin(next)
	d.follow()
	if d.keeper.CanUndo() {
		d.message = what + "; u goes back to the race before"
		d.tellOf(v, saving, func(path string) string { return what + "; u goes back to the race before, which " + staysIn(path) })
	}
}

func (d *Dashboard) undo(v *view, _ string) {
	if !d.keeper.CanUndo() {
		d.message = "there is no restart to undo"
		return
	}
	d.message = "back to the race before"
	saving := d.keeper.Undo()
	d.follow()
	d.tellOf(v, saving, func(path string) string { return "back to the race before; the other " + staysIn(path) })
}

// staysIn names a save's file only if the user chose it. The others are listed on quitting.
func staysIn(path string) string {
	if filepath.Dir(path) == store.Folder() {
		return "is saved"
	}
	return "stays in " + filepath.Base(path)
}

// follow turns to the race that the keeper is running.
func (d *Dashboard) follow() {
	d.race, d.refusalsSeen = d.keeper.Race(), 0
	d.only = nil
	d.inspector.setOpen(d.inspector.open) // which forgets the other race's step
	if d.teaching != nil {
		d.teaching.scene = betweenScenes
	}
	d.laneCount = len(d.race.Snapshot().Lanes)
	d.selected = min(d.selected, d.laneCount-1)
}

// tellOf says how a save went, once it has.
func (d *Dashboard) tellOf(v *view, saving store.Pending, words func(path string) string) {
	race := d.race
	v.jobs.start(func() func() {
		path, err := saving()
		return func() {
			switch {
			case err != nil:
				d.message = dataset.Printable(strings.ReplaceAll(err.Error(), "\n", "; "))
			case path != "" && race == d.race:
				d.message = dataset.Printable(words(path))
			}
		}
	})
}

// takeNews puts refused commands, and word of the saves, in the footer.
func (d *Dashboard) takeNews(now engine.Snapshot) {
	for _, refusal := range now.Refusals[d.refusalsSeen:] {
		d.message = refusal.Err.Error()
		if refusal.NewLane {
			d.laneCount--
			d.selected = min(d.selected, d.laneCount-1)
		}
	}
	d.refusalsSeen = len(now.Refusals)
	for _, line := range d.keeper.TakeNews() {
		d.message = strings.TrimPrefix(d.message+"; "+line, "; ")
	}
}
