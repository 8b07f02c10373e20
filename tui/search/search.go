// Package search is the screen of descent tune: heat maps and a verdict.
package search

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/dashboard"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

const helpText = `
Each map is an optimizer, each row a batch size and each column a learning rate. A cell is one trial, judged at its best epoch on validation rows taken from the training rows. The denser the cell, the closer it came to the winner, ◆.

The best trials run again on five fresh seeds, as far as that epoch; ± is their spread. Settings tie when that spread, or the luck of the validation rows, could explain the gap. Only the winner meets the test rows.

The arrows move the cursor, ›. Enter races its setting against the leaders, and q comes back. Tab shows the whole verdict, which is also printed when you quit.`

// Races starts and ends the races that are opened from a search, one at a time.
type Races struct {
	Start  func(from engine.Snapshot) *dashboard.Dashboard
	Finish func() error
}

// A Screen shows a search's heat maps and its verdict.
type Screen struct {
	search *tune.Search
	races  Races

	heat    report.Heat
	cursor  report.Cell
	moved   bool // until then, the cursor follows the leader
	verdict bool // has the whole screen
	help    bool
	message string
}

// New shows a search that has been started.
func New(search *tune.Search, races Races) *Screen { return &Screen{search: search, races: races} }

// Changed implements screen.Screen.
func (s *Screen) Changed() <-chan struct{} { return s.search.Changed() }

// Update implements screen.Screen.
func (s *Screen) Update(msg tea.Msg, _ screen.Display) (screen.Screen, tea.Cmd) {
	key, _ := msg.(tea.KeyPressMsg)
	s.refresh()
	s.message = ""
	switch key.String() {
	case "q", "ctrl+c":
		return s, tea.Quit
	case "up", "k":
		s.cursor.Arm, s.moved = max(0, s.cursor.Arm-1), true
	case "down", "j":
		s.cursor.Arm, s.moved = min(len(s.heat.Arms)-1, s.cursor.Arm+1), true
	case "left", "h":
		s.cursor.Rung, s.moved = s.cursor.Rung-1, true
	case "right", "l":
		s.cursor.Rung, s.moved = s.cursor.Rung+1, true
	case "?":
		s.help = !s.help
	case "tab", "v":
		s.verdict, s.help = !s.verdict, false
	case "enter":
		return s.raceLeaders(), nil
	}
	return s, nil
}

func (s *Screen) refresh() {
	s.heat.State, s.heat.Cursor = s.search.State(), &s.cursor
	if ranking := s.heat.Ranking(); !s.moved && len(ranking) > 0 {
		s.cursor = report.Cell{Arm: ranking[0].Arm, Rung: ranking[0].Rung}
	}
	low, high := s.heat.Rungs(s.heat.Arms[s.cursor.Arm].Lane)
	s.cursor.Rung = max(low, min(high, s.cursor.Rung))
}

// chosen is the setting under the cursor, whether or not it has been tried.
func (s *Screen) chosen() problem.LaneSpec { return s.heat.Setting(s.cursor.Arm, s.cursor.Rung) }

// raceLeaders opens a dashboard, which q leaves again.
func (s *Screen) raceLeaders() screen.Screen {
	const lanes = 4
	specs := []problem.LaneSpec{s.chosen()}
	for _, f := range s.heat.Ranking() {
		if len(specs) < lanes && (report.Cell{Arm: f.Arm, Rung: f.Rung}) != s.cursor {
			specs = append(specs, f.Spec)
		}
	}
	lineup, err := engine.LineupOf(s.search.Problem, specs...)
	if err != nil {
		s.message = err.Error()
		return s
	}
	d := s.races.Start(lineup)
	d.ReturnTo(func() screen.Screen {
		if err := s.races.Finish(); err != nil {
			s.message = err.Error()
		}
		return s
	})
	return d
}

// Draw implements screen.Screen.
func (s *Screen) Draw(display screen.Display) ([]string, tea.Cmd) {
	theme, width, height := display.Theme, display.Width, display.Height
	s.refresh()
	s.heat.Theme = theme
	state := theme.Paint(look.Strong, "finished") + theme.Paint(look.Dim, " in "+look.Seconds(s.heat.Elapsed.Seconds()))
	if !s.heat.Done {
		text, share := Progress(s.heat.State)
		state = theme.Bar(share, 10) + " " + text
	}
	lines := []string{screen.TitleBar(theme, "tune · "+report.Title(s.heat.Setup), state, width)}
	other := "heat maps"
	if !s.verdict {
		other = "whole verdict"
		lines = slices.Concat(lines, s.maps(width, height-6), []string{" " + report.HeatLegend(theme), " " + s.cursorLine(theme)})
	}
	for _, line := range report.VerdictLines(theme, s.heat.State, width-2, true) {
		lines = append(lines, " "+line)
	}
	if s.help {
		lines = append(lines[:1], look.Wrap(theme.Spell(helpText), width)...)
	}
	lines = append(lines, make([]string, height)...)[:max(1, height-1)]
	footer := screen.Footer(theme, width,
		screen.Hint{Key: "arrows", Word: "move", Rank: 3},
		screen.Hint{Key: "enter", Word: "race the leaders", Rank: 1},
		screen.Hint{Key: "tab", Word: other, Rank: 2},
		screen.Hint{Key: "?", Word: "help", Rank: 0},
		screen.Hint{Key: "q", Word: "quit", Rank: 0})
	if s.message != "" {
		footer = " " + s.message
	}
	return append(lines, footer), nil
}

// maps lays out the page of heat maps that the cursor is on.
func (s *Screen) maps(width, height int) (lines []string) {
	across := max(1, min(2, width/38, s.heat.Maps()))
	panes, tallest := make([]look.Pane, s.heat.Maps()), 0
	for lane := range panes {
		panes[lane] = s.heat.Map(lane, width/across-2)
		tallest = max(tallest, len(panes[lane].Lines)+2)
	}
	focus, perPage := s.heat.Arms[s.cursor.Arm].Lane, across*max(1, height/tallest)
	first := focus / perPage * perPage
	for lane := first; lane < min(len(panes), first+perPage); lane += across {
		var blocks [][]string
		for i := lane; i < min(len(panes), lane+across); i++ {
			if i == focus && len(panes) > perPage {
				panes[i].Legend = fmt.Sprintf("%d of %d", i+1, len(panes))
			}
			blocks = append(blocks, s.heat.Theme.Frame(panes[i], width/across, tallest, i == focus))
		}
		lines = append(lines, look.Beside(blocks...)...)
	}
	return lines
}

func (s *Screen) cursorLine(theme look.Theme) string {
	result := "not tried"
	if t, _ := s.heat.At(s.cursor); t.Diverged {
		result = "diverged at step " + look.Count(t.End.Step)
	} else if t.Done {
		result = report.JudgedOn(s.heat.State) + " " + look.Loss(t.Loss)
		if t.Judged.Step < t.End.Step {
			result += " at epoch " + look.Epoch(t.Judged.Epoch)
		}
	}
	return strings.Join([]string{theme.Paint(look.Strong, "›"), report.Setting(s.heat.State, s.chosen()) + ":", result}, " ")
}

// Progress says how far a search has come.
func Progress(st tune.State) (text string, share float64) {
	done, planned := st.Count()
	text = look.Count(done) + " of " + look.Counted(planned, "run")
	if done > 0 {
		left := st.Elapsed.Seconds() * float64(planned-done) / float64(done)
		text += ", " + look.Count(int(left)+1) + "s left"
	}
	return text, float64(done) / float64(max(1, planned))
}
