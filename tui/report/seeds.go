package report

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/dustin/go-humanize/english"

	"descent/engine/analyze"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/plot"
)

// Seeded reports whether a race's lanes run on more than one seed.
func Seeded(s *problem.Setup) bool { return s.Spec.SeedCount() > 1 }

// mostlyDiverged reports whether so many of a lane's seeds have diverged that it has no median.
func mostlyDiverged(l *train.Lane) bool { return 2*l.DivergedSeeds() >= 1+len(l.Repeats) }

// firstDiverged is the first of a lane's seeds that has diverged, or nil.
func firstDiverged(l *train.Lane) *train.Lane {
	for _, run := range l.Seeds() {
		if run.Diverged {
			return run
		}
	}
	return nil
}

// Divergence says what became of a lane's diverged seeds, or is "" if it has none.
func Divergence(l *train.Lane) string {
	run := firstDiverged(l)
	switch {
	case run == nil:
		return ""
	case len(l.Repeats) == 0:
		return run.Fate().Verb + " at step " + look.Count(run.Now.Step)
	}
	return fmt.Sprintf("%s on %d of %d seeds", run.Fate().Verb, l.DivergedSeeds(), 1+len(l.Repeats))
}

// latest is a metric at a lane's latest measurement, or with several seeds their median.
func latest(l *train.Lane, metric Metric) float64 {
	switch {
	case len(l.Repeats) == 0:
		return metric.Of(l.Curve.Last())
	case mostlyDiverged(l):
		return math.NaN()
	}
	return analyze.Latest(l, metric.Of).Median()
}

func medianSeconds(l *train.Lane) float64 {
	var seconds analyze.Sample
	for _, run := range l.Seeds() {
		seconds = append(seconds, run.Now.Seconds)
	}
	return seconds.Median()
}

// Reading is a metric at the cursor, or with several seeds their median, unless the lane stopped short of it.
func (p Plot) Reading(lane int, metric Metric) (value float64, reached bool) {
	if !Seeded(p.Setup) {
		point, reached := p.AtCursor(lane)
		return metric.Of(point), reached
	}
	sample, reached := analyze.SampleAt(&p.Lanes[lane], p.Clock, *p.Cursor, metric.Of)
	if !reached || math.IsInf(sample.Median(), 1) {
		return math.NaN(), false
	}
	return sample.Median(), true
}

// seededWarning is the Warning that most of a lane's seeds have, if they do.
func seededWarning(l *train.Lane) string {
	warned, worse, seeds := 0, 0, 1+len(l.Repeats)
	for _, run := range l.Seeds() {
		warning, _ := analyze.WarningOf(run)
		if warning != "" {
			warned++
		}
		if warning == analyze.WorseThanGuessing {
			worse++
		}
	}
	switch {
	case 2*worse >= seeds:
		return fmt.Sprintf("test loss worse than guessing on %d of %d seeds", worse, seeds)
	case 2*warned >= seeds:
		return fmt.Sprintf("test loss up from its lowest on %d of %d seeds", warned, seeds)
	}
	return ""
}

// withSeeds makes a lane's curve the median of its seeds, in a band from the lowest to the highest.
func (p Plot) withSeeds(curve plot.Curve, l *train.Lane, metric Metric) plot.Curve {
	type place struct{ x, median, low, high float64 }
	var places []place
	for _, x := range p.placesInView(l.Furthest().Curve) {
		sample, reached := analyze.SampleAt(l, p.Clock, x, metric.Of)
		if !reached || math.IsInf(sample.Median(), 1) {
			break
		}
		low, high := sample.Range()
		places = append(places, place{x: x, median: sample.Median(), low: low, high: high})
	}
	curve.Len = len(places)
	curve.At = func(i int) (x, y float64) { return places[i].x, places[i].median }
	curve.Band = func(i int) (low, high float64) { return places[i].low, places[i].high }
	curve.Diverged, curve.Moving = mostlyDiverged(l), !p.Paused && !p.Over()
	return curve
}

// placesInView are those of a curve's points on the clock, from the start and then those
// in the window. Of many it takes every second, fourth or so, which hold still as the curve grows.
func (p Plot) placesInView(curve history.Series) []float64 {
	const mostPlaces = 512
	axis := p.Window.Axis(p.Snapshot)
	index := func(x float64) int {
		return sort.Search(len(curve), func(i int) bool { return p.Clock.Of(curve[i]) >= x })
	}
	first, last := max(0, index(axis.Low)-1), min(len(curve)-1, index(axis.High))
	stride := 1 << bits.Len(uint((last-first)/mostPlaces))
	places := []float64{0}
	for i := first / stride * stride; i < last; i += stride {
		places = append(places, p.Clock.Of(curve[i]))
	}
	return slices.Compact(append(places, p.Clock.Of(curve[last])))
}

const spreadWidth = len("0.00012")

// spreadText writes a sample's standard deviation, in a metric's units.
func spreadText(sample analyze.Sample, metric Metric) string {
	const digits = 2
	spread := sample.Spread()
	switch {
	case math.IsNaN(spread):
		return look.Absent
	case metric.Share:
		return look.Percent(spread)
	}
	return look.Short(spread, digits)
}

// spreadColumn goes after that of a metric's median, in a race of several seeds.
func (t Tables) spreadColumn(metric Metric, spare int) look.Table {
	if !Seeded(t.Setup) {
		return nil
	}
	return look.Table{t.column("± sd", spare, spreadWidth, func(_ int, l *train.Lane) string {
		if !l.Started() || mostlyDiverged(l) {
			return ""
		}
		return t.Theme.Paint(look.Dim, spreadText(analyze.Latest(l, metric.Of), metric))
	})}
}

// LevelMark is on the lanes that are within noise of the best, as a star is on one that is ahead of all.
const LevelMark = "≈"

// seededStandings is the StandingsTable of a race of several seeds. It has medians, and
// also compares the losses at the end.
func (t Tables) seededStandings() (title string, table look.Table) {
	if len(t.Racing()) < 2 {
		return "", nil
	}
	table = look.Table{t.names()}
	title = "at the end"
	if bar, ok := analyze.SeededBar(t.Lanes); ok {
		title, table = barTitle(bar), append(table, t.arrivalColumns(bar)...)
	}
	metrics := []Metric{TrainLoss}
	if t.TestRows > 0 {
		metrics = append(metrics, TestLoss)
	}
	for i, metric := range metrics {
		c, digits := analyze.CompareLatest(t.Lanes, metric.Of), t.presentDigits(metric)
		spare := 2 * (len(metrics) - 1 - i) // the last is the one that matters most
		head := "final " + strings.TrimSuffix(metric.Name, " loss")
		table = append(table, t.rankColumn(head, spare, c, "diverged", func(x float64) string { return metric.Figure(x, digits) }))
	}
	return title, table
}

func (t Tables) arrivalColumns(bar float64) (columns look.Table) {
	extraPasses := slices.ContainsFunc(t.Lanes, func(l train.Lane) bool { return l.On && l.Now.Worked != l.Now.Rows })
	for i, clock := range t.clocksToShow(extraPasses) {
		missing := look.Absent
		if i == 0 {
			missing = "never"
		}
		c := analyze.CompareArrivals(t.Lanes, bar, clock)
		columns = append(columns, t.rankColumn(string(clock), i, c, missing, func(x float64) string { return OnClock(clock, x) }))
	}
	return columns
}

func (t Tables) rankColumn(head string, spare int, c analyze.Comparison, missing string, format func(float64) string) look.Column {
	return t.column(head, spare, 0, func(lane int, _ *train.Lane) string {
		median := c.Samples[lane].Median()
		switch {
		case math.IsInf(median, 1):
			return t.Theme.Paint(look.Dim, missing)
		case c.Ranks[lane] == analyze.Ahead:
			return t.Theme.Paint(look.Strong, "*"+format(median))
		case c.Ranks[lane] == analyze.Level:
			return LevelMark + format(median)
		}
		return format(median)
	})
}

// StandingsKey explains the marks of a race's standings.
func StandingsKey(s *problem.Setup) string {
	if Seeded(s) {
		return "* beyond noise  " + LevelMark + " tied"
	}
	return "* first on that clock"
}

// seedsVerdict says in words which lanes' final losses differ by more than noise.
func (t Tables) seedsVerdict(width int) []string {
	if !Seeded(t.Setup) || len(t.Racing()) < 2 || !t.Over() {
		return nil
	}
	metric := TrainLoss
	if t.TestRows > 0 {
		metric = TestLoss
	}
	c, marks := analyze.CompareLatest(t.Lanes, metric.Of), map[analyze.Rank][]string{}
	text := fmt.Sprintf("Over %d seeds, ", t.Spec.SeedCount())
	for _, lane := range t.Racing() {
		if t.Lanes[lane].DivergedSeeds() > 0 {
			text = fmt.Sprintf("Of the lanes that diverged on none of the %d seeds, ", t.Spec.SeedCount())
			continue
		}
		marks[c.Ranks[lane]] = append(marks[c.Ranks[lane]], string(look.LaneMark(lane)))
	}
	switch ahead, level := marks[analyze.Ahead], marks[analyze.Level]; {
	case len(ahead)+len(level)+len(marks[analyze.Behind]) < 2:
		return nil
	case ahead != nil:
		text += fmt.Sprintf("lane %s ends with the lowest %s, by more than noise.", ahead[0], metric.Name)
	case marks[analyze.Behind] == nil:
		text += fmt.Sprintf("no lane ends above the lowest %s by more than noise.", metric.Name)
	default:
		text += fmt.Sprintf("lanes %s end within noise of the lowest %s, and the rest are behind.", english.WordSeries(level, "and"), metric.Name)
	}
	if t.TestRows > 0 {
		text += " The seeds share one split, so other test rows could still change the order."
	}
	return look.Wrap(text, width)
}
