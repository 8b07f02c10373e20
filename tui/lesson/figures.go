package lesson

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/template"

	"descent/engine"
	"descent/engine/analyze"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/report"
)

// figures are what a caption can ask of its race.
type figures struct {
	problem   *problem.Problem
	race      engine.Snapshot
	lanes     []int // the lesson's own
	rehearsal bool  // the race is not at the scene, and lanes may still lack a rate
}

// These are numbers to a template's lt and printf, and are otherwise written as in the tables.
type (
	number  float64
	count   int
	share   float64
	seconds float64
)

const captionDigits = 3

func (n number) String() string  { return look.Short(float64(n), captionDigits) }
func (n count) String() string   { return look.Count(int(n)) }
func (s share) String() string   { return look.Percent(float64(s)) }
func (s seconds) String() string { return look.Seconds(float64(s)) }

// A laneFigure is a function of a lane's number. It may return an error as its value.
type laneFigure func(f figures, i int, l *train.Lane) any

var laneFigures = map[string]laneFigure{
	"lane":      func(_ figures, i int, _ *train.Lane) any { return markName(i) },
	"loss":      func(_ figures, _ int, l *train.Lane) any { return number(l.Curve.Last().TrainLoss) },
	"testloss":  func(f figures, _ int, l *train.Lane) any { return f.tested(number(l.Curve.Last().TestLoss)) },
	"error":     testError,
	"rate":      func(_ figures, _ int, l *train.Lane) any { return number(l.Rate()) },
	"batch":     func(_ figures, _ int, l *train.Lane) any { return count(l.Batch()) },
	"steps":     func(_ figures, _ int, l *train.Lane) any { return count(l.Now.Step) },
	"epochs":    func(_ figures, _ int, l *train.Lane) any { return number(l.At(problem.Epochs)) },
	"time":      func(_ figures, _ int, l *train.Lane) any { return seconds(l.Now.Seconds) },
	"rises":     rises,
	"noise":     noise,
	"curvature": func(f figures, _ int, l *train.Lane) any { return f.curving(l, steepest) },
	"condition": func(f figures, _ int, l *train.Lane) any { return f.curving(l, condition) },
	"limit":     func(f figures, _ int, l *train.Lane) any { return f.curving(l, stableRate) },
}

func (f figures) functions() template.FuncMap {
	functions := template.FuncMap{"leader": f.leader, "bar": f.bar, "printf": printf}
	for name, figure := range laneFigures {
		functions[name] = func(number int) (any, error) {
			if !slices.Contains(f.lanes, number-1) {
				return nil, noSuchLane(number-1, f.lanes)
			}
			value := figure(f, number-1, &f.race.Lanes[number-1])
			err, _ := value.(error)
			return value, err
		}
	}
	return functions
}

// printf is bounded, as calls that feed each other could otherwise fill the memory.
func printf(format string, args ...any) (string, error) {
	text := fmt.Sprintf(format, args...)
	if len(text) > MaxCaption {
		return "", errLongCaption
	}
	return text, nil
}

func (f figures) tested(value any) any {
	if f.problem.TestRows == 0 {
		return errors.New("this problem has no test rows")
	}
	return value
}

func testError(f figures, _ int, l *train.Lane) any {
	if f.problem.Classifies() {
		return f.tested(share(l.Curve.Last().TestError))
	}
	return f.tested(number(l.Curve.Last().TestError))
}

var errNotSmall = errors.New("this figure is worked out only for small problems")

func rises(f figures, _ int, l *train.Lane) any {
	if !f.problem.Small() {
		return errNotSmall
	}
	rises, _ := l.Rises()
	return count(rises)
}

func noise(f figures, _ int, l *train.Lane) any {
	switch {
	case !f.problem.Small():
		return errNotSmall
	case f.rehearsal:
		return share(0)
	}
	return share(analyze.GradientNoise(f.problem, l.Batch()))
}

// A curvatureFigure is worked out from the mean loss's curvature where a lane is.
type curvatureFigure func(c analyze.Curvature, l *train.Lane) float64

func steepest(c analyze.Curvature, l *train.Lane) float64 { return c.FeltBy(l.Setup, l.Spec).Steepest }

func condition(c analyze.Curvature, l *train.Lane) float64 {
	return c.FeltBy(l.Setup, l.Spec).Condition()
}

func stableRate(c analyze.Curvature, l *train.Lane) float64 {
	return analyze.StableRate(l.Setup, l.Spec, c.Steepest)
}

func (f figures) curving(l *train.Lane, figure curvatureFigure) any {
	const mostParameters = 64
	if !f.problem.Small() || f.problem.Parameters > mostParameters {
		return errNotSmall
	}
	return number(figure(analyze.CurvatureAt(context.Background(), f.problem, l.Now.Values.Params()), l))
}

// bar is the loss that the standings are set at.
func (f figures) bar() number {
	if st := analyze.StandingsOf(f.race.Lanes); len(st.Reached) > 0 {
		return number(st.Loss)
	}
	return number(math.NaN())
}

// leader names the lanes that the standings star on a clock, with what they needed.
func (f figures) leader(clock problem.Clock) (string, error) {
	if !slices.Contains(problem.Clocks, clock) {
		return "", notAmong(clock, problem.Clocks)
	}
	st := analyze.StandingsOf(f.race.Lanes)
	if len(st.Reached) == 0 {
		return "nobody", nil
	}
	var names []string
	for lane := range f.race.Lanes {
		if st.Leads(lane, clock) {
			names = append(names, fmt.Sprintf("%s (%s)", markName(lane), report.OnClock(clock, clock.Of(st.Reached[lane]))))
		}
	}
	if names == nil {
		return "too close to call", nil
	}
	return strings.Join(names, " and "), nil
}
