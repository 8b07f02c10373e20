// Descent races gradient-descent optimizers side by side in a terminal.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"descent/engine/dataset"
	"descent/engine/memory"
	"descent/engine/optim"
	"descent/engine/problem"
	"descent/tui/complete"
	"descent/tui/flags"
	"descent/tui/launch"
	"descent/tui/lesson"
	"descent/tui/look"
)

const about = `Race gradient-descent optimizers side by side.

Examples:

	descent                             one neuron, in the dashboard
	descent mnist-pca                   real digits
	descent sales.csv --target revenue  your own table
	descent spiral -l adam -l nesterov,batch=32,lr=0.05
	descent 'x^2 + 10*y^2'              your own function
	descent run sales.csv --json        the same race with no screen
	descent tune sales.csv              the best optimizer, batch size and rate
	descent lesson momentum             a race that stops to explain itself; descent lesson lists them`

type cli struct {
	Version kong.VersionFlag `help:"Print the version."`
	ASCII   bool             `name:"ascii" help:"Draw with ASCII only."`

	Watch      watchCommand      `cmd:"" default:"withargs" help:"Show a race in the dashboard. The word watch may be left out."`
	Run        runCommand        `cmd:"" help:"Race with no screen: tables and a chart, or --json, or --csv."`
	Tune       tuneCommand       `cmd:"" help:"Find the best optimizer, batch size and learning rate."`
	Lesson     lessonCommand     `cmd:"" help:"Show a race that stops to explain itself, or list the lessons."`
	Resume     resumeCommand     `cmd:"" help:"Go on with a saved race."`
	Predict    predictCommand    `cmd:"" help:"Apply a saved lane to new rows, and write CSV."`
	Export     exportCommand     `cmd:"" help:"Write a saved lane's model, its data and a PyTorch script to a folder."`
	List       listCommand       `cmd:"" help:"List the problems, the optimizers and their settings, or print a rule file or a lesson."`
	Completion completionCommand `cmd:"" help:"Print what turns on completion in a shell."`
}

func (c *cli) session(f flags.Session) launch.Session {
	out := launch.Output{JSON: f.JSON || f.Params && !f.CSV, CSV: f.CSV, Params: f.Params, ASCII: c.ASCII}
	return launch.Session{Output: out, Showing: f.Showing}
}

type watchCommand struct{ flags.Watch }

func (w *watchCommand) race(ctx context.Context, c *cli, headless bool) error {
	s := c.session(w.Session)
	s.Open, s.Headless = launch.Fresh(w.Spec(w.Problem)), headless
	return s.Run(ctx)
}

func (w *watchCommand) Run(ctx context.Context, c *cli) error { return w.race(ctx, c, false) }

type runCommand struct{ watchCommand }

func (r *runCommand) Run(ctx context.Context, c *cli) error { return r.race(ctx, c, true) }

type tuneCommand struct {
	Problem string `arg:"" suggest:"$problems" help:"A built-in problem, a data file or a formula such as 'x^2+y^2'; - is standard input."`
	flags.Race
	flags.Format
	Save string `group:"Output" placeholder:"FILE" help:"Save the winner as a race, to resume, predict with or export."`
}

func (t *tuneCommand) Run(ctx context.Context, c *cli) error {
	return launch.Tune(ctx, t.Spec(t.Problem), t.Save, launch.Output{JSON: t.JSON, CSV: t.CSV, ASCII: c.ASCII})
}

type lessonCommand struct {
	Name string `arg:"" optional:"" suggest:"$lessons" help:"A lesson file of your own, or one of: ${lessons}."`
	flags.Session
}

func (l *lessonCommand) Run(ctx context.Context, c *cli) error {
	return c.session(l.Session).Teach(ctx, l.Name)
}

type resumeCommand struct {
	File string `arg:"" optional:"" help:"A saved race; the latest if left out."`
	flags.Limits
	flags.Session
}

func (r *resumeCommand) Run(ctx context.Context, c *cli) error {
	return c.session(r.Session).Resume(ctx, r.File, r.Budget())
}

type savedLane struct {
	Save string `arg:"" help:"A saved race."`
	Pick *int   `placeholder:"N" help:"The lane's number. Without it, the lane with the lowest test loss."`
}

type predictCommand struct {
	savedLane
	File  string   `arg:"" help:"The rows to predict for; - is standard input."`
	NA    []string `name:"na" placeholder:"V1,V2" suggest:"none" help:"The cells that mean missing, if not those of training."`
	Sheet string   `placeholder:"NAME" help:"Which sheet of a workbook to read."`
}

func (p *predictCommand) Run(ctx context.Context, c *cli) error {
	return launch.Output{ASCII: c.ASCII}.Predict(ctx, p.Save, dataset.Options{Path: p.File, NA: p.NA, Sheet: p.Sheet}, p.Pick)
}

type exportCommand struct {
	savedLane
	Folder string `arg:"" help:"Where to write model.json, data.npz and train.py."`
}

func (e *exportCommand) Run(ctx context.Context, c *cli) error {
	return launch.Output{ASCII: c.ASCII}.Export(ctx, e.Save, e.Folder, e.Pick)
}

type listCommand struct {
	Name string `arg:"" optional:"" suggest:"$sources" help:"An optimizer such as adam, or a lesson such as adam.toml. Its file is printed, ready to copy and change."`
}

func (l *listCommand) Run(c *cli) error {
	out := launch.Output{ASCII: c.ASCII}
	if l.Name == "" {
		return out.List()
	}
	return out.Source(l.Name)
}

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
	return "0.2.0"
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
	memory.CollectInTime()
	var c cli
	optimizers := "sgd " + names(optim.All, func(o *optim.Optimizer) string { return o.Name })
	parser := flags.NewParser(&c,
		kong.Description(about),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Help(help),
		kong.BindTo(launch.UntilSignal(), (*context.Context)(nil)),
		kong.Vars{
			"version":    "descent " + version(),
			"problems":   names(problem.Builtins, func(b problem.Builtin) string { return b.Name }),
			"optimizers": optimizers,
			"lessons":    strings.Join(lesson.Names, " "),
			"sources":    optimizers + " " + names(lesson.Names, func(name string) string { return name + lesson.Extension }),
		})
	if line, ok := os.LookupEnv("COMP_LINE"); ok {
		for _, word := range complete.Answer(parser.Model, line, os.Getenv("COMP_POINT"), os.Args[1:]) {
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
		err = flags.Explain(err, args)
	} else {
		c.ASCII = c.ASCII || look.OnlyASCII()
		err = command.Run(&c)
	}
	os.Exit(launch.Fail(err))
}
