package flags

// Format is the flags that ask for results that a program can read.
type Format struct {
	JSON bool `group:"Output" xor:"format" name:"json" help:"Write the results as JSON."`
	CSV  bool `group:"Output" xor:"format" name:"csv" help:"Write the results as CSV."`
}

// Showing is the flags that say how a race is shown and kept. They change no
// result, so they are no part of its spec.
type Showing struct {
	SavePath string `group:"Output" name:"save" placeholder:"FILE" help:"Where the race is saved."`
	Optimum  bool   `group:"Output" help:"Also find the lowest training loss that the model can reach."`
	Plot     string `group:"Output" placeholder:"FILE" help:"Draw the race as .svg or .png, or animate it as .gif."`
	Fine     bool   `group:"Output" help:"Draw the curves in braille."`
	Paused   bool   `group:"Output" help:"Open the dashboard paused."`
}

// Session is the flags of every command that runs one race.
type Session struct {
	Format
	Params bool `group:"Output" help:"Write JSON with the final parameters."`
	Showing
}

// Watch is the whole command line of a new race.
type Watch struct {
	Problem string `arg:"" optional:"" suggest:"$problems" help:"A built-in problem, a data file or a formula such as 'x^2+y^2'; - is standard input."`
	Race
	Session
}
