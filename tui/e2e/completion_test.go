//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestWhatCompletionOffers(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"":                      "",
		"descent":               "",
		"descent ru":            "run",
		"descent tune mn":       "mnist-pca mnist mnemonics.csv",
		"descent tune mnist mn": "",
		"descent --no-s":        "--no-shuffle --no-standardize",
		"descent --ascii tu":    "tune",
		"descent run -l n":      "nesterov nadam",
		"descent lesson mo":     "momentum",
		"descent run --save m":  "",
	} {
		u := newUser(t, "COMP_LINE="+line)
		u.write("mnemonics.csv", "")
		if out, errs, status := u.run(); strings.Join(strings.Fields(out), " ") != want || status != 0 {
			t.Errorf("%q offers %q, %s", line, out, errs)
		}
	}
}

func TestCompletionInShells(t *testing.T) {
	t.Parallel()
	const tab, left, clearLine = "\t", "\x02", "\x05\x15"
	for _, shell := range [][]string{{"bash", "--norc"}, {"zsh", "-f", "-o", "emacs"}, {"fish", "--no-config"}} {
		t.Run(shell[0], func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.write("spirit.csv", "")
			u.write("my table.csv", "")
			term := u.shell(shell[0], shell[1:]...)
			term.press("descent completion " + shell[0] + " >script; source ./script; echo 'all''set'\n")
			term.await("allset")
			for _, c := range []struct{ keys, want string }{
				{"descent les" + tab + "mom" + tab, "descent lesson momentum"},
				{"descent --model mlp:" + tab, "descent --model mlp:128"},
				{"descent --model=li" + tab, "descent --model=linear"},
				{"descent --test=spiri" + tab, `descent --test=spirit\.csv`},
				{"descent run my" + tab, `descent run my\\ table\.csv`},
				{"descent é --mod --js" + strings.Repeat(left, 5) + tab, "descent é --model +--js"},
				{"descent spir" + tab + tab, `(?s)spiral.*spirit\.csv`},
			} {
				term.press(clearLine + "\x0c" + c.keys)
				term.await(c.want)
			}
		})
	}
}
