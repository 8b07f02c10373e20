// Package torch writes a lane as PyTorch code, which expects the names torch and model.
package torch

import (
	"fmt"
	"strings"

	"descent/engine/optim"
	"descent/engine/problem"
)

// Has reports whether PyTorch has a lane's optimizer.
func Has(s problem.LaneSpec) bool { return s.Optimizer.Torch != nil }

// Lines is the code that sets up a filled lane which takes so many steps, for the
// usual training loop. Where the optimizer is all there is, that is just its call.
// Else the code names it opt, and a scheduler sched.
func Lines(s problem.LaneSpec, steps int) []string {
	call := s.Optimizer.Torch(s.Keys)
	extras := append(GradientHook(s), scheduler(s, steps)...)
	if len(extras) == 0 {
		return []string{call}
	}
	return append([]string{"opt = " + call}, extras...)
}

// GradientHook is the code that makes opt do to each gradient what its call has no
// argument for: clip it, and then add the penalty. It is nil if there is nothing to do.
func GradientHook(s problem.LaneSpec) []string {
	var body []string
	if clip := s.Keys[optim.Clip]; clip > 0 {
		body = append(body, fmt.Sprintf("    torch.nn.utils.clip_grad_norm_(model.parameters(), %g)", clip))
	}
	if s.L2() > 0 && s.Optimizer.TorchOmitsL2 {
		body = append(body, fmt.Sprintf("    for p in model.parameters(): p.grad += %g * p.data", s.L2()))
	}
	if body == nil {
		return nil
	}
	return append([]string{"@opt.register_step_pre_hook", "def before_step(*_):"}, body...)
}

// scheduler multiplies the rate of step t, from 0. A lane with a stop takes no
// further step, however long the loop goes on.
func scheduler(s problem.LaneSpec, steps int) []string {
	factors := RateFactors(s, "t", fmt.Sprint("t / ", steps))
	if s.Stop > 0 {
		factors = append(factors, fmt.Sprintf("(t < %d)", steps))
	}
	if factors == nil {
		return nil
	}
	lines := []string{
		fmt.Sprintf("sched = torch.optim.lr_scheduler.LambdaLR(opt, lambda t: %s)", strings.Join(factors, " * ")),
		fmt.Sprintf("# call sched.step() after each of the %d steps", steps),
	}
	if s.Schedule == optim.Cosine {
		return append([]string{"import math"}, lines...)
	}
	return lines
}

// RateFactors are the expressions that multiply a lane's rate, given those for the
// step, from 0, and for the share of the schedule that has passed. A cosine needs math.
func RateFactors(s problem.LaneSpec, step, share string) (factors []string) {
	switch s.Schedule {
	case optim.Cosine:
		factors = append(factors, fmt.Sprintf("(1 + math.cos(math.pi * %s)) / 2", share))
	case optim.Linear:
		factors = append(factors, fmt.Sprintf("(1 - %s)", share))
	}
	if s.Warmup() > 0 {
		factors = append(factors, fmt.Sprintf("min(1, (%s + 1) / %g)", step, s.Warmup()))
	}
	return factors
}

// Loss is the loss of a batch of rows, as the lanes reduce it, in terms of the
// model's outputs out and the targets y. With one output, out has y's shape.
func Loss(p *problem.Setup) string {
	function, scale, out := "mse_loss", "0.5 * ", "out"
	switch {
	case p.Spec.Model == "sigmoid":
		out = "out.sigmoid()"
	case len(p.Classes) == 2:
		function, scale = "binary_cross_entropy_with_logits", ""
	case len(p.Classes) > 2:
		function, scale = "cross_entropy", ""
	}
	return fmt.Sprintf("%storch.nn.functional.%s(%s, y, reduction=%q)", scale, function, out, p.Spec.Reduction)
}

// LooksAhead reports whether PyTorch's parameters are not the lane's θ, but the
// point θ − ηγv at which the lane takes its next gradient.
func LooksAhead(s problem.LaneSpec) bool {
	return s.Optimizer.Name == optim.Nesterov.Name && s.Keys["gamma"] > 0
}
