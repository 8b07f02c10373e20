package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
)

// Title says what is being raced on.
func Title(s *problem.Setup) string {
	parts := []string{dataset.Printable(s.Name())}
	if s.Given.Problem == "-" {
		parts[0] = "standard input"
	}
	if !s.IsSurface() {
		parts = append(parts, look.Counted(s.TrainRows, "row"))
	}
	parts = append(parts, look.Counted(s.Parameters, "parameter"))
	if s.Spec.Model != "sigmoid" && s.Spec.Model != "" {
		parts = append(parts, dataset.Printable(s.Spec.Model))
	}
	if Seeded(s) {
		parts = slices.Insert(parts, 1, look.Counted(s.Spec.Seeds, "seed"))
	}
	return strings.Join(parts, " · ")
}

// Tables lays out some lanes of a race.
type Tables struct {
	engine.Snapshot
	Theme     look.Theme
	Shown     []int
	Selected  int  // or −1
	NameWidth int  // at the most
	Spreads   bool // the epoch table has the seeds' spread beside each median
}

// Name is a lane's mark and name, abridged to a width.
func (t Tables) Name(lane, width int) string {
	l, gap := &t.Lanes[lane], " "
	if lane == t.Selected {
		gap = "▸"
	}
	text := string(look.LaneMark(lane)) + gap + look.Abridge(l.Current().Name, width)
	if !l.On {
		return t.Theme.Paint(look.Dim, text)
	}
	return t.Theme.Paint(look.LaneInk(lane), text)
}

func (t Tables) column(head string, spare, width int, cell func(i int, l *train.Lane) string) look.Column {
	c := look.Column{Head: head, Spare: spare, Width: width}
	for _, i := range t.Shown {
		text := cell(i, &t.Lanes[i])
		if !t.Lanes[i].On {
			text = t.Theme.Paint(look.Faint, ansi.Strip(text))
		}
		c.Cells = append(c.Cells, text)
	}
	return c
}

func (t Tables) names() look.Column {
	c := look.Column{Head: "  lane", Left: true}
	for _, i := range t.Shown {
		name := t.Name(i, t.NameWidth)
		if l := &t.Lanes[i]; Warning(l) != "" || l.DivergedSeeds() > 0 && !mostlyDiverged(l) {
			name = t.Name(i, t.NameWidth-len(WarningMark)) + t.Theme.Paint(look.Alert, WarningMark)
		}
		c.Cells = append(c.Cells, name)
	}
	return c
}

// The Spare up to which the lanes table has the columns that matter most, the rate, the test loss and the test error.
const (
	CoreColumns = 3 + iota
	RateColumn
	TestLossColumn
	TestErrorColumn
	scoreColumn // the AUC or R²
)

// Digits is how many significant digits tell the shown lanes apart at most of
// the latest of some epochs. Up to a point, it also tells those epochs apart.
func (t Tables) Digits(metric Metric, ends history.Series) int {
	const latest, mostForEpochs = 24, 6
	ends = ends[max(0, len(ends)-latest):]
	needs, previous := []int{look.LossDigits}, []float64(nil)
	for _, end := range ends {
		var row []float64
		for _, lane := range t.Shown {
			if sample, ok := t.atEpoch(lane, end, metric); ok && !mostlyDiverged(&t.Lanes[lane]) {
				row = append(row, sample.Median())
			}
		}
		forEpochs := min(mostForEpochs, look.DigitsToTell(look.LossDigits, append(previous, row...)...))
		needs = append(needs, look.DigitsToTell(forEpochs, row...))
		previous = row
	}
	last := needs[len(needs)-1]
	slices.Sort(needs)
	digits := needs[len(needs)*3/4]
	if t.Paused || t.Over() {
		digits = max(digits, last)
	}
	return t.meaningful(digits)
}

// meaningful limits digits to those that the race's precision has.
func (t Tables) meaningful(digits int) int {
	const inFloat32 = 7
	if t.Spec.Precision == 32 {
		return min(digits, inFloat32)
	}
	return digits
}

// presentDigits tells the lanes' present values apart. While they move it goes
// by the latest epochs, so that the columns hold still.
func (t Tables) presentDigits(metric Metric) int {
	if !t.Paused && !t.Over() {
		return t.Digits(metric, t.EpochEnds())
	}
	var values []float64
	for _, lane := range t.Shown {
		values = append(values, latest(&t.Lanes[lane], metric))
	}
	return t.meaningful(look.DigitsToTell(look.LossDigits, values...))
}

// LaneTable has a row for each lane.
func (t Tables) LaneTable() look.Table {
	moving := func(head string, spare, width int, cell func(l *train.Lane) string) look.Column {
		return t.column(head, spare, width, func(_ int, l *train.Lane) string {
			if !l.Started() {
				return ""
			}
			return cell(l)
		})
	}
	measured := func(m Metric, spare, width int) look.Column {
		return moving(m.Name, spare, width, func(l *train.Lane) string { return m.Format(latest(l, m)) })
	}
	mostSteps, digits := 0.0, t.presentDigits(TrainLoss)
	for _, i := range t.Racing() {
		if t.Spec.Budget.Clock != problem.Time {
			mostSteps = max(mostSteps, t.Lanes[i].Span(problem.Steps))
		}
	}
	rule, rate := 2, RateColumn
	if t.hasTwins() {
		rule, rate = rate, rule
	}
	table := look.Table{t.names()}
	if !t.IsSurface() {
		table = append(table,
			t.column("batch", 3, 0, func(_ int, l *train.Lane) string { return look.Count(l.Furthest().Batch()) }),
			t.column("steps/epoch", rule, 0, func(_ int, l *train.Lane) string { return stepRule(l.Furthest()) }))
	}
	table = append(table,
		moving("steps", 1, len(look.Count(int(mostSteps))), func(l *train.Lane) string { return look.Count(l.Furthest().Now.Step) }),
		t.column("loss", 0, 6, func(_ int, l *train.Lane) string {
			switch {
			case !l.On:
				return "off"
			case mostlyDiverged(l):
				return t.Theme.Paint(look.Alert, firstDiverged(l).Fate().Word)
			}
			return look.Figure(latest(l, TrainLoss), digits)
		}))
	table = append(table, t.spreadColumn(TrainLoss, 1)...)
	table = append(table, t.column("rate", rate, 0, func(_ int, l *train.Lane) string { return Rate(l) }))
	if t.TestRows > 0 {
		table = append(append(table, measured(TestLoss, TestLossColumn, 0)), t.spreadColumn(TestLoss, TestLossColumn)...)
		table = append(append(table, measured(TestError(t.Setup), TestErrorColumn, 0)), t.spreadColumn(TestError(t.Setup), scoreColumn)...)
	}
	if t.HasR2() {
		table = append(table, moving("test R²", scoreColumn, 0, func(l *train.Lane) string { return Score(t.R2(latest(l, TestError(t.Setup)))) }))
	} else if t.HasAUC() {
		table = append(table, moving("test AUC", scoreColumn, 0, aucCell))
	}
	if !t.IsSurface() {
		table = append(table, moving("epoch", scoreColumn+3, 6, func(l *train.Lane) string { return look.Epoch(l.Furthest().At(problem.Epochs)) }))
	}
	table = append(table, moving("time", scoreColumn+1, 6, func(l *train.Lane) string { return look.Seconds(medianSeconds(l)) }))
	rises := moving("loss rose", scoreColumn+2, 0, func(l *train.Lane) string {
		rises, of := l.Rises()
		if of == 0 {
			return look.Absent
		}
		return fmt.Sprintf("%.0f%%", 100*float64(rises)/float64(of))
	})
	known := false
	for _, i := range t.Shown {
		_, of := t.Lanes[i].Rises()
		known = known || of > 0 && t.Lanes[i].StepsPerEpoch() > 1 || t.IsSurface()
	}
	if known {
		table = append(table, rises)
	}
	return table
}

// Score writes an AUC or an R². The latter has no lower bound.
func Score(x float64) string {
	const lowest = -99
	switch {
	case math.IsNaN(x):
		return look.Absent
	case x < lowest:
		return fmt.Sprint("<", lowest)
	}
	return fmt.Sprintf("%.3f", x)
}

// aucCell waits for a lane to finish, unless its AUC is cheap enough to work out for every frame.
func aucCell(l *train.Lane) string {
	const mostRows, mostWork = 2048, 1 << 19
	rows := l.Setup.TestRows * l.Setup.Spec.SeedCount()
	cheap := rows <= mostRows && rows*l.Setup.Parameters <= mostWork
	negated := analyze.SampleOf(l, func(run *train.Lane) float64 { // in a sample, the highest is the worst
		if cheap || run.Finished() {
			return -run.TestAUC()
		}
		return math.NaN()
	})
	if mostlyDiverged(l) {
		return look.Absent
	}
	return Score(-negated.Median())
}

// hasTwins reports whether two lanes need their rates to be told apart.
func (t Tables) hasTwins() bool {
	rates := map[string]string{}
	for _, i := range t.Racing() {
		s := t.Lanes[i].Current()
		kind, rate := fmt.Sprint(s.Optimizer.Name, s.Batch), fmt.Sprint(s.Rate())
		if cmp.Or(rates[kind], rate) != rate {
			return true
		}
		rates[kind] = rate
	}
	return false
}

func stepRule(l *train.Lane) string {
	switch l.Batch() {
	case l.EpochRows():
		return "1"
	case 1:
		return "N = " + look.Count(l.EpochRows())
	}
	return "⌈N/B⌉ = " + look.Count(l.StepsPerEpoch())
}

// Rate is that of a lane's next step, under its schedule. It is marked while it is just what a probe chose.
func Rate(lane *train.Lane) string {
	l := lane.Furthest()
	s := l.Current()
	switch {
	case !s.HasRate():
		return "auto"
	case s.Optimizer.LineSearch && l.Rate() == 1:
		return "its own"
	case l.AutoRate && l.Rate() == l.Spec.Rate():
		return "auto " + look.Short(s.Rate(), 4)
	case l.Rate() != s.Rate():
		return look.Short(l.Rate(), 3)
	}
	return look.Short(s.Rate(), 4)
}

// EpochEnds returns the epochs of the shown lane that has come furthest.
func (t Tables) EpochEnds() (ends history.Series) {
	for _, i := range t.Shown {
		if own := t.Lanes[i].Furthest().Epochs; len(ends) == 0 || own.Last().Epoch > ends.Last().Epoch {
			ends = own
		}
	}
	return ends
}

// atEpoch is a metric at the end of an epoch on each of a lane's seeds, if it has come that far.
// A seed that diverged before may be among them, as long as most have not.
func (t Tables) atEpoch(lane int, end history.Point, metric Metric) (sample analyze.Sample, ok bool) {
	lost := 0
	for _, run := range t.Lanes[lane].Seeds() {
		at, found := slices.BinarySearchFunc(run.Epochs, end, func(a, b history.Point) int { return cmp.Compare(a.Epoch, b.Epoch) })
		switch {
		case found && len(t.Lanes[lane].Repeats) == 0:
			return analyze.Sample{metric.Of(run.Epochs[at])}, true
		case run.Diverged && end.Epoch >= run.At(problem.Epochs):
			sample, lost = append(sample, math.Inf(1)), lost+1
		case found:
			sample = append(sample, metric.Of(run.Epochs[at]))
		default:
			return nil, false
		}
	}
	return sample, 2*lost < len(sample)
}

// EpochTable has a row for each of the given epochs and a column for each lane.
func (t Tables) EpochTable(ends history.Series, metric Metric, head string, digits int) look.Table {
	table := look.Table{{Head: head}}
	for _, end := range ends {
		table[0].Cells = append(table[0].Cells, t.Theme.Paint(look.Dim, look.Count(int(end.Epoch))))
	}
	for _, i := range t.Shown {
		c := look.Column{Head: t.Name(i, t.NameWidth)}
		for _, end := range ends {
			cell := ""
			if sample, ok := t.atEpoch(i, end, metric); ok {
				cell = metric.Figure(sample.Median(), digits)
				if t.Spreads {
					cell += t.Theme.Paint(look.Dim, " ± "+look.Fit(spreadText(sample, metric), spreadWidth))
				}
			}
			c.Cells = append(c.Cells, cell)
		}
		table = append(table, c)
	}
	return table
}

// OnClock writes a position on a clock.
func OnClock(clock problem.Clock, at float64) string {
	switch clock {
	case problem.Steps:
		return look.Count(int(at))
	case problem.Time:
		return look.Seconds(at)
	}
	return look.Epoch(at)
}
