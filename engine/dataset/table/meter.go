package table

import (
	"context"
	"hash/crc32"
	"io"
)

// meter counts and checksums what is read through it, and stops when its context does.
type meter struct {
	ctx         context.Context
	reader      io.Reader
	progress    func(share float64)
	size, count int64
	checksum    uint32
	err         error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.reader.Read(p)
	m.checksum = crc32.Update(m.checksum, crc32.IEEETable, p[:n])
	before := m.count
	m.count += int64(n)
	const reportEvery = 1 << 20
	if m.progress != nil && m.ctx.Err() == nil && (before == 0 || before/reportEvery != m.count/reportEvery) {
		share := -1.0
		if m.size > 0 {
			share = min(1, float64(m.count)/float64(m.size))
		}
		m.progress(share)
	}
	return n, m.err
}
