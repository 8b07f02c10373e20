// Descent races gradient-descent optimizers side by side in a terminal.
package main

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"descent/engine"
	"descent/engine/dataset"
	"descent/engine/optim"
	"descent/tui/complete"
	"descent/tui/launch"
	"descent/tui/lesson"
)

const about = `Race gradient-descent optimizers side by side.

Examples:

	descent                             the lecture's neuron, in the dashboard
	descent mnist-pca                   real digits
	descent sales.csv --target revenue  your own table
	descent spiral -l adam -l nesterov,batch=32,lr=0.05
	descent run sales.csv --json        the same race with no screen
	descent tune sales.csv              the best optimizer, batch size and rate
	descent lesson momentum             a prepared race with a caption`

type cli struct {
	Version kong.VersionFlag `help:"Print the version."`
	ASCII   bool             `name:"ascii" help:"Draw with ASCII only."`

	Watch      watchCommand      `cmd:"" default:"withargs" help:"Show a race in the dashboard. The word watch may be left out."`
	Run        runCommand        `cmd:"" help:"Race with no screen: tables and a chart, or --json, or --csv."`
	Tune       tuneCommand       `cmd:"" help:"Find the best optimizer, batch size and learning rate."`
	Lesson     lessonCommand     `cmd:"" help:"Show a prepared race with a caption, or list them."`
	Resume     resumeCommand     `cmd:"" help:"Go on with a saved race."`
	List       listCommand       `cmd:"" help:"List the problems, the optimizers and their settings."`
	Completion completionCommand `cmd:"" help:"Print the line that turns on completion in a shell."`
}

type budgetFlags struct {
	Epochs *int           `group:"Budget of each lane" xor:"budget" placeholder:"N" help:"Passes over the training rows."`
	Steps  *int           `group:"Budget of each lane" xor:"budget" placeholder:"N" help:"Updates."`
	Time   *time.Duration `group:"Budget of each lane" xor:"budget" placeholder:"5s" help:"Compute time."`
}

func (f budgetFlags) budget() engine.Budget {
	switch {
	case f.Epochs != nil:
		return engine.Budget{Clock: engine.Epochs, Amount: float64(*f.Epochs)}
	case f.Steps != nil:
		return engine.Budget{Clock: engine.Steps, Amount: float64(*f.Steps)}
	case f.Time != nil:
		return engine.Budget{Clock: engine.Time, Amount: f.Time.Seconds()}
	}
	return engine.Budget{}
}

type specFlags struct {
	Lane       []string `group:"Race" short:"l" sep:"none" placeholder:"SPEC" suggest:"$optimizers" help:"One racer, as in nesterov,batch=32,lr=0.05. Repeat it."`
	Model      string   `group:"Race" placeholder:"MODEL" suggest:"linear sigmoid mlp:128" help:"linear, sigmoid or mlp:128,64."`
	Activation string   `group:"Race" placeholder:"relu|tanh" suggest:"relu tanh" help:"Of an MLP."`
	Seed       uint64   `group:"Race" default:"${seed}" help:"For start values, shuffles and the split."`
	Init       string   `group:"Race" placeholder:"VALUES" suggest:"zeros random" help:"zeros, random or V1,V2,…, layer by layer: weights, then biases."`
	Reduction  string   `group:"Race" placeholder:"mean|sum" suggest:"mean sum" help:"Average or add a batch's gradients."`
	NoShuffle  bool     `group:"Race" help:"Keep the rows in stored order."`
	Precision  int      `group:"Race" placeholder:"32|64" suggest:"32 64" help:"Bits in a number; 32 for large problems."`
	budgetFlags

	Target        string   `group:"Data files" placeholder:"COL" help:"What to predict: a name, a number from 1, or an .npz array."`
	Drop          []string `group:"Data files" placeholder:"COL" help:"Columns to leave out."`
	Keep          []string `group:"Data files" placeholder:"COL" help:"Columns to use although they look like identifiers or names."`
	Labels        string   `group:"Data files" placeholder:"FILE" help:"Targets kept in a file of their own."`
	Task          string   `group:"Data files" placeholder:"TASK" suggest:"regression classification" help:"regression or classification."`
	Holdout       *float64 `group:"Data files" placeholder:"0.2" help:"The share of rows to test on."`
	Test          string   `group:"Data files" placeholder:"FILE" help:"Test on this file's rows instead."`
	NoStandardize bool     `group:"Data files" help:"Leave the columns unscaled."`
	PCA           int      `group:"Data files" name:"pca" placeholder:"N" help:"Train on so many principal components."`
}

func (f specFlags) spec(problem string) engine.Spec {
	return engine.Spec{
		Problem: problem, Lanes: f.Lane, Budget: f.budget(), Seed: f.Seed, Init: f.Init, Reduction: f.Reduction,
		NoShuffle: f.NoShuffle, Model: f.Model, Activation: f.Activation, Precision: f.Precision,
		File: dataset.Options{
			Target: f.Target, Drop: f.Drop, Keep: f.Keep, Labels: f.Labels, Test: f.Test, Task: dataset.Task(f.Task),
			Holdout: f.Holdout, NoStandardize: f.NoStandardize, PCA: f.PCA,
		},
	}
}

type formatFlags struct {
	JSON bool `group:"Output" xor:"format" name:"json" help:"Write the results as JSON."`
	CSV  bool `group:"Output" xor:"format" name:"csv" help:"Write the results as CSV."`
}

type sessionFlags struct {
	formatFlags
	Params bool   `group:"Output" help:"Write JSON with the final parameters."`
	Save   string `group:"Output" placeholder:"FILE" help:"Where the race is saved."`
	Paused bool   `group:"Output" help:"Open the dashboard paused."`
}

func (f sessionFlags) session(c *cli) launch.Session {
	out := launch.Output{JSON: f.JSON || f.Params && !f.CSV, CSV: f.CSV, Params: f.Params, ASCII: c.ASCII}
	return launch.Session{Output: out, SavePath: f.Save, Paused: f.Paused}
}

type watchCommand struct {
	Problem string `arg:"" optional:"" suggest:"$problems" help:"A built-in problem or a data file; - is standard input."`
	specFlags
	sessionFlags
}

func (w *watchCommand) race(ctx context.Context, c *cli, headless bool) error {
	s := w.session(c)
	s.Open, s.Headless = launch.Fresh(w.spec(w.Problem)), headless
	return s.Run(ctx)
}

func (w *watchCommand) Run(ctx context.Context, c *cli) error { return w.race(ctx, c, false) }

type runCommand struct{ watchCommand }

func (r *runCommand) Run(ctx context.Context, c *cli) error { return r.race(ctx, c, true) }

type tuneCommand struct {
	Problem string `arg:"" suggest:"$problems" help:"A built-in problem or a data file; - is standard input."`
	specFlags
	formatFlags
}

func (t *tuneCommand) Run(ctx context.Context, c *cli) error {
	return launch.Tune(ctx, t.spec(t.Problem), launch.Output{JSON: t.JSON, CSV: t.CSV, ASCII: c.ASCII})
}

type lessonCommand struct {
	Name string `arg:"" optional:"" suggest:"$lessons" help:"One of ${lessons}."`
	sessionFlags
}

func (l *lessonCommand) Run(ctx context.Context, c *cli) error {
	return l.session(c).Teach(ctx, l.Name)
}

type resumeCommand struct {
	File string `arg:"" optional:"" help:"A saved race; the latest if left out."`
	budgetFlags
	sessionFlags
}

func (r *resumeCommand) Run(ctx context.Context, c *cli) error {
	return r.session(c).Resume(ctx, r.File, r.budget())
}

type listCommand struct{}

func (listCommand) Run(c *cli) error { return launch.Output{ASCII: c.ASCII}.Page().List() }

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" suggest:"bash zsh fish" help:"bash, zsh or fish."`
}

func (c completionCommand) Run() error {
	_, err := fmt.Println(complete.Scripts[c.Shell])
	return err
}

func names[T any](all []T, name func(T) string) string {
	words := make([]string, len(all))
	for i, item := range all {
		words[i] = name(item)
	}
	return strings.Join(words, " ")
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "0.1.0"
}

// rawString keeps a path's bytes, where kong would mend those that aren't UTF-8.
func rawString(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(fmt.Sprint(token.Value))
	return err
}

// help gives the default command's flags at the top too, as it needs no name.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	if root := ctx.Model.Node; ctx.Selected() == nil || ctx.Selected() == root.DefaultCmd {
		root.Flags = append(root.Flags, root.DefaultCmd.Flags...)
		ctx.Path = ctx.Path[:1]
	}
	return kong.DefaultHelpPrinter(options, ctx)
}

func main() {
	var c cli
	parser := kong.Must(&c, kong.Name("descent"), kong.Description(about), kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Help(help), kong.KindMapper(reflect.String, kong.MapperFunc(rawString)),
		kong.BindTo(launch.UntilSignal(), (*context.Context)(nil)), kong.Vars{
			"version":    "descent " + version(),
			"seed":       fmt.Sprint(engine.DefaultSeed),
			"problems":   names(engine.Builtins, func(b engine.Builtin) string { return b.Name }),
			"optimizers": "sgd " + names(optim.All, func(o *optim.Optimizer) string { return o.Name }),
			"lessons":    names(lesson.All(), func(l lesson.Lesson) string { return l.Name }),
		})
	if line, ok := os.LookupEnv("COMP_LINE"); ok {
		for _, word := range complete.Words(parser.Model, line) {
			fmt.Println(word)
		}
		return
	}
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		err = engine.SpecError(err.Error() + " (descent --help lists the commands and flags)")
	} else {
		err = command.Run(&c)
	}
	os.Exit(launch.Fail(err))
}
