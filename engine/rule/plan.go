package rule

import (
	"fmt"
	"slices"

	"descent/engine/formula"
	"descent/engine/kernel"
)

// A stage is one pass over the parameters, with what must come before it.
type stage struct {
	gradients []*vector
	numbers   []*number
	code      []*vector
}

// A place is where a vector's values are.
type place struct {
	name  string // of the state that they are
	whole bool   // or else room as long as θ, for a later stage; or else room for one block
	index int    // among the rooms of that kind
}

// A plan is a graph in the order in which to work it out, without what the rule doesn't use.
type plan struct {
	stages  []stage
	places  map[*vector]place
	results map[string]*number // the next values of the state that is numbers
	kept    int                // rooms as long as θ

	usesLoss bool
}

// A planner makes a plan.
type planner struct {
	*plan
	graph *graph
	seen  map[any]bool
	goals []*vector          // the sums, the points and the new state
	homes map[*vector]string // the state that each of the last becomes

	order    []*vector // of the whole step
	position map[*vector]int
	stageOf  map[*vector]int
	lastRead map[*vector]int
	waits    map[*vector]bool // for a later stage
}

func newPlan(g *graph) (*plan, error) {
	p := &planner{
		plan:  &plan{places: map[*vector]place{}, results: map[string]*number{}},
		graph: g, seen: map[any]bool{}, homes: map[*vector]string{},
		position: map[*vector]int{}, stageOf: map[*vector]int{}, lastRead: map[*vector]int{}, waits: map[*vector]bool{},
	}
	for _, name := range g.assigned {
		p.aimAt(name)
	}
	p.stage(0)
	p.schedule()
	p.deferOverwrites()
	p.allocate()

	gradients := 0
	for _, s := range p.stages {
		gradients += len(s.gradients)
	}
	switch {
	case gradients > MaxGradients:
		return nil, fmt.Errorf("a rule may take %d gradients in a step, and this takes %d", MaxGradients, gradients)
	case p.kept > maxKept:
		return nil, fmt.Errorf("a rule may keep %d vectors waiting for a sum or a gradient, and this keeps %d", maxKept, p.kept)
	}
	return p.plan, nil
}

// aimAt makes a name's last value a goal, if the name is state.
func (p *planner) aimAt(name string) {
	value, file := p.graph.names[name], p.graph.file
	switch {
	case slices.Contains(file.State, Variable{Name: name}):
		p.results[name] = value.factor
		p.visitNumber(value.factor)
	case file.holdsVector(name):
		v := value.vector
		if v.source != computed || p.homes[v] != "" {
			v = p.copyOf(v, name)
		}
		p.homes[v] = name
		p.visit(v)
		p.goals = append(p.goals, v)
	}
}

func (p *planner) copyOf(v *vector, name string) *vector {
	g := p.graph
	p.visitNumber(g.one)
	p.visitNumber(g.zero)
	return g.instruction(vector{name: name, op: kernel.OpAffine, a: g.one, x: v, b: g.zero})
}

func (p *planner) stage(i int) *stage {
	for len(p.stages) <= i {
		p.stages = append(p.stages, stage{})
	}
	return &p.stages[i]
}

// visit finds the numbers, sums and gradients that a vector needs.
func (p *planner) visit(v *vector) {
	if p.seen[v] {
		return
	}
	p.seen[v] = true
	for _, operand := range v.operands() {
		p.visit(operand)
	}
	for _, coefficient := range v.coefficients() {
		p.visitNumber(coefficient)
	}
	if v.source == gradient {
		s := p.stage(v.stage)
		s.gradients, p.goals = append(s.gradients, v), append(p.goals, v.x)
	}
}

func (p *planner) visitNumber(n *number) {
	if n == nil || p.seen[n] {
		return
	}
	p.seen[n] = true
	for _, arg := range n.args {
		p.visitNumber(arg)
	}
	if n.op == formula.Sum {
		p.visit(n.total)
		p.goals = append(p.goals, n.total)
	}
	s := p.stage(n.stage)
	s.numbers = append(s.numbers, n)
	p.usesLoss = p.usesLoss || n.name == Loss
}

// schedule works out each goal as early as it can be, and all else only when a
// goal needs it, so that little has to wait in memory for a later stage.
func (p *planner) schedule() {
	for i := range p.stages {
		for _, v := range p.stages[i].gradients {
			p.append(v, i)
			p.lastRead[p.graph.storedVector(Theta)] = p.position[v] // for l2·θ
		}
		for _, goal := range p.goals {
			if goal.stage == i {
				p.emit(goal, i)
			}
		}
	}
}

func (p *planner) emit(v *vector, stage int) {
	if _, done := p.position[v]; done || v.source != computed {
		return
	}
	for _, operand := range v.operands() {
		p.emit(operand, stage)
	}
	p.append(v, stage)
	p.stages[stage].code = append(p.stages[stage].code, v)
}

func (p *planner) append(v *vector, stage int) {
	p.position[v], p.stageOf[v] = len(p.order), stage
	p.order = append(p.order, v)
	for _, operand := range v.operands() {
		p.lastRead[operand] = p.position[v]
		p.waits[operand] = p.waits[operand] || p.stageOf[operand] != stage
	}
}

// deferOverwrites finds the new state whose old value is still to be read, and
// has it copied home when the step ends.
func (p *planner) deferOverwrites() {
	for _, v := range p.goals {
		name := p.homes[v]
		if name != "" && p.lastRead[p.graph.storedVector(name)] > p.position[v] {
			late := p.copyOf(v, name)
			delete(p.homes, v)
			p.homes[late] = name
			p.emit(late, len(p.stages)-1)
		}
	}
}

// allocate gives each vector a place, and uses a room again once its value has been read for the last time.
func (p *planner) allocate() {
	tenants := map[bool][]*vector{} // by whether the room is whole
	for now, v := range p.order {
		if p.homes[v] != "" || v.is(kernel.OpSum) {
			p.places[v] = place{name: p.homes[v]}
			continue
		}
		if v.source == gradient && !p.overtaken(v) {
			continue // it is read where the objective left it
		}
		whole := p.waits[v] || v.source == gradient
		index := slices.IndexFunc(tenants[whole], func(tenant *vector) bool { return p.lastRead[tenant] <= now })
		if index < 0 {
			index, tenants[whole] = len(tenants[whole]), append(tenants[whole], nil)
		}
		tenants[whole][index], p.places[v] = v, place{whole: whole, index: index}
	}
	p.kept = len(tenants[true])
}

// overtaken reports whether another gradient is taken while this one is still needed.
func (p *planner) overtaken(v *vector) bool {
	meanwhile := p.order[p.position[v]+1 : p.lastRead[v]+1]
	return slices.ContainsFunc(meanwhile, func(other *vector) bool { return other.source == gradient })
}
