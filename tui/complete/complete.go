// Package complete finishes words on a shell's command line.
package complete

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"descent/engine/dataset"
)

// Scripts make each shell ask descent, with the line in COMP_LINE, and fall back
// on its own completion of file names.
var Scripts = map[string]string{
	"bash": "complete -o default -C descent descent",
	"zsh": `(( $+functions[compdef] )) || { autoload -U compinit && compinit }
_descent() {
  compadd -- ${(f)"$(COMP_LINE="${words[1,CURRENT-1]} $PREFIX" descent)"} || { compset -P '--[a-z-]#='; _files }
}
compdef _descent descent`,
	"fish": `function __descent_words
  env COMP_LINE=(commandline -cp | string join ' ') descent | string match '*'
end
complete -c descent -f -n '__descent_words >/dev/null' -a '(__descent_words)'`,
}

// special matches what bash needs a backslash before.
var special = regexp.MustCompile(`[^\pL\pN_./:=,+-]`)

// Answer returns the completions of a line. Only bash gives a point, the cursor's
// place in the line, and args: the command, the part of the word that it will
// replace, and the word before.
func Answer(app *kong.Application, line, point string, args []string) []string {
	characters := []rune(line)
	if cursor, err := strconv.Atoi(point); err == nil && cursor >= 0 && cursor < len(characters) {
		line = string(characters[:cursor])
	}
	words := strings.Fields(line)
	if strings.TrimRightFunc(line, unicode.IsSpace) != line {
		words = append(words, "")
	}
	if len(words) < 2 {
		return nil
	}
	last := words[len(words)-1]
	answers := candidates(app, words[1:len(words)-1], last)
	if len(args) < 2 {
		return answers
	}
	kept := strings.TrimSuffix(last, args[1]) // bash begins a new word after : and =
	for i, answer := range answers {
		answers[i] = special.ReplaceAllString(strings.TrimPrefix(answer, kept), `\$0`)
	}
	return answers
}

// candidates returns what the last word may be, after the others.
func candidates(app *kong.Application, before []string, last string) []string {
	command, operands := app.DefaultCmd, 0
	var named bool         // the command was
	var wanting *kong.Flag // the flag whose value comes next
	flagNamed := func(word string) *kong.Flag {
		for _, flag := range slices.Concat(command.Flags, app.Flags) {
			if !flag.IsBool() && (word == "--"+flag.Name || word == "-"+string(flag.Short)) {
				return flag
			}
		}
		return nil
	}
	for _, word := range before {
		child := slices.IndexFunc(app.Children, func(c *kong.Node) bool { return c.Name == word })
		switch {
		case wanting != nil:
			wanting = nil
		case len(word) > 1 && word[0] == '-':
			wanting = flagNamed(word)
		case child >= 0 && !named && operands == 0:
			command, named = app.Children[child], true
		default:
			operands++
		}
	}

	var words []string
	name, typed, joined := strings.Cut(last, "=")
	switch {
	case wanting != nil:
		return values(app, wanting.Value, last)
	case joined && flagNamed(name) != nil:
		for _, value := range values(app, flagNamed(name).Value, typed) {
			words = append(words, name+"="+value)
		}
	case strings.HasPrefix(last, "-"):
		for _, flag := range slices.Concat(command.Flags, app.Flags) {
			words = append(words, "--"+flag.Name)
		}
	case !named && operands == 0:
		for _, child := range app.Children {
			words = append(words, child.Name)
		}
		return withFiles(append(words, values(app, command.Positional[0], last)...), last)
	case operands < len(command.Positional):
		return values(app, command.Positional[operands], last)
	}
	return beginning(words, last)
}

// values are those in the suggest tag of a flag or an argument. A $name there
// stands for a list of built-ins, in whose place a file may be given.
func values(app *kong.Application, value *kong.Value, typed string) []string {
	tag := value.Tag.Get("suggest")
	words := strings.Fields(os.Expand(tag, func(name string) string { return app.Vars()[name] }))
	if strings.Contains(tag, "$") {
		return withFiles(words, typed)
	}
	return beginning(words, typed)
}

// withFiles adds the files that begin as typed to the words that do, since a shell
// looks for files only when it is offered nothing.
func withFiles(words []string, typed string) []string {
	if len(beginning(words, typed)) == 0 {
		return nil
	}
	entries, _ := os.ReadDir(".") // a folder that can't be read offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if name[0] != '.' && dataset.Printable(name) == name {
			words = append(words, name)
		}
	}
	return beginning(words, typed)
}

// beginning returns the words that begin as typed, once each.
func beginning(words []string, typed string) (found []string) {
	for _, word := range words {
		if strings.HasPrefix(word, typed) && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}
