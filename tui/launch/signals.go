package launch

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// UntilSignal ends on ctrl+c, SIGTERM, SIGQUIT or a hang-up, unless nohup ignores that.
// A second ctrl+c kills; the others may come twice while a race is being saved.
func UntilSignal() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })
	return ctx
}
