package dashboard

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"descent/engine/optim"
	"descent/engine/problem"
	"descent/tui/look"
)

// A prompt asks for a new lane's spec, and offers the optimizers whose names fit what has been typed.
type prompt struct {
	input  textinput.Model
	chosen int // among the offers
	fault  string
}

func newPrompt() *prompt {
	input := textinput.New()
	input.Prompt, input.CharLimit = "add a lane: ", 400
	input.SetStyles(textinput.Styles{Focused: textinput.StyleState{Prompt: lipgloss.NewStyle().Bold(true)}})
	input.Focus()
	return &prompt{input: input}
}

type offer struct{ name, about string }

// offers are none once a comma has been typed.
func (p *prompt) offers() (offers []offer) {
	for _, o := range optim.All {
		offers = append(offers, offer{name: o.Name, about: o.About})
	}
	offers = slices.Insert(offers, 1, offer{name: "sgd", about: "gd on one row at a time"})
	typed := strings.ToLower(strings.TrimSpace(p.input.Value()))
	return slices.DeleteFunc(offers, func(o offer) bool { return !strings.HasPrefix(o.name, typed) })
}

// spec is the chosen offer, or with none what has been typed.
func (p *prompt) spec() string {
	if offers := p.offers(); len(offers) > 0 {
		return offers[p.chosen].name
	}
	return p.input.Value()
}

func (d *Dashboard) editPrompt(v *view, msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	p := d.prompt
	switch count := len(p.offers()); {
	case key.Code == tea.KeyEscape:
		d.prompt = nil
	case key.Code == tea.KeyEnter:
		command, err := v.now.Add(p.spec())
		if err != nil {
			p.fault = err.Error()
			return
		}
		d.prompt = nil
		d.addLane(command)
	case (key.Code == tea.KeyUp || key.Code == tea.KeyDown) && count > 0:
		p.chosen = (p.chosen + sign(key.String()) + count) % count
	case (key.Code == tea.KeyTab || key.Text == "," && p.chosen > 0) && count > 0:
		p.input.SetValue(p.spec() + ",")
		p.input.CursorEnd()
		p.chosen = 0
	default:
		before := p.input.Value()
		p.input, _ = p.input.Update(msg) // its commands only blink, or read the server's clipboard
		if p.input.Value() != before {
			p.chosen, p.fault = 0, ""
		}
	}
}

func (p *prompt) lines(v *view) (lines []string) {
	lines = p.offerLines(v)
	text, ink := p.hint(), look.Dim
	if p.fault != "" {
		text, ink = p.fault, look.Alert
	}
	for line := range strings.SplitSeq(text, "\n") {
		wrapped := look.Wrap(line, v.Width-2)
		if strings.HasPrefix(line, " ") { // a line of a rule file, or the caret under it
			wrapped = []string{look.Cut(line, v.Width-2)}
		}
		for _, part := range wrapped {
			lines = append(lines, " "+v.Theme.Paint(ink, part))
		}
	}
	p.input.SetWidth(max(1, v.Width-len(p.input.Prompt)-3))
	return append(lines, " "+p.input.View())
}

// hint names the keys of the optimizer that has been typed, or else what to press.
func (p *prompt) hint() string {
	if len(p.offers()) > 0 {
		return "↑ ↓ choose · tab give it keys, as in adam,lr=0.01 · enter add · esc cancel"
	}
	name, _, _ := strings.Cut(p.input.Value(), ",")
	if lane, err := problem.ParseSavedLane(name, ""); err == nil { // it reads no file
		return "keys: " + strings.Join(lane.KeyNames(), " ") + " · enter add · esc cancel"
	}
	return "an optimizer or a rule file, as in adam,batch=32,lr=0.01 · enter add · esc cancel"
}

// offerLines lays the offers out in columns. If they don't fit, the last column scrolls to the chosen one.
func (p *prompt) offerLines(v *view) []string {
	const nameWidth, leastColumnWidth, screenShare = 14, 66, 3
	offers := p.offers()
	if len(offers) == 0 {
		return nil
	}
	columns := max(1, v.Width/leastColumnWidth)
	rows := min((len(offers)+columns-1)/columns, max(1, v.Height/screenShare))
	first := max(0, p.chosen+1-rows*columns)
	shown := offers[first:min(len(offers), first+rows*columns)]
	lines := make([]string, rows)
	for i, o := range shown {
		cell := "   " + v.Theme.Paint(look.Accent, look.Fit(o.name, nameWidth)) + v.Theme.Paint(look.Dim, o.about)
		if first+i == p.chosen {
			cell = v.Theme.Paint(look.Strong, " › "+look.Fit(o.name, nameWidth)+o.about)
		}
		more := ""
		if below := len(offers) - first - len(shown); i == len(shown)-1 && below > 0 {
			more = v.Theme.Paint(look.Dim, "↓ "+look.Count(below)+" more ")
		}
		lines[i%rows] += look.Fit(look.Spread(cell, more, v.Width/columns), v.Width/columns)
	}
	return lines
}
