package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"descent/engine"
	"descent/tui/look"
	"descent/tui/report"
)

// titleBar is a screen's first line. The subject gives way to the state, part by part.
func titleBar(theme look.Theme, subject, state string, width int) string {
	parts := strings.Split(subject, " · ")
	for len(parts) > 1 && ansi.StringWidth(" descent  "+strings.Join(parts, " · ")+state)+3 > width {
		parts = parts[:len(parts)-1]
	}
	return look.Spread(" "+theme.Paint(look.Accent, "descent")+"  "+strings.Join(parts, " · "), state+" ", width)
}

func (d *dashboard) header(width int) string {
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
	return titleBar(d.theme, report.Title(s.Setup), d.theme.Paint(look.Strong, d.state())+d.theme.Paint(look.Dim, " · "+position+" · "+speed), width)
}

func (d *dashboard) state() string {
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
func (d *dashboard) band(width, height int) (lines []string) {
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

// A hint is a key and a word in a footer. The highest ranks are dropped first.
type hint struct {
	key, word string
	rank      int
}

func hints(theme look.Theme, width int, all ...hint) string {
	for {
		var parts []string
		for _, h := range all {
			parts = append(parts, h.key+" "+theme.Paint(look.Dim, h.word))
		}
		line := theme.Spell(" " + strings.Join(parts, "  "))
		last := slices.MaxFunc(all, func(a, b hint) int { return a.rank - b.rank })
		if ansi.StringWidth(line) <= width || last.rank == 0 {
			return line
		}
		all = slices.DeleteFunc(all, func(h hint) bool { return h == last })
	}
}

func (d *dashboard) footer(width int) []string {
	if d.prompt != nil {
		return d.prompt.lines(d.theme, width)
	}
	if d.message != "" {
		return look.Wrap(" "+d.message, width)
	}
	var all []hint
	for _, b := range bindings {
		if h := (hint{strings.TrimRight(b.label, " →←"), b.hint, b.rank}); h.word != "" {
			switch {
			case h.key == "space" && d.now.Paused:
				h.word = "resume"
			case h.key == "space" && d.now.Over():
				h = hint{"r", "restart", 1}
			case h.key == "r" && d.now.Over() && !d.now.Paused:
				continue
			case h.key == "i" && d.inspect:
				all = append(all, hint{"j k", "lane", 2})
				h = hint{"i", "close", 1}
			case h.key == "z" && d.zoomed:
				h = hint{"z", "all panes", 1}
			case h.key == "?" && d.help:
				h.word = "close"
			}
			all = append(all, h)
		}
	}
	return []string{hints(d.theme, width, all...)}
}
