package table

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// member is an array in an .npz.
type member struct {
	name        string
	file        *zip.File
	rows, width int
	err         error // why it can't be a table
}

const maxArrays = 1000

var (
	inputsName = regexp.MustCompile(`(?i)^((train|test)_?)?(x|inputs?|features?|data|images?)(_?(train|test))?$`)
	labelsName = regexp.MustCompile(`(?i)^((train|test)_?)?(y|labels?|targets?|class|outputs?)(_?(train|test))?$`)
	testWord   = regexp.MustCompile(`(?i)^test|test$`)
)

func (t *Table) readNPZ(ctx context.Context, files []*zip.File, target string) error {
	members, err := listArrays(ctx, files)
	if err != nil {
		return err
	}
	training, tests := pairArrays(members)
	for trained, test := range tests {
		if test.name == target {
			target = trained.name // the model never learns from the test rows
		}
	}
	inputs, labels, err := chooseArrays(training, target, t.isStreamed())
	if err != nil {
		return err
	}
	hasTest := tests[inputs] != nil && (tests[labels] != nil || t.isStreamed())
	if hasTest && t.like != nil { // the file is given for its test rows
		t.notef("Read the test rows, %.20s.", tests[inputs].name)
		return t.readPair(ctx, tests[inputs], tests[labels])
	}
	if err := t.readPair(ctx, inputs, labels); err != nil || labels == nil {
		return err
	}
	used := []string{inputs.name, labels.name}
	if hasTest && !t.isStreamed() {
		t.Test = &Table{File: t.File + ", array " + tests[inputs].name, missing: t.missing}
		err = t.Test.readPair(ctx, tests[inputs], tests[labels])
		used = append(used, tests[inputs].name, tests[labels].name)
	}
	if len(members) > len(used) {
		t.notef("Of %d arrays, read only %.100s.", len(members), strings.Join(used, ", "))
	}
	return err
}

// pairArrays sets aside the arrays like x_test that have one like x_train, or x, beside them.
func pairArrays(members []*member) (training []*member, tests map[*member]*member) {
	tests = map[*member]*member{}
	for _, m := range members {
		trained := testWord.ReplaceAllString(m.name, "train")
		bare := strings.Trim(testWord.ReplaceAllString(m.name, ""), "_")
		at := slices.IndexFunc(members, func(o *member) bool { return strings.EqualFold(o.name, trained) || o.name == bare })
		if testWord.MatchString(m.name) && at >= 0 {
			tests[members[at]] = m
		} else {
			training = append(training, m)
		}
	}
	return training, tests
}

// readPair reads the features, and the labels if there are any and they are wanted.
func (t *Table) readPair(ctx context.Context, inputs, labels *member) error {
	if err := inputs.open(ctx, t.readNPY); err != nil || labels == nil || t.isStreamed() {
		return err
	}
	t.Labels = &Table{File: t.File + ", array " + labels.name, missing: t.missing}
	if err := labels.open(ctx, t.Labels.readNPY); err != nil {
		return err
	}
	if t.Labels.Width == 1 {
		t.Labels.Names = []string{labels.name}
	}
	return nil
}

func (m *member) open(ctx context.Context, read func(*bufio.Reader) error) error {
	content, err := m.file.Open()
	if err == nil {
		defer content.Close()
		err = read(bufio.NewReader(&meter{ctx: ctx, reader: content}))
	}
	if err != nil {
		return fmt.Errorf("array %.40s: %w", m.name, err)
	}
	return nil
}

func listArrays(ctx context.Context, files []*zip.File) (members []*member, err error) {
	for _, file := range files {
		name, isArray := strings.CutSuffix(file.Name, ".npy")
		switch {
		case !isArray:
			continue
		case name == "indptr":
			return nil, errors.New("SciPy's sparse matrices aren't read; save it as LIBSVM with dump_svmlight_file")
		case len(members) == maxArrays:
			return nil, pastLimit("arrays", maxArrays)
		}
		m := &member{name: name, file: file}
		m.err = m.open(ctx, func(r *bufio.Reader) error {
			a, err := readNPYHeader(r)
			if err == nil {
				m.rows, m.width, err = a.size()
			}
			return err
		})
		members = append(members, m)
	}
	return members, nil
}

// chooseArrays goes by the arrays' names, then by their shapes. A lone array
// has its target among its columns.
func chooseArrays(members []*member, target string, labelsOptional bool) (inputs, labels *member, err error) {
	if len(members) == 1 {
		return members[0], nil, nil
	}
	var names []string
	for _, m := range members {
		names = append(names, fmt.Sprintf("%.40s", m.name))
	}
	only := func(wanted func(*member) bool) *member {
		found := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m == labels || !wanted(m) })
		if len(found) != 1 {
			return nil
		}
		return found[0]
	}
	if target != "" {
		labels = only(func(m *member) bool { return m.name == target })
	} else {
		labels = only(func(m *member) bool { return labelsName.MatchString(m.name) })
	}
	named := only(func(m *member) bool { return inputsName.MatchString(m.name) })
	switch {
	case labels != nil:
	case labelsOptional && named != nil:
		return named, nil, nil
	case target != "":
		return nil, nil, &UnknownPartError{Part: "array", Names: names}
	case len(members) > 2:
		return nil, nil, fmt.Errorf("name the array of targets with --target: one of %.200s", strings.Join(names, ", "))
	case members[0].width < members[1].width, inputsName.MatchString(members[1].name):
		labels = members[0]
	default:
		labels = members[1]
	}
	if labels.err != nil {
		return nil, nil, labels.err
	}
	for _, wanted := range []func(*member) bool{
		func(m *member) bool { return m.rows == labels.rows && inputsName.MatchString(m.name) },
		func(m *member) bool { return m.rows == labels.rows },
		func(m *member) bool { return m.rows == labels.rows && m.width > 1 },
		func(m *member) bool { return len(members) == 2 || inputsName.MatchString(m.name) },
	} {
		if inputs := only(wanted); inputs != nil {
			return inputs, labels, nil
		}
	}
	return nil, nil, fmt.Errorf("can't tell which of %.200s holds the features; name that array X", strings.Join(names, ", "))
}
