package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"descent/engine"
	"descent/engine/dataset"
	"descent/tui/screen"
)

// A binding is a key, its line of help and what it does.
type binding struct {
	keys        []string
	label, help string
	hint        string // in the footer
	rank        int    // the footer drops the highest first
	do          func(d *Dashboard, key string)
}

func sends(command func() engine.Command) func(*Dashboard, string) {
	return func(d *Dashboard, _ string) { d.race.Send(command()) }
}

// sign is −1 for the keys that mean less, and +1 for the others.
func sign(key string) int {
	if slices.Contains([]string{"[", "{", "-", "_", "up", "k", "pgup", "home", "shift+tab"}, key) {
		return -1
	}
	return 1
}

func keys(names string) []string { return strings.Fields(names) }

// bindings drives the keys, the footer and the help.
var bindings = []binding{
	{keys("space"), "space", "pause or resume", "pause", 1, sends(engine.TogglePause)},
	{keys("n right"), "n →", "one update, in every lane", "step", 2, sends(engine.Step)},
	{keys("e"), "e", "finish the epoch", "epoch", 6, sends(engine.FinishEpoch)},
	{keys("b left"), "b ←", "undo one update", "back", 4, sends(engine.StepBack)},
	{keys("+ = - _"), "+ -", "faster, slower", "speed", 12, func(d *Dashboard, key string) { d.race.Send(engine.ChangeSpeed(sign(key))) }},
	{keys("r"), "r", "restart with these settings", "restart", 14, sends(engine.Restart)},
	{keys("1 2 3 4 5 6 7 8 9"), "1-9", "switch a lane on or off", "lanes", 3, func(d *Dashboard, key string) { d.race.Send(engine.Toggle(int(key[0] - '1'))) }},
	{keys("up down k j"), "↑ ↓ k j", "select a lane, or scroll", "", 0, func(d *Dashboard, key string) { d.move(sign(key)) }},
	{keys("pgup pgdown home end"), "", "", "", 0, (*Dashboard).leap},
	{keys("enter"), "enter", "switch the selected lane", "", 0, func(d *Dashboard, _ string) { d.race.Send(engine.Toggle(d.selected)) }},
	{keys("[ ]"), "[ ]", "halve, double its rate", "", 0, func(d *Dashboard, key string) { d.race.Send(engine.ScaleRate(d.selected, sign(key))) }},
	{keys("{ }"), "{ }", "halve, double its batch", "", 0, func(d *Dashboard, key string) { d.race.Send(engine.ScaleBatch(d.selected, sign(key))) }},
	{keys("c"), "c", "copy it as it is now", "copy", 13, func(d *Dashboard, _ string) { d.addLane(engine.Copy(d.selected)) }},
	{keys("a"), "a", "add a lane", "add", 11, func(d *Dashboard, _ string) { d.prompt, d.help = newPrompt(), false }},
	{keys("i"), "i", "inspect its last step", "inspect", 5, func(d *Dashboard, _ string) { d.setInspect(!d.inspect) }},
	{keys("x"), "x", "clock: epochs, steps, time", "clock", 7, sends(engine.NextClock)},
	{keys("y"), "y", "log or linear axis", "", 0, func(d *Dashboard, _ string) { d.linear = !d.linear }},
	{keys("m"), "m", "next metric", "metric", 8, (*Dashboard).nextMetric},
	{keys("v"), "v", "one chart a lane", "split", 9, func(d *Dashboard, _ string) { d.split = !d.split }},
	{keys("f"), "f", "the fit to the data", "", 0, (*Dashboard).toggleFit},
	{keys("tab shift+tab"), "tab", "focus the next pane", "pane", 10, func(d *Dashboard, key string) { d.moveFocus(sign(key)) }},
	{keys("z"), "z", "give it the whole screen", "zoom", 10, func(d *Dashboard, _ string) { d.zoomed = !d.zoomed }},
	{keys("esc"), "", "", "", 0, (*Dashboard).back},
	{keys("w"), "w", "save", "", 0, (*Dashboard).save},
	{keys("?"), "?", "open or close this help", "help", 0, func(d *Dashboard, _ string) { d.help, d.helpTop = !d.help, 0 }},
	{keys("q ctrl+c"), "q", "quit; the race is saved", "quit", 0, nil},
}

func (d *Dashboard) move(by int) {
	switch {
	case d.help:
		d.helpTop += by
	case d.focus == epochsPane:
		d.scrollEpochs(by)
	default:
		order := d.listed()
		d.selected = order[max(0, min(len(order)-1, slices.Index(order, d.lane())+by))]
	}
}

func (d *Dashboard) leap(key string) {
	if key == "home" || key == "end" {
		d.move(sign(key) << 24)
	} else {
		d.move(sign(key) * 10)
	}
}

func (d *Dashboard) addLane(command engine.Command) {
	if d.laneCount == engine.MaxLanes {
		d.message = fmt.Sprintf("a race has at most %d lanes", engine.MaxLanes)
		return
	}
	d.race.Send(command)
	d.selected, d.laneCount = d.laneCount, d.laneCount+1
}

func (d *Dashboard) setInspect(open bool) {
	d.inspect, d.help, d.zoomed, d.focus = open, false, false, chartPane
	d.inspection.forget()
}

func (d *Dashboard) nextMetric(string) {
	if d.metric = (d.metric + 1) % len(d.metrics()); len(d.metrics()) == 1 {
		d.message = "this problem has only the training loss"
	}
}

func (d *Dashboard) toggleFit(string) {
	if !d.hasFit() {
		d.message = "the fit can be drawn for one or two features"
		return
	}
	d.showFit, d.split, d.inspect = !d.showFit, false, false
}

func (d *Dashboard) back(string) {
	switch {
	case d.help:
		d.help = false
	case d.zoomed:
		d.zoomed = false
	default:
		d.setInspect(false)
	}
}

func (d *Dashboard) save(string) {
	d.message = "saving…"
	d.work = append(d.work, func() tea.Msg {
		path, err := d.saver.Keep(d.race.Flush())
		return screen.Outcome(func() (screen.Screen, tea.Cmd) {
			if d.message = "saved to " + dataset.Printable(path); err != nil {
				d.message = dataset.Printable(err.Error())
			}
			return nil, nil
		})
	})
}
