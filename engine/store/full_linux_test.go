package store_test

import (
	"os"
	"os/signal"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"descent/engine"
	"descent/engine/store"
)

func TestAFullDiskLeavesTheLastGoodSave(t *testing.T) {
	race, path := edited(t), filepath.Join(t.TempDir(), "race")
	var usual unix.Rlimit
	must(path, store.Write(path, race.Rest()))
	must(path, unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))

	signal.Ignore(unix.SIGXFSZ)
	must(path, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 2000, Max: usual.Max}))
	err := store.Write(path, do(race, 1, engine.Step()))
	must(path, unix.Setrlimit(unix.RLIMIT_FSIZE, &usual))

	if files := must(os.ReadDir(filepath.Dir(path))); err == nil || len(files) != 1 || must(store.Read(path)).Lanes[0].Now.Step != 10 {
		t.Errorf("%v, leaving %v", err, files)
	}
}
