package optim

import "fmt"

// torchCall writes a call of a torch.optim class, whose weight_decay is our l2.
func torchCall(class string, keys Values, arguments string) string {
	if keys[L2] > 0 {
		arguments += fmt.Sprintf(", weight_decay=%g", keys[L2])
	}
	return fmt.Sprintf("torch.optim.%s(model.parameters(), lr=%g%s)", class, keys[Rate], arguments)
}
