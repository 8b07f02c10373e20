package screen

import (
	"strings"
	"testing"
	"time"
)

func TestPastesReachTheDecoderWholeAndClean(t *testing.T) {
	const cursor = "\x1b[24;80R"
	for typed, want := range map[string]string{
		"a" + pasteStart + "x\x9dy”\r\nz" + pasteEnd + "b":            "a" + pasteStart + "xy” z" + pasteEnd + "b",
		pasteStart + "x" + pasteEnd[:4] + cursor + pasteEnd[4:] + "b": pasteStart + "x" + pasteEnd + cursor + "b",
		pasteStart + strings.Repeat("x", 3*pasteLimit) + pasteEnd:     pasteStart + strings.Repeat("x", pasteLimit) + pasteEnd,
	} {
		for cut := range min(len(typed), 40) {
			var k keyboard
			now := time.Now()
			got := string(k.filter([]byte(typed[:cut]), now)) + string(k.filter([]byte(typed[cut:]), now.Add(time.Second)))
			if got != want {
				t.Fatalf("cut at %d, %q gives %q", cut, typed, got)
			}
		}
	}
}

func TestAPasteWithNoEndIsOverAfterASilence(t *testing.T) {
	var k keyboard
	now := time.Now()
	k.filter([]byte(pasteStart+"x"), now)
	if got := string(k.filter([]byte("n"), now.Add(2*pasteTimeout))); got != "x"+pasteEnd+"n" {
		t.Errorf("got %q", got)
	}
}
