package kernel

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// adviseHugePages spares shuffled reads of a large buffer a page walk a row.
func adviseHugePages(buf []byte) {
	const hugePage = 2 << 20
	if len(buf) < 2*hugePage {
		return
	}
	toPage := -uintptr(unsafe.Pointer(&buf[0])) % uintptr(os.Getpagesize())
	_ = unix.Madvise(buf[toPage:], unix.MADV_HUGEPAGE) // only a hint
}
