package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/history"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
)

// Title says what is being raced on.
func Title(s *problem.Setup) string {
	parts := []string{dataset.Printable(filepath.Base(s.Given.Problem))}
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
	return strings.Join(parts, " · ")
}

// Tables lays out some lanes of a race.
type Tables struct {
	engine.Snapshot
	Theme     look.Theme
	Shown     []int
	Selected  int // or −1
	NameWidth int // at the most
}

// Name is a lane's mark and name. Where room is short, the name loses what the
// batch column says anyway.
func (t Tables) Name(lane, width int) string {
	l, gap := &t.Lanes[lane], " "
	name := l.Current().Name
	if rest, ok := strings.CutPrefix(name, l.BatchKind()+" "); ok && ansi.StringWidth(name) > width {
		name = rest
	}
	if lane == t.Selected {
		gap = "▸"
	}
	text := string(look.LaneMark(lane)) + gap + look.Cut(name, width)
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
		if Warning(&t.Lanes[i]) != "" {
			name += t.Theme.Paint(look.Alert, WarningMark)
		}
		c.Cells = append(c.Cells, name)
	}
	return c
}

// CoreColumns is the Spare up to which the lanes table's columns matter most.
const CoreColumns = 3

// LaneTable has a row for each lane.
func (t Tables) LaneTable() look.Table {
	moving := func(head string, spare, width int, cell func(l *train.Lane) string) look.Column {
		return t.column(head, spare, width, func(_ int, l *train.Lane) string {
			if !l.On && l.Now.Step == 0 {
				return ""
			}
			return cell(l)
		})
	}
	measured := func(m Metric, spare, width int) look.Column {
		return moving(m.Name, spare, width, func(l *train.Lane) string { return m.Format(m.Of(l.Curve.Last())) })
	}
	mostSteps := 0.0
	for _, i := range t.Racing() {
		if t.Spec.Budget.Clock != problem.Time {
			mostSteps = max(mostSteps, t.Lanes[i].Span(problem.Steps))
		}
	}
	rule, rate := 2, 4
	if t.hasTwins() {
		rule, rate = rate, rule
	}
	table := look.Table{t.names()}
	if !t.IsSurface() {
		table = append(table,
			t.column("batch", 3, 0, func(_ int, l *train.Lane) string { return look.Count(l.Batch()) }),
			t.column("steps/epoch", rule, 0, func(_ int, l *train.Lane) string { return stepRule(l) }))
	}
	table = append(table,
		moving("steps", 1, len(look.Count(int(mostSteps))), func(l *train.Lane) string { return look.Count(l.Now.Step) }),
		t.column("loss", 0, 6, func(_ int, l *train.Lane) string {
			switch {
			case !l.On:
				return "off"
			case l.Diverged:
				return t.Theme.Paint(look.Alert, "diverged")
			}
			return look.Loss(l.Curve.Last().TrainLoss)
		}),
		t.column("rate", rate, 0, func(_ int, l *train.Lane) string { return Rate(l) }))
	if t.TestRows > 0 {
		table = append(table, measured(TestLoss, 7, 0), measured(TestError(t.Setup), 5, 0))
	}
	if !t.IsSurface() {
		table = append(table, moving("epoch", 9, 6, func(l *train.Lane) string { return look.Epoch(l.At(problem.Epochs)) }))
	}
	table = append(table, moving("time", 6, 6, func(l *train.Lane) string { return look.Seconds(l.Now.Seconds) }))
	rises, known := moving("loss rose", 8, 0, func(l *train.Lane) string {
		rises, of := l.Rises()
		if of == 0 {
			return look.Absent
		}
		return fmt.Sprintf("%.0f%%", 100*float64(rises)/float64(of))
	}), false
	for _, i := range t.Shown {
		_, of := t.Lanes[i].Rises()
		known = known || of > 0 && t.Lanes[i].StepsPerEpoch() > 1 || t.IsSurface()
	}
	if known {
		table = append(table, rises)
	}
	return table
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

// Rate is a lane's present rate, marked if a probe chose it.
func Rate(l *train.Lane) string {
	s := l.Current()
	switch {
	case !s.HasRate():
		return "auto"
	case l.AutoRate && s.Rate() == l.Spec.Rate():
		return "auto " + look.Short(s.Rate(), 4)
	}
	return look.Short(s.Rate(), 4)
}

// EpochEnds returns the epochs of the shown lane that has come furthest.
func (t Tables) EpochEnds() (ends history.Series) {
	for _, i := range t.Shown {
		if own := t.Lanes[i].Epochs; len(ends) == 0 || own.Last().Epoch > ends.Last().Epoch {
			ends = own
		}
	}
	return ends
}

// EpochTable has a row for each of the given epochs and a column for each lane.
func (t Tables) EpochTable(ends history.Series, metric Metric, head string) look.Table {
	table := look.Table{{Head: head}}
	for _, end := range ends {
		table[0].Cells = append(table[0].Cells, t.Theme.Paint(look.Dim, look.Count(int(end.Epoch))))
	}
	for _, i := range t.Shown {
		c, own := look.Column{Head: t.Name(i, t.NameWidth)}, t.Lanes[i].Epochs
		for _, end := range ends {
			cell := ""
			if at, ok := slices.BinarySearchFunc(own, end, func(a, b history.Point) int { return cmp.Compare(a.Epoch, b.Epoch) }); ok {
				cell = metric.Format(metric.Of(own[at]))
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
