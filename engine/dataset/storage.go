package dataset

import "descent/engine/kernel"

// storage says how a set holds its rows. It doesn't change their values.
type storage struct {
	sparse bool
	// whole marks the features that a sparse row holds even where their raw value
	// is 0. Any other feature that is centred gets that from the set's Shift.
	whole  []bool
	perRow float64 // the mean number of values in a sparse training row
}

// storage is sparse if few enough of the values need storing. preferSparse lowers the bar.
func (e *encoding) storage(rows int, preferSparse bool) storage {
	if e.scale == ScaleAuto {
		// With no Shift, a step touches only the weights of its rows' values.
		unshifted := e.sparseStorage(func(feature int) bool { return e.Features[feature].Mean != 0 })
		if unshifted.pays(rows, preferSparse) {
			return unshifted
		}
	}
	shifted := e.sparseStorage(func(feature int) bool { return 2*e.nonZero[feature] >= e.rows })
	if shifted.pays(rows, preferSparse) {
		return shifted
	}
	return storage{}
}

func (e *encoding) sparseStorage(isWhole func(feature int) bool) storage {
	s := storage{sparse: true, whole: make([]bool, len(e.Features))}
	stored := e.rows // the constant 1
	for feature, column := range e.Features {
		switch {
		case column.Scale == 0:
		case isWhole(feature):
			s.whole[feature] = true
			stored += e.rows
		default:
			stored += e.nonZero[feature]
		}
	}
	s.perRow = float64(stored) / float64(e.rows)
	return s
}

func (s storage) pays(rows int, preferSparse bool) bool {
	const leastFeatures, leastCells = 100, 1 << 20
	const densest, densestIfPreferred = 0.1, 0.3
	features := len(s.whole)
	density := s.perRow / float64(features+1)
	return features >= leastFeatures &&
		(preferSparse && density < densestIfPreferred || density < densest && rows*features >= leastCells)
}

func bytesPerRow[T kernel.Float](s storage, features int) float64 {
	const columnBytes = 4
	if s.sparse {
		return s.perRow * float64(columnBytes+kernel.Size[T]())
	}
	return float64(kernel.Pad[T](features+1) * kernel.Size[T]())
}
