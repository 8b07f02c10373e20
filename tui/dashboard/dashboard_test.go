package dashboard

import (
	"log"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/adrg/xdg"

	"descent/engine"
	"descent/engine/problem"
	"descent/engine/store"
	"descent/tui/look"
	"descent/tui/screen"
)

func open(t testing.TB, spec problem.Spec) *Dashboard {
	p, err := problem.Load(t.Context(), spec, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	from, err := engine.Lineup(p)
	if err != nil {
		t.Fatal(err)
	}
	from.Paused, from.Speed = true, engine.FullSpeed
	keeper := store.Keep(p, from, &store.Saver{})
	t.Cleanup(func() { keeper.Race().Stop() })
	return New(t.Context(), keeper)
}

// TestMain keeps the races' saves out of the user's own state folder.
func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "descent")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	xdg.StateHome = folder
	m.Run()
}

// finish does a command's work, and takes in its outcomes.
func finish(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch msg := cmd().(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			finish(cmd)
		}
	case screen.Outcome:
		msg()
	}
}

func press(d *Dashboard, keys string) {
	for _, key := range keys {
		msg := tea.KeyPressMsg{Code: key}
		if key > ' ' {
			msg.Text = string(key)
		}
		d.Update(msg, screen.Display{Width: 80, Height: 24})
	}
}

func shown(d *Dashboard, theme look.Theme, width, height int) []string {
	display := screen.Display{Theme: theme, Width: width, Height: height}
	_, work := d.Draw(display)
	finish(work)
	lines, work := d.Draw(display)
	finish(work)
	return lines
}

func TestAnyKeysAtAnySize(t *testing.T) {
	const keys = "  nneebbru1234567jjk\r[]]]]]]{}cisxymvfgt..,<>hHl\t\tz\x1b?a"
	for seed, spec := range []problem.Spec{
		{}, {Problem: "two-points", Budget: problem.Budget{Clock: problem.Steps, Amount: 50}}, {Problem: "beale", Lanes: []string{"nesterov,gamma=0", "gd,lr=1e300", "adam,name=日本語の名前"}},
		{Problem: "spiral", Model: "mlp:4", Budget: problem.Budget{Clock: problem.Time, Amount: 0.001}}, {Problem: "spiral", Model: "linear", Budget: problem.Budget{Clock: problem.Epochs}},
		{Problem: "spiral", Model: "mlp:4", Seeds: 3, Lanes: []string{"gd,lr=300", "adam,lr=0.1"}, Budget: problem.ForEpochs(4)},
	} {
		rng, d := rand.New(rand.NewPCG(uint64(seed), 0)), open(t, spec)
		for range 250 {
			key := keys[rng.IntN(len(keys))]
			press(d, string(key))
			if key == 'a' {
				press(d, "nadam,lr=3\r")
			}
			d.race.Flush()
			theme := look.Theme{Profile: []colorprofile.Profile{colorprofile.ASCII, colorprofile.ANSI256}[rng.IntN(2)], ASCII: rng.IntN(4) == 0}
			width, height := 1+rng.IntN(1+rng.IntN(170)), 1+rng.IntN(1+rng.IntN(60))
			lines := shown(d, theme, width, height)
			for _, line := range lines {
				if width >= 20 && height >= 4 && (len(lines) != height || ansi.StringWidth(theme.Spell(line)) > width) {
					t.Fatalf("%s at %d×%d:\n%s", spec.Problem, width, height, strings.Join(lines, "\n"))
				}
			}
		}
	}
}

func TestWhatKeysShow(t *testing.T) {
	for _, c := range []struct{ problem, keys, want string }{
		{"sigmoid", "eex", "train loss by step · log"},
		{"sigmoid", "eey", "train loss by epoch · linear"},
		{"sigmoid", "eem", "lowest possible loss: 0.00574"},
		{"sigmoid", "eee]ee", "▲"},
		{"sigmoid", "456789ccc", "lanes 4-12 of 12"},
		{"sigmoid", strings.Repeat("e", 20) + "\t\t\tkkk", "↓ 3 more"},
		{"spiral", "e", "test error"},
		{"spiral", "ef", "regions of 1▸full"},
		{"ravine", "]]]]] ", "1 diverged at step"},
	} {
		d := open(t, problem.Spec{Problem: c.problem, Seed: problem.DefaultSeed})
		for _, key := range c.keys {
			press(d, string(key))
			d.race.Rest()
		}
		if got := strings.Join(shown(d, look.Theme{}, 80, 24), "\n"); !strings.Contains(got, c.want) {
			t.Errorf("%q on %s shows no %q:\n%s", c.keys, c.problem, c.want, got)
		}
	}
}
