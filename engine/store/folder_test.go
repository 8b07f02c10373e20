package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"descent/engine/store"
)

func TestAutomaticSavesStayWithinTheirTotalSize(t *testing.T) {
	privateState(t)
	race := edited(t).Rest()
	sound := must(new(store.Saver).Save(race))
	// A damaged save holds no work. This one is all a hole, so it takes no room on the disk.
	huge := filepath.Join(store.Folder(), "auto-huge.descent")
	must(huge, os.WriteFile(huge, nil, 0o600))
	must(huge, os.Truncate(huge, store.AutomaticBytes))

	latest := must(new(store.Saver).Save(race))
	if _, err := os.Stat(huge); err == nil || !store.IsSave(sound) || !store.IsSave(latest) {
		t.Errorf("left with %v", must(os.ReadDir(store.Folder())))
	}
}

func TestAReadOnlySaveIsNotEvicted(t *testing.T) {
	privateState(t)
	race := edited(t).Rest()
	locked := must(new(store.Saver).Save(race))
	must(locked, os.Chmod(locked, 0o400))
	for range store.MostAutomatic + 1 {
		must(new(store.Saver).Save(race))
	}
	saves := must(filepath.Glob(filepath.Join(store.Folder(), "auto-*")))
	if !store.IsSave(locked) || len(saves) != store.MostAutomatic+1 {
		t.Errorf("left with %v", saves)
	}
}
