package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"descent/engine/optim"
	"descent/engine/problem"
	"descent/engine/tune"
	"descent/tui/flags"
	"descent/tui/look"
)

// Setting is a lane's spec as short as it can be.
func Setting(st tune.State, s problem.LaneSpec) string {
	s.Name = ""
	return s.Brief(st.Setup)
}

// JudgedOn names the loss that trials are compared by.
func JudgedOn(st tune.State) string {
	if st.ValidationRows == 0 {
		return "train loss"
	}
	return "validation loss"
}

// Verdict is labelled lines, the weightiest first.
func Verdict(st tune.State) (lines [][2]string) {
	add := func(label, format string, args ...any) {
		lines = append(lines, [2]string{label, fmt.Sprintf(format, args...)})
	}
	ranking := st.Ranking()
	done, planned := st.Count()
	if !st.Done {
		add("partial", "%d of about %d runs, so this may change", done, planned)
	}
	if len(ranking) == 0 {
		if done > 0 {
			add("no best", "every trial diverged. Try lower rates or leave lr out, and let the data be standardised.")
		}
		return lines
	}
	best := ranking[0]
	add("best", "%s: %s %s", Setting(st, best.Spec), JudgedOn(st), spread(best))
	if low, high := st.GoodRates(best); low < high {
		add("rates", "%s to %s do about as well", look.Short(low, 3), look.Short(high, 3))
	} else if len(st.Row(best.Arm)) > 1 {
		add("rates", "no other that was tried does as well")
	}
	if slices.ContainsFunc(ranking[1:], func(f tune.Finalist) bool { return f.Tied }) {
		add("a tie", "within the noise of those below; training loss and steps decided")
	}
	for _, f := range ranking[1:] {
		label := "behind"
		if f.Tied {
			label = "tied"
		}
		add(label, "%s: %s", Setting(st, f.Spec), spread(f))
	}
	if st.Baseline > 0 && best.Loss > 0.97*st.Baseline {
		add("but", "always guessing has a loss of %s, so the model has learnt next to nothing", look.Loss(st.Baseline))
	}
	if st.Done && st.Final == nil {
		add("but", "every finalist diverged on all the training rows: try a lower rate")
	}
	end := best.End
	if st.Final != nil {
		if end = st.Final.End; st.TestRows > 0 {
			wrong := TestError(st.Setup)
			add("test", "loss %s, %s %s, on %s that had no part in the choice",
				look.Loss(end.TestLoss), strings.TrimPrefix(wrong.Name, "test "), wrong.Format(end.TestError), look.Counted(st.TestRows, "row"))
		}
	}
	add("cost", "%s epochs, %s, %s of compute time", look.Epoch(end.Epoch), look.Counted(end.Step, "step"), look.Seconds(end.Seconds))
	add("replay", "%s", replay(st, best.Spec))
	add("torch", "%s", Torch(best.Spec))
	if !st.IsSurface() {
		add("with", "%s", assumptions(st.Setup, best.Spec))
		add("scope", "this holds for the model raced (%s) at this budget; another may want other settings", st.Spec.Model)
	}
	return lines
}

func replay(st tune.State, s problem.LaneSpec) string {
	s.Name = ""
	return Command(st.Setup, s)
}

func spread(f tune.Finalist) string {
	text := look.Loss(f.Loss)
	if f.Runs > 1 && f.Loss > 0 { // a spread of rounding errors is none
		text += fmt.Sprintf(" ± %s on %d seeds", look.Short(math.Round(f.Spread/f.Loss*1e6)*f.Loss/1e6, 2), f.Runs)
	}
	if f.Failures > 0 {
		text += fmt.Sprintf(", of which %d diverged", f.Failures)
	}
	return text
}

// VerdictLines wraps the verdict to a width, but for what is to be pasted.
func VerdictLines(theme look.Theme, st tune.State, width int, wrapAll bool) (lines []string) {
	const indent = 9
	for _, entry := range Verdict(st) {
		label, parts := entry[0], []string{entry[1]}
		if wrapAll || label != "replay" && label != "torch" {
			parts = look.Wrap(theme.Spell(entry[1]), width-indent)
		}
		for _, part := range parts {
			if entry[0] == "best" {
				part = theme.Paint(look.Strong, part)
			}
			lines, label = append(lines, theme.Paint(look.Accent, look.Fit(label, indent))+part), ""
		}
	}
	return lines
}

// Torch is the torch.optim call that matches a lane.
func Torch(s problem.LaneSpec) string {
	return s.Optimizer.Torch(s.Keys)
}

// assumptions is what must be so for the torch line to take the same steps.
func assumptions(p *problem.Setup, s problem.LaneSpec) string {
	loss := "0.5 * mse_loss"
	switch {
	case p.Spec.Model == "sigmoid":
		loss += " after a sigmoid"
	case len(p.Classes) == 2:
		loss = "binary_cross_entropy_with_logits"
	case len(p.Classes) > 2:
		loss = "cross_entropy"
	}
	if s.L2() > 0 && s.Optimizer.TorchOmitsL2 {
		loss += fmt.Sprintf(" plus %g/2 of the squared parameters", s.L2())
	}
	parts := []string{fmt.Sprintf("batch_size=%d", min(s.Batch, p.TrainRows)), fmt.Sprintf("%s, reduction=%q", loss, p.Spec.Reduction)}
	switch file := p.Spec.File; {
	case file.Path == "":
		parts = append(parts, "the problem's own inputs")
	case file.PCA > 0:
		parts = append(parts, fmt.Sprintf("%d standardised principal components", file.PCA))
	case file.NoStandardize:
		parts = append(parts, "features as they are in the file")
	default:
		parts = append(parts, "features standardised on the training rows")
	}
	if !p.Classifies() && (p.Target.Mean != 0 || p.Target.Scale != 1) {
		parts = append(parts, "the target standardised")
	}
	if s.Schedule != optim.Constant {
		parts = append(parts, fmt.Sprintf("a %s decay to 0, stepped every batch", s.Schedule))
	}
	return strings.Join(parts, "; ")
}

// Search writes all that `tune` shows without a screen.
func (p Page) Search(st tune.State) error {
	done, _ := st.Count()
	blocks := [][]string{{
		p.Theme.Paint(look.Strong, Title(st.Setup)),
		fmt.Sprintf("%s of %s each, in %s; %s by rate and batch size",
			look.Counted(done, "run"), flags.Amount(st.Spec.Budget)+map[problem.Clock]string{problem.Epochs: " epochs", problem.Steps: " steps"}[st.Spec.Budget.Clock],
			look.Seconds(st.Elapsed.Seconds()), JudgedOn(st)),
	}}
	heat := Heat{State: st, Theme: p.Theme}
	for lane := range heat.Maps() {
		pane := heat.Map(lane, min(p.Width, 80))
		blocks = append(blocks, append([]string{p.Theme.Paint(look.Strong, pane.Title)}, pane.Lines...))
	}
	return p.Print(append(blocks, []string{HeatLegend(p.Theme)}, VerdictLines(p.Theme, st, p.Width, false))...)
}
