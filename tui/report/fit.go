package report

import "descent/engine/problem"

// HasFit reports whether a model's fit can be drawn over its data.
func HasFit(s *problem.Setup) bool { return len(s.Features) == 1 || len(s.Features) == 2 }
