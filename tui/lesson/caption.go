package lesson

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
	"unicode/utf8"

	"descent/engine/dataset"
	"descent/tui/look"
)

// MaxCaption is how many characters a caption may have, as it is written and as it is shown.
const MaxCaption = 1000

var errLongCaption = fmt.Errorf("it has over %d characters", MaxCaption)

// A caption is a template that can't loop or grow, so that writing it takes no time.
type caption struct {
	template *template.Template
	lanes    []int // that it asks about
}

// comparisons are the functions of text/template that a caption may call.
var comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge", "and", "or", "not"}

func parseCaption(text string) (*caption, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is missing; a scene says a sentence or two")
	}
	if utf8.RuneCountInString(text) > MaxCaption {
		return nil, errLongCaption
	}
	t, err := template.New("caption").Funcs(figures{}.functions()).Parse(text)
	if err != nil {
		return nil, tidy(err)
	}
	if len(t.Templates()) != 1 {
		return nil, errors.New("a caption may not define templates")
	}
	c := &caption{template: t}
	return c, c.inspect(t.Root)
}

// inspect notes the lanes that some nodes ask about, and refuses all but text, figures and if.
func (c *caption) inspect(nodes ...parse.Node) error {
	for _, node := range nodes {
		var inner []parse.Node
		switch n := node.(type) {
		case *parse.TextNode, *parse.NumberNode, *parse.StringNode, *parse.BoolNode:
		case *parse.ListNode:
			if n != nil {
				inner = n.Nodes
			}
		case *parse.IfNode:
			inner = []parse.Node{n.Pipe, n.List, n.ElseList}
		case *parse.ActionNode:
			inner = []parse.Node{n.Pipe}
		case *parse.PipeNode:
			for _, command := range n.Cmds {
				c.noteLane(command)
				inner = append(inner, command.Args...)
			}
		case *parse.IdentifierNode:
			if _, own := (figures{}).functions()[n.Ident]; !own && !slices.Contains(comparisons, n.Ident) {
				return unknownFunction(n.Ident)
			}
		default:
			return fmt.Errorf("%.40s: a caption has only text, figures such as {{loss 1}}, and {{if}}", node)
		}
		if err := c.inspect(inner...); err != nil {
			return err
		}
	}
	return nil
}

func (c *caption) noteLane(command *parse.CommandNode) {
	if len(command.Args) < 2 {
		return
	}
	_, ofLane := laneFigures[command.Args[0].String()]
	if number, ok := command.Args[1].(*parse.NumberNode); ok && number.IsInt && ofLane {
		c.lanes = append(c.lanes, int(number.Int64)-1)
	}
}

func unknownFunction(name string) error {
	return notAmong(name, slices.Sorted(maps.Keys(figures{}.functions())))
}

var (
	templatePlace = regexp.MustCompile(`^template: caption:[\d:]* |executing "caption" |error calling \w+: `)
	notDefined    = regexp.MustCompile(`^function "(.*)" not defined$`)
)

// tidy leaves out of an error what text/template says of its place, as the file's line is given.
func tidy(err error) error {
	message := templatePlace.ReplaceAllString(err.Error(), "")
	if match := notDefined.FindStringSubmatch(message); match != nil {
		return unknownFunction(match[1])
	}
	return errors.New(message)
}

// A lane's name goes through a template as its index between two NULs, and is painted afterwards.
var nameMark = regexp.MustCompile("\x00([0-9]{1,2})\x00")

func markName(lane int) string { return fmt.Sprintf("\x00%d\x00", lane) }

func (c *caption) write(f figures, theme look.Theme) (string, error) {
	var out strings.Builder
	if err := template.Must(c.template.Clone()).Funcs(f.functions()).Execute(&out, nil); err != nil {
		return "", tidy(err)
	}
	text := strings.Join(strings.Fields(out.String()), " ")
	if utf8.RuneCountInString(text) > MaxCaption {
		return "", errLongCaption
	}
	out.Reset()
	marks := nameMark.FindAllStringSubmatch(text, -1)
	for i, plain := range nameMark.Split(text, -1) {
		out.WriteString(theme.Spell(dataset.Printable(plain)))
		if i == len(marks) {
			break
		}
		if lane, _ := strconv.Atoi(marks[i][1]); lane < len(f.race.Lanes) {
			out.WriteString(theme.Paint(look.LaneInk(lane), theme.Spell(dataset.Printable(f.race.Lanes[lane].Spec.Name))))
		}
	}
	return out.String(), nil
}
