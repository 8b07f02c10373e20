package dashboard

import (
	"slices"

	"descent/engine"
	"descent/tui/report"
)

// A binding is some keys, their line of help and what they do.
type binding struct {
	keys        string // their names, with spaces between
	label, help string
	hint        string // in the footer
	rank        int    // the footer drops the highest first
	do          action
}

type action func(d *Dashboard, v *view, key string)

// bindings drives the keys, the footer and the help.
var bindings = []binding{
	{keys: "space", label: "space", help: "pause or resume", hint: "pause", rank: 1, do: (*Dashboard).goOn},
	{keys: "n right", label: "n →", help: "one update, in every lane", hint: "step", rank: 2, do: sends(engine.Step)},
	{keys: "e", label: "e", help: "finish the epoch", hint: "epoch", rank: 6, do: sends(engine.FinishEpoch)},
	{keys: "b left", label: "b ←", help: "undo one update", hint: "back", rank: 4, do: sends(engine.StepBack)},
	{keys: "+ = - _", label: "+ -", help: "faster, slower", hint: "speed", rank: 12, do: (*Dashboard).changeSpeed},
	{keys: "r", label: "r", help: "restart with these settings", hint: "restart", rank: 14, do: (*Dashboard).restart},
	{keys: "u", label: "u", help: "undo the restart", do: (*Dashboard).undo},
	{keys: "1 2 3 4 5 6 7 8 9", label: "1-9", help: "switch a lane on or off", hint: "lanes", rank: 3, do: (*Dashboard).toggleNumbered},
	{keys: "up down k j", label: "↑ ↓ k j", help: "select a lane, or scroll", do: (*Dashboard).move},
	{keys: "pgup pgdown home end", do: (*Dashboard).move},
	{keys: "enter", label: "enter", help: "switch the selected lane", do: (*Dashboard).toggleSelected},
	{keys: "[ ]", label: "[ ]", help: "halve, double its rate", do: (*Dashboard).scaleRate},
	{keys: "{ }", label: "{ }", help: "halve, double its batch", do: (*Dashboard).scaleBatch},
	{keys: "c", label: "c", help: "copy it as it is now", hint: "copy", rank: 13, do: (*Dashboard).copyLane},
	{keys: "a", label: "a", help: "add a lane", hint: "add", rank: 11, do: (*Dashboard).openPrompt},
	{keys: "i", label: "i", help: "inspect its last step", hint: "inspect", rank: 5, do: (*Dashboard).toggleInspector},
	{keys: "s", label: "s", help: "open the playground", hint: "playground", rank: 6, do: (*Dashboard).openPlayground},
	{keys: "x", label: "x", help: "clock: epochs, steps, time", hint: "clock", rank: 7, do: sends(engine.NextClock)},
	{keys: "y", label: "y", help: "log or linear axis", do: (*Dashboard).toggleAxis},
	{keys: "m", label: "m", help: "next metric", hint: "metric", rank: 8, do: (*Dashboard).nextMetric},
	{keys: "t", label: "t", help: "train and test loss together", do: (*Dashboard).toggleTest},
	{keys: "g", label: "g", help: "fine curves, in braille", hint: "fine", rank: 9, do: (*Dashboard).toggleFine},
	{keys: ". ,", label: ". ,", help: "zoom the x axis in, out", do: (*Dashboard).zoomClock},
	{keys: "< >", label: "< >", help: "move along it", do: (*Dashboard).moveWindow},
	{keys: "h l H L", label: "h l H L", help: "read values at a cursor", do: (*Dashboard).moveCursor},
	{keys: "v", label: "v", help: "one chart a lane", hint: "split", rank: 9, do: (*Dashboard).toggleSplit},
	{keys: "f", label: "f", help: "the fit to the data", do: (*Dashboard).toggleFit},
	{keys: "tab shift+tab", label: "tab", help: "focus the next pane", hint: "pane", rank: 10, do: (*Dashboard).moveFocus},
	{keys: "z", label: "z", help: "give it the whole screen", hint: "zoom", rank: 10, do: (*Dashboard).toggleZoom},
	{keys: "esc", do: (*Dashboard).back},
	{keys: "w", label: "w", help: "save", do: (*Dashboard).save},
	{keys: "p", label: "p", help: "write a picture for a slide", do: (*Dashboard).writePicture},
	{keys: "?", label: "?", help: "open or close this help", hint: "help", do: (*Dashboard).toggleHelp},
	{keys: "ctrl+z", label: "ctrl+z", help: "suspend; fg comes back", do: (*Dashboard).cannotSuspend},
	{keys: "q ctrl+c", label: "q", help: "quit; the race is saved", hint: "quit"},
}

func sends(command func() engine.Command) action {
	return func(d *Dashboard, _ *view, _ string) { d.race.Send(command()) }
}

// sign is −1 for the keys that mean less, and +1 for the others.
func sign(key string) int {
	if slices.Contains([]string{"[", "{", "-", "_", "up", "k", "pgup", "home", "shift+tab", ",", "<", "h", "H"}, key) {
		return -1
	}
	return 1
}

// distance is how many lines a key moves by.
func distance(key string) int {
	const page, allTheWay = 10, 1 << 24
	switch key {
	case "home", "end":
		return sign(key) * allTheWay
	case "pgup", "pgdown":
		return sign(key) * page
	}
	return sign(key)
}

func (d *Dashboard) changeSpeed(_ *view, key string) { d.race.Send(engine.ChangeSpeed(sign(key))) }

func (d *Dashboard) toggleNumbered(_ *view, key string) {
	d.race.Send(engine.Toggle(int(key[0] - '1')))
}

func (d *Dashboard) toggleSelected(*view, string) { d.race.Send(engine.Toggle(d.selected)) }

func (d *Dashboard) scaleRate(_ *view, key string) {
	d.race.Send(engine.ScaleRate(d.selected, sign(key)))
}

func (d *Dashboard) scaleBatch(_ *view, key string) {
	d.race.Send(engine.ScaleBatch(d.selected, sign(key)))
}

func (d *Dashboard) copyLane(*view, string) { d.addLane(engine.Copy(d.selected)) }

func (d *Dashboard) openPrompt(*view, string) { d.prompt, d.help.open = newPrompt(), false }

func (d *Dashboard) toggleInspector(*view, string) { d.setInspector(!d.inspector.open) }

func (d *Dashboard) toggleAxis(*view, string) { d.linear = !d.linear }

func (d *Dashboard) toggleFine(v *view, _ string) {
	if v.Theme.ASCII {
		d.message = "fine curves need braille, which this terminal is taken to lack"
		return
	}
	d.fine = !d.fine
}

func (d *Dashboard) toggleTest(v *view, _ string) {
	if v.problem.TestRows == 0 {
		d.message = "this problem has no test rows"
		return
	}
	d.withTest, d.metric = !d.withTest, 0
}

func (d *Dashboard) toggleSplit(*view, string) { d.chart.split = !d.chart.split }

// cannotSuspend answers a ctrl+z that has come this far, as it does only without job control.
func (d *Dashboard) cannotSuspend(*view, string) {
	d.message = "there is no shell here to come back from; q saves the race, and descent resume goes on"
}

func (d *Dashboard) toggleZoom(*view, string) { d.zoomed = !d.zoomed }

func (d *Dashboard) toggleHelp(*view, string) { d.help.open, d.help.top = !d.help.open, 0 }

func (d *Dashboard) move(v *view, key string) {
	by := distance(key)
	if d.help.open {
		d.help.scroll(v, d.areaOf(v, chartPlace), by)
		return
	}
	if epochs := d.areaOf(v, epochsPlace); epochs.focused {
		d.epochs.scroll(v, epochs, by)
		return
	}
	order := listed(v)
	next := slices.Index(order, v.selected) + by
	d.selected = order[max(0, min(len(order)-1, next))]
}

func (d *Dashboard) addLane(command engine.Command) {
	d.race.Send(command)
	d.only = nil
	d.selected = d.laneCount
	d.laneCount++
}

func (d *Dashboard) setInspector(open bool) {
	d.inspector.setOpen(open)
	d.help.open, d.zoomed = false, false
	d.focus = chartPlace
}

func (d *Dashboard) nextMetric(v *view, _ string) {
	metrics := v.metrics()
	shown := slices.IndexFunc(metrics, func(m report.Metric) bool { return m.Name == v.metric.Name })
	d.metric, d.withTest = (shown+1)%len(metrics), false
	if len(metrics) == 1 {
		d.message = "this problem has only the training loss"
	}
}

func (d *Dashboard) toggleFit(v *view, _ string) {
	if !report.HasFit(v.now.Setup) {
		d.message = "the fit can be drawn for one or two features"
		return
	}
	d.fit.wanted = !d.fit.wanted
	d.chart.split, d.inspector.open = false, false
}

func (d *Dashboard) back(v *view, _ string) {
	switch {
	case d.help.open:
		d.help.open = false
	case v.gaze.narrowed() && !d.inspector.open:
		d.gaze = gaze{}
	case d.zoomed:
		d.zoomed = false
	case d.only != nil:
		d.only = nil
	default:
		d.setInspector(false)
	}
}
