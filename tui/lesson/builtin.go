package lesson

import (
	"embed"
	"slices"
	"strings"
)

// Extension ends the name of a lesson file.
const Extension = ".toml"

// Names lists the built-in lessons in teaching order.
var Names = []string{"steps", "points", "noise", "budgets", "momentum", "rate", "scaling", "adam", "decay", "traps"}

//go:embed builtin/*.toml
var builtins embed.FS

func builtinText(name string) (text string, found bool) {
	if !slices.Contains(Names, name) {
		return "", false
	}
	data, err := builtins.ReadFile("builtin/" + name + Extension)
	return string(data), err == nil
}

// Text is the file of a built-in lesson, whose name may have the extension.
func Text(name string) (text string, found bool) {
	return builtinText(strings.TrimSuffix(name, Extension))
}
