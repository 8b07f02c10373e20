package report

import (
	"fmt"
	"slices"

	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
)

// WarningMark follows the name of a lane that has a [Warning].
const WarningMark = "!"

// StandingsTable says what each lane needed to reach one loss, and stars the
// leader on each clock. It is nil if there are no standings.
func (t Tables) StandingsTable() (title string, table look.Table) {
	if Seeded(t.Setup) {
		return t.seededStandings()
	}
	st := analyze.StandingsOf(t.Lanes)
	if len(st.Reached) == 0 {
		return "", nil
	}
	table = look.Table{t.names()}
	clocks := t.distinctClocks(st)
	for _, clock := range clocks {
		table = append(table, t.column(string(clock), 0, 0, func(i int, _ *train.Lane) string {
			point, reached := st.Reached[i]
			switch {
			case !reached && clock == clocks[0]:
				return t.Theme.Paint(look.Dim, "never")
			case !reached:
				return t.Theme.Paint(look.Dim, look.Absent)
			case st.Leads(i, clock):
				return t.Theme.Paint(look.Strong, "*"+OnClock(clock, clock.Of(point)))
			}
			return OnClock(clock, clock.Of(point))
		}))
	}
	return barTitle(st.Loss), table
}

func barTitle(loss float64) string {
	const digits = 10 // it has been rounded already
	return "to reach " + look.Short(loss, digits)
}

// distinctClocks leaves out the clocks that would repeat another's column.
func (t Tables) distinctClocks(st analyze.Standings) []problem.Clock {
	extraPasses := false
	for _, point := range st.Reached {
		extraPasses = extraPasses || point.Passes != point.Epoch
	}
	return t.clocksToShow(extraPasses)
}

func (t Tables) clocksToShow(extraPasses bool) []problem.Clock {
	return slices.DeleteFunc(slices.Clone(problem.Clocks), func(clock problem.Clock) bool {
		return clock == problem.Passes && !extraPasses || clock == problem.Epochs && t.IsSurface()
	})
}

// Warning says why a finished lane's test loss is not to be trusted, if it isn't.
func Warning(l *train.Lane) string {
	if len(l.Repeats) > 0 {
		return seededWarning(l)
	}
	warning, at := analyze.WarningOf(l)
	if warning == "" {
		return ""
	}
	lowest := l.Epochs[at]
	since := fmt.Sprintf("up from %s at epoch %s", look.Loss(lowest.TestLoss), look.Epoch(lowest.Epoch))
	switch {
	case warning == analyze.AboveItsLowest:
		return "test loss " + since
	case lowest.TestLoss < l.Setup.Guess.Loss && lowest.Step > 0:
		return "test loss worse than guessing, " + since
	}
	return "test loss worse than guessing"
}

// GuessedError is the test error of always guessing, or "" if that is not known.
func GuessedError(s *problem.Setup) string {
	if s.TestRows == 0 || s.Guess == (problem.Guess{}) {
		return ""
	}
	return TestError(s).Format(s.Guess.Error)
}

// guessedScores says how always guessing does on the test rows, or is "".
func guessedScores(s *problem.Setup) string {
	wrong, what := GuessedError(s), "the mean"
	if wrong == "" {
		return ""
	}
	if s.Classifies() {
		what = "the commonest class"
	}
	return fmt.Sprintf("always guessing %s: %s %s", what, TestError(s).Name, wrong)
}
