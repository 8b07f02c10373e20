package dashboard

import (
	"math"
	"slices"
	"strings"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/report"
	"descent/tui/screen"
)

func (d *Dashboard) header(width int) string {
	s := d.now
	at := s.Rear(s.Racing())
	if l := &s.Lanes[d.lane()]; s.Paused && l.On && !l.Done() { // single steps take lanes apart
		at = l.At(s.Clock)
	}
	position := map[engine.Clock]string{engine.Epochs: "epoch ", engine.Steps: "step ", engine.Time: "compute "}[s.Clock]
	if s.Clock == engine.Epochs && at >= 1 && !s.Paused {
		at = math.Floor(at)
	}
	if position += report.OnClock(s.Clock, at); s.Clock == s.Budget.Clock {
		position += "/" + report.OnClock(s.Clock, s.Budget.Amount)
	}
	speed := "×" + look.Short(math.Ldexp(1, s.Speed), 3)
	if s.Speed == engine.FullSpeed {
		speed = "full speed"
	} else if s.Speed < 0 {
		speed = "×1/" + look.Count(1<<-s.Speed)
	}
	return screen.TitleBar(d.theme, report.Title(s.Setup), d.theme.Paint(look.Strong, d.state())+d.theme.Paint(look.Dim, " · "+position+" · "+speed), width)
}

func (d *Dashboard) state() string {
	s := d.now
	switch {
	case len(s.Racing()) == 0:
		return "no lane is on"
	case s.Over():
		return "finished"
	case slices.ContainsFunc(s.Lanes, func(l engine.Lane) bool { return l.On && !l.Spec.HasRate() }):
		return "choosing rates"
	case s.Paused && s.Settled:
		return "paused"
	case s.Paused:
		return "working"
	}
	return "running"
}

// band is a lesson's caption, or what was decided about a file.
func (d *Dashboard) band(width, height int) (lines []string) {
	text, ink, most := strings.Join(d.now.Notes, " "), look.Dim, min(4, height/12)
	if d.caption != nil {
		text, ink, most = d.caption(d.problem, d.now), look.Plain, min(4, height/6)
	} else if d.inspect || d.zoomed {
		return nil
	}
	if text == "" || most == 0 {
		return nil
	}
	wrapped := look.Wrap(d.theme.Spell(text), width-2)
	if len(wrapped) > most {
		const more = " (? for more)"
		wrapped = wrapped[:most]
		wrapped[most-1] = look.Cut(wrapped[most-1]+"…", width-2-len(more)) + more
	}
	for _, line := range wrapped {
		lines = append(lines, " "+d.theme.Paint(ink, line))
	}
	// A caption's figures change its length, and the panes shouldn't jump.
	if d.bandHeight = min(most, max(d.bandHeight, len(lines))); d.caption != nil {
		lines = append(lines, make([]string, d.bandHeight-len(lines))...)
	}
	return lines
}

func (d *Dashboard) footer(width int) []string {
	if d.prompt != nil {
		return d.prompt.lines(d.theme, width)
	}
	if d.message != "" {
		return look.Wrap(" "+d.message, width)
	}
	var all []screen.Hint
	for _, b := range bindings {
		if h := (screen.Hint{Key: strings.TrimRight(b.label, " →←"), Word: b.hint, Rank: b.rank}); h.Word != "" {
			switch {
			case h.Key == "space" && d.now.Paused:
				h.Word = "resume"
			case h.Key == "space" && d.now.Over():
				h = screen.Hint{Key: "r", Word: "restart", Rank: 1}
			case h.Key == "r" && d.now.Over() && !d.now.Paused:
				continue
			case h.Key == "i" && d.inspect:
				all = append(all, screen.Hint{Key: "j k", Word: "lane", Rank: 2})
				h = screen.Hint{Key: "i", Word: "close", Rank: 1}
			case h.Key == "z" && d.zoomed:
				h = screen.Hint{Key: "z", Word: "all panes", Rank: 1}
			case h.Key == "?" && d.help:
				h.Word = "close"
			}
			all = append(all, h)
		}
	}
	return []string{screen.Footer(d.theme, width, all...)}
}
