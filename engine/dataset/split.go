package dataset

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// splitStream keeps the split apart from the seed's other uses.
const splitStream = 0x73706c6974

// splitRows holds out a share of each group's rows, leaving every group at
// least one to train on. Both parts keep the rows' order. Saved races depend on
// the exact result, so it uses nothing of math/rand but PCG's own bits.
func splitRows(rows []int32, groups int, groupOf func(row int32) int, share float64, seed uint64) (train, test []int32) {
	left, wanted := make([]int, groups), make([]int, groups)
	for _, row := range rows {
		left[groupOf(row)]++
	}
	// Rounding the running total keeps the sum right when groups are small.
	seen, held := 0, 0
	for group, size := range left {
		seen += size
		wanted[group] = min(int(math.Round(share*float64(seen)))-held, int(math.Ceil(share*float64(size))), size-1)
		wanted[group] = max(wanted[group], 0)
		held += wanted[group]
	}
	train, test = make([]int32, 0, len(rows)-held), make([]int32, 0, held)
	random := rand.NewPCG(seed, splitStream)
	for _, row := range rows {
		group := groupOf(row)
		if draw, _ := bits.Mul64(random.Uint64(), uint64(left[group])); int(draw) < wanted[group] {
			test = append(test, row)
			wanted[group]--
		} else {
			train = append(train, row)
		}
		left[group]--
	}
	return train, test
}
