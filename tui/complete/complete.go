// Package complete finishes words on a shell's command line.
package complete

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Scripts make each shell ask descent, with the line so far in COMP_LINE, and
// fall back on file names.
var Scripts = map[string]string{
	"bash": "complete -o default -C descent descent",
	"zsh":  "autoload -U +X compinit bashcompinit && compinit && bashcompinit\ncomplete -o default -C descent descent",
	"fish": "complete -c descent -a '(env COMP_LINE=(commandline -cp) descent)'",
}

// Words returns what the last word of a line may be. Flags and arguments list
// their values in a suggest tag.
func Words(app *kong.Application, line string) []string {
	words := strings.Fields(line)
	if strings.HasSuffix(line, " ") || len(words) < 2 {
		words = append(words, "")
	}
	last, before := words[len(words)-1], words[:len(words)-1]
	var candidates []string
	command := app.DefaultCmd
	for _, child := range app.Children {
		if len(before) > 1 && child.Name == before[1] {
			command = child
		} else if len(before) <= 1 && !child.Hidden {
			candidates = append(candidates, child.Name)
		}
	}
	for _, arg := range command.Positional {
		candidates = append(candidates, strings.Fields(suggested(app, arg))...)
	}
	for _, flag := range slices.Concat(command.Flags, app.Flags) {
		if previous := before[len(before)-1]; !flag.IsBool() && (previous == "--"+flag.Name || previous == "-"+string(flag.Short)) {
			candidates = strings.Fields(suggested(app, flag.Value))
			break
		}
		if strings.HasPrefix(last, "-") {
			candidates = append(candidates, "--"+flag.Name)
		}
	}
	return slices.DeleteFunc(candidates, func(word string) bool { return !strings.HasPrefix(word, last) })
}

func suggested(app *kong.Application, value *kong.Value) string {
	tag := value.Tag.Get("suggest")
	if name, ok := strings.CutPrefix(tag, "$"); ok {
		return app.Vars()[name]
	}
	return tag
}
