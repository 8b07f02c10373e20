package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"descent/engine"
	"descent/engine/dataset"
)

// Command is the command line that races the given lanes on the same problem.
func Command(setup *engine.Setup, lanes ...engine.LaneSpec) string {
	s := setup.Given
	args := []string{"descent", cmp.Or(s.File.Path, s.Problem)}
	if args[1] != "-" && strings.HasPrefix(args[1], "-") {
		args[1] = "./" + args[1]
	}
	add := func(flag string, value any, given bool) {
		text := fmt.Sprint(value)
		switch {
		case !given:
		case value == true:
			args = append(args, "--"+flag)
		case strings.HasPrefix(text, "-"):
			args = append(args, "--"+flag+"="+text)
		default:
			args = append(args, "--"+flag, text)
		}
	}
	for _, text := range [][2]string{
		{"target", s.File.Target}, {"drop", strings.Join(s.File.Drop, ",")}, {"keep", strings.Join(s.File.Keep, ",")},
		{"labels", strings.TrimSuffix(s.File.Labels+","+s.File.TestLabels, ",")}, {"test", s.File.Test},
		{"task", string(s.File.Task)}, {"model", s.Model}, {"activation", s.Activation}, {"init", s.Init}, {"reduction", s.Reduction},
	} {
		add(text[0], text[1], text[1] != "")
	}
	if s.File.Holdout != nil {
		add("holdout", *s.File.Holdout, true)
	}
	add("no-standardize", true, s.File.NoStandardize)
	add("pca", s.File.PCA, s.File.PCA > 0)
	add("no-shuffle", true, s.NoShuffle)
	add("precision", s.Precision, s.Precision > 0)
	add("seed", s.Seed, s.Seed != engine.DefaultSeed)
	add(string(s.Budget.Clock), Amount(s.Budget), s.Budget.Clock != "")
	for _, lane := range lanes {
		args = append(args, "-l", lane.Brief(setup))
	}
	return dataset.Printable(shellescape.QuoteCommand(args))
}

// Amount is a budget as its flag takes it.
func Amount(b engine.Budget) string {
	if b.Clock == engine.Time {
		return strings.Replace(time.Duration(b.Amount*float64(time.Second)).String(), "µ", "u", 1)
	}
	return strconv.FormatFloat(b.Amount, 'f', -1, 64)
}

// Replay is the command that sets up the lanes that are on, as they now are.
func Replay(s engine.Snapshot) string {
	var lanes []engine.LaneSpec
	for _, i := range s.Racing() {
		lanes = append(lanes, s.Lanes[i].Current())
	}
	return Command(s.Setup, lanes...)
}
