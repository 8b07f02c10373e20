package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/valyala/fastjson"
	"golang.org/x/text/unicode/norm"
)

var (
	// jsonComment is no JSON, but people leave such lines and Markdown's fences in it.
	jsonComment = regexp.MustCompile("^(#|//|```)")
	// jsonStart matches an object, a list of objects or lists, or a line that is a list of numbers.
	jsonStart = regexp.MustCompile(`^(\{\s*["}]|\[\s*[{\[]|\[[-\d][^\]\n]*,[^\]\n]*\]\s*\n)`)
)

func isJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	for jsonComment.Match(head) {
		_, rest, _ := bytes.Cut(head, newline)
		head = bytes.TrimSpace(rest)
	}
	return jsonStart.Match(head)
}

const jsonAdvice = `each line should be one object, as from to_json(orient="records", lines=True)`

// jsonKeys are the keys seen so far. A value doesn't change once parsers have it.
type jsonKeys struct {
	names  []string       // of the columns, in order
	column map[string]int // by name
	nested map[string]bool
}

// jsonChunk is some lines and their rows, if the keys were enough to read them.
type jsonChunk struct {
	text []byte
	line int
	keys *jsonKeys
	rows *block
}

// readJSONLines reads one object a line. A line may leave out keys, and a key
// may first turn up anywhere. Chunks are parsed with the keys known so far, and
// the few that bring news are parsed again.
func (t *Table) readJSONLines(ctx context.Context, s *textBuffer) error {
	t.mark, t.isJSON = '.', true
	var known atomic.Pointer[jsonKeys]
	known.Store(&jsonKeys{nested: map[string]bool{}})
	again := &jsonParser{builder: t.newBuilder()}
	err := parseChunks(ctx, s, wholeLines, func() chunkParser[jsonChunk] {
		p := &jsonParser{builder: t.newBuilder()}
		return func(text []byte, line int) (jsonChunk, error) { return p.parse(text, line, known.Load()) }
	}, func(c jsonChunk) error {
		if c.rows == nil || c.keys != known.Load() {
			keys, err := again.learn(c.text, c.line, known.Load())
			if err != nil {
				return err
			}
			if err := t.rearrange(keys); err != nil {
				return err
			}
			known.Store(keys)
			c, err = again.parse(c.text, c.line, keys)
			if err != nil || c.rows == nil {
				return err
			}
		}
		return t.add(c.rows)
	})
	nested := slices.Sorted(maps.Keys(known.Load().nested))
	if err == nil && t.Width == 0 && len(nested) > 0 {
		return errors.New("every value is nested; " + jsonAdvice)
	}
	t.noteNested(nested)
	return err
}

func (t *Table) noteNested(names []string) {
	if len(names) > 0 {
		t.notef("Left out, as their cells are nested: %s.", strings.Join(names, ", "))
	}
}

// rearrange gives the rows so far the columns of keys. New ones are missing there.
func (t *Table) rearrange(keys *jsonKeys) error {
	width := len(keys.names)
	if err := t.flush(); err != nil {
		return err
	}
	var names []string
	for _, name := range keys.names {
		names = append(names, norm.NFC.String(name))
	}
	if slices.Equal(names, t.Names) {
		return nil
	}
	if err := CheckMemory("the table", 2*float64Bytes*int64(t.Rows)*int64(width)); err != nil {
		return err
	}
	position := map[string]int{}
	for j, name := range names {
		position[name] = j
	}
	moves := map[int]int{}
	for from, name := range t.Names {
		if to, kept := position[name]; kept {
			moves[from] = to
		}
	}
	t.bytes = 0
	for _, b := range t.blocks {
		old, values := b.values(), slices.Repeat([]float64{math.NaN()}, b.rows*width)
		for from, to := range moves {
			for row := range b.rows {
				values[row*width+to] = old[row*t.Width+from]
			}
		}
		b.element, b.cells = pack(values)
		b.words = moved(b.words, moves)
		t.bytes += b.size()
	}
	t.worded, t.missingWords = moved(t.worded, moves), moved(t.missingWords, moves)
	t.Names, t.Width = names, width
	return nil
}

func moved[V any](byColumn map[int]V, moves map[int]int) map[int]V {
	out := map[int]V{}
	for from, v := range byColumn {
		if to, kept := moves[from]; kept {
			out[to] = v
		}
	}
	return out
}

type jsonParser struct {
	builder
	json   fastjson.Parser
	number []byte
	seen   []bool // the columns that the current line has set
}

// eachObject visits the lines that aren't blank or comments.
func (p *jsonParser) eachObject(text []byte, line int, visit func(object *fastjson.Object, line int) error) error {
	p.oddities = oddities{} // the same lines may have been visited before
	for row := range bytes.Lines(text) {
		value, err := p.json.ParseBytes(row)
		if err != nil { // the library knows infinity by another name than Python's
			value, err = p.json.ParseBytes(bytes.ReplaceAll(row, []byte("Infinity"), []byte("inf")))
		}
		switch trimmed := bytes.TrimSpace(row); {
		case err == nil && value.Type() == fastjson.TypeObject:
			if err := visit(value.GetObject(), line); err != nil {
				return err
			}
		case jsonComment.Match(trimmed):
			p.oddities.add(commentLine, line)
		case len(trimmed) > 0:
			return fmt.Errorf("line %d is not a whole JSON object; %s", line, jsonAdvice)
		}
		line++
	}
	return nil
}

func isNested(v *fastjson.Value) bool {
	return v.Type() == fastjson.TypeObject || v.Type() == fastjson.TypeArray
}

// maxJSONKeys is far more than a table has. Beyond it, the keys are likely to be data.
const maxJSONKeys = 20_000

// learn returns the known keys with those of some more lines, or known itself
// if they add nothing. A new key goes after the one that it follows in its
// line, so that the last column stays last.
func (p *jsonParser) learn(text []byte, line int, known *jsonKeys) (*jsonKeys, error) {
	keys := &jsonKeys{names: slices.Clone(known.names), column: map[string]int{}, nested: maps.Clone(known.nested)}
	maps.Copy(keys.column, known.column)
	err := p.eachObject(text, line, func(object *fastjson.Object, line int) error {
		previous := -1
		object.Visit(func(key []byte, v *fastjson.Value) {
			_, isColumn := keys.column[string(key)]
			switch {
			case isNested(v):
				keys.nested[string(key)] = true
			case keys.nested[string(key)], len(keys.names) > maxJSONKeys:
			case isColumn:
				previous = keys.column[string(key)]
			default:
				previous++
				keys.names = slices.Insert(keys.names, previous, string(key))
				keys.renumber(previous)
			}
		})
		if len(keys.names)+len(keys.nested) > maxJSONKeys {
			return fmt.Errorf("line %d: %w", line, pastLimit("different keys", maxJSONKeys))
		}
		return nil
	})
	if err != nil || len(keys.names) == len(known.names) && len(keys.nested) == len(known.nested) {
		return known, err
	}
	keys.names = slices.DeleteFunc(keys.names, func(name string) bool { return keys.nested[name] })
	clear(keys.column)
	keys.renumber(0)
	return keys, nil
}

func (k *jsonKeys) renumber(from int) {
	for j := from; j < len(k.names); j++ {
		k.column[k.names[j]] = j
	}
}

var errNewKey = errors.New("a key is new, or newly nested")

// parse reads some lines. It gives no rows if it meets a key that must be learned first.
func (p *jsonParser) parse(text []byte, line int, keys *jsonKeys) (jsonChunk, error) {
	c := jsonChunk{text: text, line: line, keys: keys}
	p.width = len(keys.names)
	if p.width == 0 {
		return c, nil
	}
	const maxChunkCells = 1 << 25
	if bytes.Count(text, newline)*p.width > max(maxChunkCells, len(text)) {
		return c, fmt.Errorf("line %d on: most of the %d keys are absent from each line; save sparse data as LIBSVM", line, p.width)
	}
	p.seen = slices.Grow(p.seen[:0], p.width)[:p.width]
	err := p.eachObject(text, line, func(object *fastjson.Object, line int) error { return p.addRow(object, line, keys) })
	rows := p.finish()
	if errors.Is(err, errNewKey) {
		return c, nil
	}
	c.rows = rows
	return c, err
}

func (p *jsonParser) addRow(object *fastjson.Object, line int, keys *jsonKeys) (err error) {
	start := len(p.values)
	for range p.width {
		p.values = append(p.values, math.NaN())
	}
	p.endRow(line)
	clear(p.seen)
	object.Visit(func(key []byte, v *fastjson.Value) {
		switch j, isColumn := keys.column[string(key)]; {
		case !isColumn && keys.nested[string(key)]:
		case !isColumn, isNested(v):
			err = errNewKey
		case p.seen[j]:
			err = fmt.Errorf("line %d: the key %.40q appears twice", line, key)
		default:
			p.seen[j] = true
			p.setCell(start+j, p.cellOf(v))
		}
	})
	return err
}

// cellOf spells a value as a CSV file would.
func (p *jsonParser) cellOf(v *fastjson.Value) []byte {
	switch v.Type() {
	case fastjson.TypeNull:
		return nil
	case fastjson.TypeString:
		return bytes.TrimSpace(v.GetStringBytes())
	case fastjson.TypeTrue, fastjson.TypeFalse:
		return spellBool(v.GetBool())
	}
	p.number = v.MarshalTo(p.number[:0])
	if string(p.number) == "NaN" { // Python's null
		return nil
	}
	return p.number
}

var trueWord, falseWord = []byte("True"), []byte("False")

func spellBool(b bool) []byte {
	if b {
		return trueWord
	}
	return falseWord
}
