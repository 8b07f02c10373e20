package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"descent/engine/history"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/engine/tune"
	"descent/tui/look"
)

// Setting is a lane's spec as short as it can be.
func Setting(st tune.State, s problem.LaneSpec) string {
	s.Name = ""
	if s.Optimizer.LineSearch && s.Rate() == 1 { // which is no rate to speak of
		s.Keys = s.Keys.Without(optim.Rate)
	}
	return s.Brief(st.Setup)
}

// JudgedOn names the loss that trials are compared by.
func JudgedOn(st tune.State) string {
	if st.ValidationRows == 0 {
		return "train loss"
	}
	return "validation loss"
}

// A verdict is labelled entries, the weightiest first.
type verdict struct {
	tune.State
	ranking []tune.Finalist
	best    tune.Finalist
	entries []entry
}

type entry struct {
	label, text string
	code        bool // it is to be pasted, so it is not wrapped
}

func (v *verdict) say(label, format string, args ...any) {
	v.entries = append(v.entries, entry{label: label, text: fmt.Sprintf(format, args...)})
}

func (v *verdict) quote(label string, lines ...string) {
	for _, line := range lines {
		v.entries = append(v.entries, entry{label: label, text: line, code: true})
		label = ""
	}
}

func verdictOf(st tune.State) []entry {
	v := verdict{State: st, ranking: st.Ranking()}
	done, planned := st.Count()
	if !st.Done {
		v.say("partial", "%d of about %d runs, so this may change", done, planned)
	}
	if len(v.ranking) == 0 {
		if done > 0 {
			v.say("no best", "every trial diverged. Try lower rates or leave lr out, and let the data be standardised.")
		}
		return v.entries
	}
	v.best = v.ranking[0]
	v.say("best", "%s: %s %s", Setting(st, v.best.Spec), JudgedOn(st), v.result(v.best))
	v.sayStop()
	v.sayRates()
	v.sayDoubts()
	v.sayTest()
	v.sayBatch()
	v.sayAdditions()
	v.sayRivals()
	end := bestEnd(st, v.best)
	if st.Final != nil { // a trial's time is only a share of its stack's
		v.say("cost", "%s", v.cost(end))
	}
	v.quote("replay", replay(st, v.best))
	if code := Torch(v.best.Spec, stepsOf(st, v.best)); code != nil {
		v.quote("torch", code...)
	} else {
		v.say("torch", "%s", cmp.Or(v.best.Spec.Optimizer.InsteadOfTorch, "PyTorch has no such optimizer."))
	}
	if assumed := assumptions(st.Setup, v.best.Spec); assumed != "" {
		v.say("with", "%s", assumed)
	}
	if !st.IsSurface() {
		v.say("scope", "this holds for the model raced (%s) at this budget; another may want other settings", st.Spec.Model)
	}
	return v.entries
}

// bestEnd is where the winner stopped. Its test figures are NaN until it has met the test rows.
func bestEnd(st tune.State, best tune.Finalist) history.Point {
	if st.Final != nil {
		return st.Final.Lane().Curve.Last()
	}
	end := best.End
	end.TestLoss, end.TestError = math.NaN(), math.NaN()
	return end
}

// stepsOf is how many steps the winner takes on all the training rows.
func stepsOf(st tune.State, best tune.Finalist) int {
	if st.Final != nil || best.Stop.Clock != problem.Epochs {
		return bestEnd(st, best).Step
	}
	perEpoch := float64(train.StepsIn(st.EpochRows(), best.Spec.Batch))
	return min(int(best.Stop.Amount*perEpoch), cmp.Or(best.Spec.Stop, math.MaxInt))
}

func (v *verdict) cost(end history.Point) string {
	text := look.Counted(end.Step, "step")
	if !v.IsSurface() {
		text = fmt.Sprintf("%s, %s", amount(problem.ForEpochs(end.Epoch)), text)
	}
	return fmt.Sprintf("%s, %s of compute time", text, look.Seconds(end.Seconds))
}

// amount is a budget in words.
func amount(b problem.Budget) string {
	if b.Clock == problem.Time {
		return look.Seconds(b.Amount)
	}
	unit := string(b.Clock)
	if b.Amount == 1 {
		unit = strings.TrimSuffix(unit, "s")
	}
	return OnClock(b.Clock, b.Amount) + " " + unit
}

// gridTrial is the trial that a finalist came from, which had the whole budget.
func gridTrial(st tune.State, f tune.Finalist) tune.Trial {
	trial, _ := Heat{State: st}.At(Cell{Arm: f.Arm, Rung: f.Rung})
	return trial
}

func (v *verdict) sayStop() {
	const noticeable = 0.02
	trial, whole := gridTrial(v.State, v.best), amount(v.Spec.Budget)
	switch {
	case v.ValidationRows == 0 || v.best.Spec.Schedule != optim.Constant:
	case v.best.Stop == v.Spec.Budget && trial.Judged.Step < trial.End.Step:
		v.say("stop", "after all %s: stopping sooner gains nothing beyond noise", whole)
	case v.best.Stop == v.Spec.Budget:
		v.say("stop", "after all %s: it was at its best at the end, so more might help", whole)
	case v.Excess(trial.End.TestLoss, v.best.Loss) > noticeable:
		v.say("stop", "after %s: after all %s its validation loss was up to %s", amount(v.best.Stop), whole, look.Loss(trial.End.TestLoss))
	default:
		v.say("stop", "after %s: going on to %s gains nothing", amount(v.best.Stop), whole)
	}
}

func (v *verdict) sayRates() {
	if low, high := v.GoodRates(v.best); low < high {
		v.say("rates", "%s to %s do about as well", look.Short(low, 3), look.Short(high, 3))
	} else if len(v.Row(v.best.Arm)) > 1 {
		v.say("rates", "no other that was tried does as well")
	}
}

func (v *verdict) sayDoubts() {
	const nextToGuessing = 0.97
	if !v.IsSurface() && v.best.Loss > nextToGuessing*v.Unlearnt {
		v.say("but", "always guessing has a loss of %s, so the model has learnt next to nothing", look.Loss(v.Unlearnt))
	}
	if v.Final != nil && v.TestRows > 0 && v.Final.Lane().Curve.Last().TestError >= v.Guess.Error {
		v.say("but", "its %s is no lower than that of always guessing", TestError(v.Setup).Name)
	}
	if math.IsNaN(v.Floor) {
		v.say("but", "the function has no known floor, so the lowest loss may only be the quickest fall")
	}
	if v.OnTheEdge(v.best) {
		v.say("but", "the next higher rate diverged, so leave room if the race is to be longer or the data different")
	}
	if v.Final != nil {
		if warning := Warning(v.Final.Lane()); warning != "" {
			v.say("but", "on all the training rows it ends with its %s", warning)
		}
	} else if v.Done {
		v.say("but", "every finalist diverged on all the training rows: try a lower rate")
	}
}

func (v *verdict) sayTest() {
	if v.Final == nil || v.TestRows == 0 {
		return
	}
	end, wrong := v.Final.Lane().Curve.Last(), TestError(v.Setup)
	scores := fmt.Sprintf("loss %s, %s %s (guessing: %s)",
		look.Loss(end.TestLoss), strings.TrimPrefix(wrong.Name, "test "), wrong.Format(end.TestError), GuessedError(v.Setup))
	if v.HasAUC() {
		scores += ", AUC " + look.Short(v.Final.AUC, 3)
	}
	if v.HasR2() {
		scores += ", R² " + look.Short(v.R2(end.TestError), 3)
	}
	v.say("test", "%s, on %s that had no part in the choice", scores, look.Counted(v.TestRows, "row"))
}

func (v *verdict) sayBatch() {
	if !slices.ContainsFunc(v.Arms, func(arm tune.Arm) bool { return arm.Spec.Batch != v.best.Spec.Batch }) {
		return
	}
	largest := v.LargestBatch(v.ranking)
	batch := problem.BatchText(largest.Spec.Batch)
	switch {
	case largest.Spec.Batch != v.best.Spec.Batch:
		v.say("batch", "%s is the largest that does as well, with %s: %s", batch, Setting(v.State, largest.Spec), v.result(largest))
	case slices.ContainsFunc(v.Arms, func(arm tune.Arm) bool { return arm.Spec.Batch > largest.Spec.Batch }):
		v.say("batch", "%s is the largest that does as well", batch)
	default:
		v.say("batch", "%s is the largest that was tried, and no smaller one does clearly better", batch)
	}
}

func (v *verdict) sayAdditions() {
	const clearly = 0.25
	for _, added := range v.Additions {
		switch setting := Setting(v.State, added.Spec); {
		case added.Helps:
			v.say(added.Key, "helps, with %s: %s", setting, v.result(added.Finalist))
		case added.Diverged:
			v.say(added.Key, "adds nothing: every trial with one diverged")
		case v.IsSurface():
			v.say(added.Key, "adds nothing")
		case v.Excess(added.Loss, v.best.Loss) > clearly:
			v.say(added.Key, "did worse: at best %s, with %s", look.Loss(added.Loss), setting)
		default:
			v.say(added.Key, "adds nothing beyond noise: at best %s, with %s", look.Loss(added.Loss), setting)
		}
	}
}

func (v *verdict) sayRivals() {
	rivals := v.ranking[1:]
	if slices.ContainsFunc(rivals, func(f tune.Finalist) bool { return f.Tied }) {
		if v.ValidationRows > 0 {
			v.say("a tie", "the gap to those marked tied could be the luck of the validation rows, which ± leaves out")
		} else {
			v.say("a tie", "the gap to those marked tied is too small to matter")
		}
	}
	for _, f := range rivals {
		label := "behind"
		if f.Tied {
			label = "tied"
		} else if f.Erratic {
			label = "erratic"
		}
		v.say(label, "%s: %s", Setting(v.State, f.Spec), v.result(f))
	}
}

// result is a setting's loss, with its spread and where it stopped.
func (v *verdict) result(f tune.Finalist) string {
	const rounding = 1e-6
	text := look.Loss(f.Loss)
	if gap := f.Loss - v.best.Loss; gap > 0 && !f.Tied && text == look.Loss(v.best.Loss) {
		text += fmt.Sprintf(" (%s more)", look.Short(gap, 2))
	}
	if f.Runs > 1 && !(v.IsSurface() && f.Spread <= rounding*math.Abs(f.Loss)) { // there, seeds seldom change anything
		spread := f.Spread
		if spread < rounding*math.Abs(f.Loss) {
			spread = 0
		}
		text += fmt.Sprintf(" ± %s on %d seeds", look.Short(spread, 2), f.Runs)
	}
	if f.Failures > 0 {
		text += fmt.Sprintf(", of which %d diverged", f.Failures)
	}
	if f.Stop != v.best.Stop {
		text += ", after " + amount(f.Stop)
	}
	if !v.IsSurface() && f.Loss > v.Unlearnt {
		text += ", worse than guessing"
	}
	return text
}

// replay is the command that races a finalist as far as its stop.
func replay(st tune.State, f tune.Finalist) string {
	setup := *st.Setup
	setup.Given.Budget = f.Stop
	f.Spec.Name = ""
	return Command(&setup, f.Spec)
}

// VerdictLines wraps the verdict to a width, but for what is to be pasted.
func VerdictLines(theme look.Theme, st tune.State, width int, wrapAll bool) (lines []string) {
	const indent = 9
	for _, e := range verdictOf(st) {
		label, parts := e.label, []string{e.text}
		if wrapAll || !e.code {
			parts = look.Wrap(theme.Spell(e.text), width-indent)
		}
		for _, part := range parts {
			if e.label == "best" {
				part = theme.Paint(look.Strong, part)
			}
			lines = append(lines, theme.Paint(look.Accent, look.Fit(label, indent))+part)
			label = ""
		}
	}
	return lines
}

// Search writes all that `tune` shows without a screen.
func (p Page) Search(st tune.State) error {
	done, _ := st.Count()
	blocks := [][]string{{
		p.Theme.Paint(look.Strong, Title(st.Setup)),
		fmt.Sprintf("%s of up to %s, in %s; %s by rate and batch size",
			look.Counted(done, "run"), amount(st.Spec.Budget), look.Seconds(st.Elapsed.Seconds()), JudgedOn(st)),
	}}
	heat := Heat{State: st, Theme: p.Theme}
	for lane := range heat.Maps() {
		pane := heat.Map(lane, min(p.Width, 80))
		blocks = append(blocks, append([]string{p.Theme.Paint(look.Strong, pane.Title)}, pane.Lines...))
	}
	return p.Print(append(blocks, []string{HeatLegend(p.Theme)}, VerdictLines(p.Theme, st, p.Width, false))...)
}
