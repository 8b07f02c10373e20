package dashboard

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"descent/tui/look"
)

// A prompt asks for a new lane's spec.
type prompt struct {
	input textinput.Model
	fault string
}

func newPrompt() *prompt {
	input := textinput.New()
	input.Prompt, input.CharLimit = "add a lane: ", 400
	input.SetStyles(textinput.Styles{Focused: textinput.StyleState{Prompt: lipgloss.NewStyle().Bold(true)}})
	input.Focus()
	return &prompt{input: input}
}

func (d *Dashboard) editPrompt(v *view, msg tea.Msg) {
	key, _ := msg.(tea.KeyPressMsg)
	switch p := d.prompt; key.Code {
	case tea.KeyEscape:
		d.prompt = nil
	case tea.KeyEnter:
		command, err := v.now.Add(p.input.Value())
		if err != nil {
			p.fault = err.Error()
			return
		}
		d.prompt = nil
		d.addLane(command)
	default:
		p.input, _ = p.input.Update(msg) // its commands only blink, or read the server's clipboard
	}
}

func (p *prompt) lines(theme look.Theme, width int) (lines []string) {
	text, ink := "such as adam,batch=32,lr=0.01 · enter add · esc cancel", look.Dim
	if p.fault != "" {
		text, ink = p.fault, look.Alert
	}
	for _, line := range look.Wrap(text, width-2) {
		lines = append(lines, " "+theme.Paint(ink, line))
	}
	p.input.SetWidth(max(1, width-len(p.input.Prompt)-3))
	return append(lines, " "+p.input.View())
}
