package dataset

import (
	"cmp"
	"context"
	"sync"
)

// inParts splits 0…n−1 into runs that go in parallel. Each run makes its own
// visitor and calls it in order. The error is that of the lowest index.
func inParts(ctx context.Context, n, parts int, newVisitor func(part int) func(i int) error) error {
	var group sync.WaitGroup
	faults := make([]error, parts)
	for part := range parts {
		group.Go(func() {
			visit, end := newVisitor(part), n*(part+1)/parts
			for i := n * part / parts; i < end && ctx.Err() == nil; i++ {
				if err := visit(i); err != nil {
					faults[part] = err
					return
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(faults...))
}
