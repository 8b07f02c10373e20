package dashboard

import (
	"math"
	"slices"
	"strings"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/train"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

func header(v *view) string {
	s := v.now
	at := s.Rear(s.Racing())
	if l := &s.Lanes[v.selected]; s.Paused && l.On && !l.Done() { // single steps take lanes apart
		at = l.At(s.Clock)
	}
	position := map[problem.Clock]string{problem.Epochs: "epoch ", problem.Steps: "step ", problem.Time: "compute ", problem.Passes: "pass "}[s.Clock]
	if (s.Clock == problem.Epochs || s.Clock == problem.Passes) && at >= 1 && !s.Paused {
		at = math.Floor(at)
	}
	position += report.OnClock(s.Clock, at)
	if s.Clock == s.Spec.Budget.Clock {
		position += "/" + report.OnClock(s.Clock, s.Spec.Budget.Amount)
	}
	speed := "×" + look.Short(math.Ldexp(1, s.Speed), 3)
	if s.Speed == engine.FullSpeed {
		speed = "full speed"
	} else if s.Speed < 0 {
		speed = "×1/" + look.Count(1<<-s.Speed)
	}
	status := v.Theme.Paint(look.Strong, state(v)) + v.Theme.Paint(look.Dim, " · "+position+" · "+speed)
	title := report.Title(s.Setup)
	if v.teaching != nil {
		title = v.teaching.Title + " · " + title
	}
	return screen.TitleBar(v.Theme, title, status, v.Width)
}

func state(v *view) string {
	s := v.now
	switch {
	case len(s.Racing()) == 0:
		return "no lane is on"
	case s.Over():
		return "finished"
	case slices.ContainsFunc(s.Lanes, func(l train.Lane) bool { return l.On && !l.Spec.HasRate() }):
		return "choosing rates"
	case s.Paused && s.Settled:
		return "paused"
	case s.Paused:
		return "working"
	}
	return "running"
}

func (d *Dashboard) footer(v *view) []string {
	if d.prompt != nil {
		return d.prompt.lines(v)
	}
	if d.message != "" {
		return look.Wrap(" "+d.message, v.Width)
	}
	var all []screen.Hint
	for _, b := range v.bindings {
		if h := (screen.Hint{Key: strings.TrimRight(b.label, " →←"), Word: b.hint, Rank: b.rank}); h.Word != "" {
			switch {
			case h.Key == "space" && v.teaching != nil && v.teaching.leadsOn(v.now):
				h.Word = "next scene"
			case h.Key == "space" && v.now.Paused:
				h.Word = "resume"
			case h.Key == "space" && v.now.Over():
				h = screen.Hint{Key: "r", Word: "restart", Rank: 1}
			case h.Key == "r" && v.now.Over() && !v.now.Paused:
				continue
			case h.Key == "i" && d.inspector.open:
				all = append(all, screen.Hint{Key: "j k", Word: "lane", Rank: 2})
				h = screen.Hint{Key: "i", Word: "close", Rank: 1}
			case h.Key == "z" && d.zoomed:
				h = screen.Hint{Key: "z", Word: "all panes", Rank: 1}
			case h.Key == "s" && !report.HasSurface(v.now.Setup):
				continue
			case h.Key == "?" && d.help.open:
				h.Word = "close"
			}
			all = append(all, h)
		}
	}
	return []string{screen.Footer(v.Theme, v.Width, all...)}
}
