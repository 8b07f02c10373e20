//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestEveryCommandInTheDocsRuns(t *testing.T) {
	t.Parallel()
	root, _ := filepath.Abs("../..")
	pages, _ := filepath.Glob(root + "/docs/*.md")
	blocks, goCommands := regexp.MustCompile("(?s)```sh\n(.*?)```"), regexp.MustCompile(`(?m)^(\w+=\S+ )?go .*$`)
	for _, page := range append(pages, root+"/README.md") {
		u := newUser(t)
		text, err := os.ReadFile(page)
		u.must(err)
		for _, folder := range []string{"docs", "engine"} {
			u.must(os.Symlink(filepath.Join(root, folder), filepath.Join(u.home, folder)))
		}
		for _, block := range blocks.FindAllStringSubmatch(string(text), -1) {
			script := goCommands.ReplaceAllString(block[1], "")
			if out, err := u.command("bash", "-eo", "pipefail", "-c", script).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s%.2000s", page, err, script, out)
			}
		}
	}
}
