package table

import (
	"context"
	"runtime"
)

// pipeline runs jobs on every core and collects their results in the order in
// which they were started, so the error reported is the file's first.
type pipeline[R any] struct {
	collect            func(R) error
	slots              []chan outcome[R] // one for each job that can be under way
	started, collected int
}

type outcome[R any] struct {
	result R
	err    error
}

func newPipeline[R any](collect func(R) error) *pipeline[R] {
	const mostJobs = 16
	p := &pipeline[R]{collect: collect}
	for range min(2*runtime.GOMAXPROCS(0), mostJobs) {
		p.slots = append(p.slots, make(chan outcome[R], 1))
	}
	return p
}

// nextSlot waits until the next job has a slot, and returns its index. Buffers
// that are kept by slot are then free for reuse.
func (p *pipeline[R]) nextSlot() (slot int, err error) {
	if p.started-p.collected == len(p.slots) {
		err = p.collectOldest()
	}
	return p.started % len(p.slots), err
}

// start runs a job in the slot that nextSlot returned.
func (p *pipeline[R]) start(job func() (R, error)) {
	done := p.slots[p.started%len(p.slots)]
	p.started++
	go func() {
		result, err := job()
		done <- outcome[R]{result, err}
	}()
}

func (p *pipeline[R]) collectOldest() error {
	oldest := <-p.slots[p.collected%len(p.slots)]
	p.collected++
	if oldest.err != nil {
		return oldest.err
	}
	return p.collect(oldest.result)
}

// finish collects the jobs still under way.
func (p *pipeline[R]) finish() error {
	for p.collected < p.started {
		if err := p.collectOldest(); err != nil {
			return err
		}
	}
	return nil
}

// chunkParser parses whole records, the first of which is on the given line.
// The text holds until the result has been collected.
type chunkParser[R any] func(text []byte, line int) (R, error)

// parseChunks parses the rest of a text on every core.
func parseChunks[R any](ctx context.Context, s *textBuffer, whole func([]byte) int,
	newParser func() chunkParser[R], collect func(R) error,
) error {
	p := newPipeline(collect)
	parsers, texts := make([]chunkParser[R], len(p.slots)), make([][]byte, len(p.slots))
	for ctx.Err() == nil {
		n, err := s.next(whole)
		if err != nil {
			return err
		}
		if n == 0 {
			return p.finish()
		}
		slot, err := p.nextSlot()
		if err != nil {
			return err
		}
		if parsers[slot] == nil {
			parsers[slot] = newParser()
		}
		texts[slot] = append(texts[slot][:0], s.pending[:n]...)
		line := s.line
		p.start(func() (R, error) { return parsers[slot](texts[slot], line) })
		s.discard(n)
	}
	return ctx.Err()
}
