package screen

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// hangUp closes when the terminal does. No signal says so under nohup, or when
// it isn't the controlling terminal.
func hangUp(terminal *os.File) <-chan struct{} {
	closed, watched := make(chan struct{}), []unix.PollFd{{Fd: int32(terminal.Fd())}}
	go func() {
		for {
			if _, err := unix.Poll(watched, -1); !errors.Is(err, unix.EINTR) {
				if err == nil {
					close(closed)
				}
				return
			}
		}
	}()
	return closed
}
