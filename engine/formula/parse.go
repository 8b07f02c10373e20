package formula

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// A Dialect is the functions that a formula may call.
type Dialect map[string]Op

// The dialects. Only a rule has sum, norm and grad.
var (
	OfSurface = Dialect{
		"sqrt": Sqrt, "abs": Abs, "sign": Sign, "exp": Exp, "log": Log,
		"sin": Sin, "cos": Cos, "tan": Tan, "tanh": Tanh, "min": Min, "max": Max,
	}
	OfRule = OfSurface.with(Dialect{"sum": Sum, "norm": Norm, "grad": Grad})
)

// Reserved reports whether a name belongs to one of the language's constants or functions.
func Reserved(name string) bool {
	_, constant := constants[name]
	_, function := OfRule[name]
	return constant || function
}

func (d Dialect) with(more Dialect) Dialect {
	all := maps.Clone(d)
	maps.Copy(all, more)
	return all
}

// Parse reads the formula that fills a line from a column on. Its error is a
// [Mistake]. Names are left for the caller to check.
func Parse(line Line, from int, dialect Dialect) (*Expr, error) {
	if length := utf8.RuneCountInString(line.Text); length > MaxLength {
		return nil, line.Mistake(MaxLength, "this has %d characters, and a formula may have %d", length, MaxLength)
	}
	// Blanks stand in for what comes before, so that the parser's columns are the line's.
	r := reader{line: line, text: strings.Repeat(" ", from) + string([]rune(line.Text)[from:]), functions: dialect}
	if err := r.checkCharacters(); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(r.text)
	if err != nil {
		return nil, r.explain(err)
	}
	return r.convert(tree.Node, 1)
}

// A reader turns the parser's tree, which is of a far larger language, into ours.
type reader struct {
	line      Line
	text      string
	functions Dialect
	nodes     int // made so far
}

var (
	// foreign includes // and /*, after which the parser would drop text as a comment.
	foreign   = regexp.MustCompile(`//|/\*|[^\w\s.,+\-*/^()<>=!?:&|]`)
	spellings = map[string]string{
		"²": "^2", "³": "^3", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "//": "/", "√": "sqrt(…)",
		"π": "pi", "θ": "theta", "η": "lr", "≤": "<=", "≥": ">=", "[": "(", "{": "(",
	}

	misplaced = map[string]string{
		"|": "; write |a| as abs(a)",
		",": "; a decimal has a point, as in 0.5",
		"=": "; give only what stands right of it, or write == to compare",
	}

	// operand matches numbers and names whole, so that 1e5 and beta1 aren't taken for products.
	operand = regexp.MustCompile(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[A-Za-z_]\w*|[()]`)
)

// checkCharacters leaves only ASCII, in which a byte's offset is its column.
func (r *reader) checkCharacters() error {
	at := foreign.FindStringIndex(r.text)
	if at == nil {
		return nil
	}
	found := r.text[at[0]:at[1]]
	return r.line.Mistake(at[0], "a formula can't hold %q%s", found, suggest(spellings[found]))
}

// explain puts the parser's complaint in a student's words.
func (r *reader) explain(err error) error {
	var complaint *file.Error
	if !errors.As(err, &complaint) {
		return err
	}
	if err := r.checkOperands(); err != nil {
		return err
	}
	end := len(strings.TrimRight(r.text, " \t\r\n"))
	switch at := min(complaint.From, len(r.text)); {
	case end == 0:
		return r.line.Mistake(len(r.text), "a formula is missing")
	case strings.Contains(complaint.Message, "EOF"):
		if strings.Count(r.text, "?") > strings.Count(r.text, ":") {
			return r.line.Mistake(end, "a choice needs both its cases, as in a > b ? c : d")
		}
		return r.line.Mistake(end, "the formula ends too soon")
	case strings.HasPrefix(complaint.Message, "unexpected token"):
		found := r.text[at:max(at, min(complaint.To, len(r.text)))]
		return r.line.Mistake(at, "%q doesn't belong here%s", found, misplaced[found])
	case strings.Contains(complaint.Message, "literal"):
		return r.line.Mistake(max(0, r.lastNumberBefore(at)), "this number is out of range or misspelled; write a large one as 1e20")
	default:
		return r.line.Mistake(at, "%s", complaint.Message)
	}
}

func (r *reader) lastNumberBefore(column int) (start int) {
	for _, at := range operand.FindAllStringIndex(r.text[:column], -1) {
		start = at[0]
	}
	return start
}

// checkOperands finds brackets that don't pair up, and products written without their *.
func (r *reader) checkOperands() error {
	var open []int
	previous, previousEnd := "(", 0
	for _, at := range operand.FindAllStringIndex(r.text, -1) {
		word := r.text[at[0]:at[1]]
		adjacent := previous != "(" && word != ")" && strings.TrimSpace(r.text[previousEnd:at[0]]) == ""
		_, called := r.functions[previous]
		switch {
		case called && strings.HasPrefix(r.text[previousEnd:], "^"):
			return r.line.Mistake(previousEnd, "a power comes after a function's brackets%s", suggest(previous+"(…)^"+word))
		case adjacent && called && word != "(":
			return r.line.Mistake(at[0], "a function needs brackets%s", suggest(previous+"("+word+")"))
		case adjacent && !called && (previous == ")" || word == "("):
			return r.line.Mistake(at[0], "a product needs its *, as in 2*(x + 1)*(x - 1)")
		case adjacent && !called:
			return r.line.Mistake(at[0], "a product needs its *%s", suggest(previous+"*"+word))
		case word == "(":
			open = append(open, at[0])
		case word == ")" && len(open) == 0:
			return r.line.Mistake(at[0], "this bracket closes nothing")
		case word == ")":
			open = open[:len(open)-1]
		}
		previous, previousEnd = word, at[1]
	}
	if len(open) > 0 {
		return r.line.Mistake(open[len(open)-1], "this bracket is never closed")
	}
	return nil
}

var binaries = map[string]Op{
	"+": Add, "-": Sub, "*": Mul, "/": Div, "^": Pow, "**": Pow,
	"<": Less, "<=": LessOrEqual, "==": Equal, "!=": NotEqual,
}

func (r *reader) convert(node ast.Node, depth int) (*Expr, error) {
	column := node.Location().From
	if depth > MaxDepth {
		return nil, r.line.Mistake(column, "a formula may have %d operations one inside another, and this has more", MaxDepth)
	}
	// The middle of a < b < c is read twice, so a short text could give a huge tree.
	r.nodes++
	if r.nodes > MaxLength {
		return nil, r.line.Mistake(column, "a formula may have %d terms and operations, and this comes to more", MaxLength)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return &Expr{Op: Number, Value: float64(n.Value), Column: column}, nil
	case *ast.FloatNode:
		return &Expr{Op: Number, Value: n.Value, Column: column}, nil
	case *ast.IdentifierNode:
		return r.name(n.Value, column)
	case *ast.UnaryNode:
		switch n.Operator {
		case "+":
			return r.convert(n.Node, depth+1)
		case "-":
			return r.operation(Neg, column, depth, n.Node)
		}
	case *ast.BinaryNode:
		return r.binary(n, depth)
	case *ast.ConditionalNode:
		if n.Cond != n.Exp1 { // as it is in a ?: b
			return r.operation(Choose, column, depth, n.Cond, n.Exp1, n.Exp2)
		}
	case *ast.BuiltinNode:
		return r.call(n.Name, column, depth, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return r.call(callee.Value, column, depth, n.Arguments)
		}
		return nil, r.line.Mistake(n.Callee.Location().From, "a function goes by its name alone, with nothing before it")
	}
	return nil, r.line.Mistake(column, "this is no part of a formula")
}

func (r *reader) name(name string, column int) (*Expr, error) {
	if value, ok := constants[name]; ok {
		return &Expr{Op: Number, Value: value, Column: column}, nil
	}
	if _, ok := r.functions[name]; ok {
		return nil, r.line.Mistake(column, "%s is a function, and needs brackets: %[1]s(…)", name)
	}
	return &Expr{Op: Name, Name: name, Column: column}, nil
}

func (r *reader) binary(n *ast.BinaryNode, depth int) (*Expr, error) {
	column := n.Location().From
	switch n.Operator {
	case ">":
		return r.operation(Less, column, depth, n.Right, n.Left)
	case ">=":
		return r.operation(LessOrEqual, column, depth, n.Right, n.Left)
	case "&&", "and": // which is also how the parser reads 0 < x < 1
		return r.operation(Choose, column, depth, n.Left, holds(n.Right), &ast.IntegerNode{Value: 0})
	case "||", "or":
		return r.operation(Choose, column, depth, n.Left, &ast.IntegerNode{Value: 1}, holds(n.Right))
	}
	op, ok := binaries[n.Operator]
	if !ok {
		return nil, r.line.Mistake(column, "%q is no part of a formula", n.Operator)
	}
	return r.operation(op, column, depth, n.Left, n.Right)
}

func holds(condition ast.Node) ast.Node {
	return &ast.BinaryNode{Operator: "!=", Left: condition, Right: &ast.IntegerNode{Value: 0}}
}

func (r *reader) call(name string, column, depth int, args []ast.Node) (*Expr, error) {
	op, ok := r.functions[name]
	switch {
	case !ok:
		return nil, r.unknownFunction(name, column)
	case op != Min && op != Max && len(args) != 1:
		return nil, r.line.Mistake(column, "%s takes one argument", name)
	case op != Min && op != Max:
		return r.operation(op, column, depth, args[0])
	case len(args) < 2:
		return nil, r.line.Mistake(column, "%s takes two arguments or more", name)
	}
	all, err := r.operation(op, column, depth+len(args), args...)
	if err != nil {
		return nil, err
	}
	folded := all.Args[0]
	for _, arg := range all.Args[1:] {
		folded = &Expr{Op: op, Args: []*Expr{folded, arg}, Column: column}
	}
	return folded, nil
}

func (r *reader) unknownFunction(name string, column int) error {
	known := slices.Sorted(maps.Keys(r.functions))
	_, constant := constants[name]
	hint, familiar := elsewhere[name]
	if constant || len(name) == 1 {
		hint = name + "*(…)"
	} else if !familiar {
		hint = nearest(name, known)
	}
	if hint == "" {
		return r.line.Mistake(column, "there is no function %s; there are %s", name, strings.Join(known, ", "))
	}
	return r.line.Mistake(column, "there is no function %s%s", name, suggest(hint))
}

func (r *reader) operation(op Op, column, depth int, args ...ast.Node) (*Expr, error) {
	e := &Expr{Op: op, Column: column}
	for _, node := range args {
		arg, err := r.convert(node, depth+1)
		if err != nil {
			return nil, err
		}
		e.Args = append(e.Args, arg)
	}
	return e, nil
}
