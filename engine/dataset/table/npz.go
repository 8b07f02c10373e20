package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

// UnknownArrayError says that an .npz has no array of the name asked for.
type UnknownArrayError struct{ Names []string }

func (e *UnknownArrayError) Error() string {
	return "no such array among " + strings.Join(e.Names, ", ")
}

// member is an array in an .npz.
type member struct {
	name        string
	file        *zip.File
	rows, width int
	err         error // why it can't be a table
}

const maxArrays = 1000

var (
	inputsName = regexp.MustCompile(`(?i)^(train_?)?(x|inputs?|features?|data|images?)(_?train)?$`)
	labelsName = regexp.MustCompile(`(?i)^(train_?)?(y|labels?|targets?|class|outputs?)(_?train)?$`)
)

// readNPZ reads the archive in r, or in place if it is a plain file.
func (t *Table) readNPZ(ctx context.Context, r io.Reader, file *os.File, target string) error {
	archive, err := openZip(r, file)
	if err != nil {
		return err
	}
	members, err := listArrays(ctx, archive)
	if err != nil {
		return err
	}
	inputs, labels, err := chooseArrays(members, target)
	if err != nil {
		return err
	}
	if err := inputs.open(ctx, t.readNPY); err != nil || labels == nil {
		return err
	}
	t.Labels = &Table{File: t.File + ", array " + labels.name}
	if err := labels.open(ctx, t.Labels.readNPY); err != nil {
		return err
	}
	if t.Labels.Width == 1 {
		t.Labels.Names = []string{labels.name}
	}
	if len(members) > 2 {
		t.Notes = append(t.Notes, fmt.Sprintf("Of %d arrays, used only %.20s and %.20s.", len(members), inputs.name, labels.name))
	}
	return nil
}

func openZip(r io.Reader, file *os.File) (*zip.Reader, error) {
	// A plain file is read through too, for its digest.
	var held bytes.Buffer
	size := int64(0)
	for {
		n, err := io.CopyN(&held, r, chunkBytes)
		if size += n; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if file != nil {
			held.Reset()
		} else if err := CheckMemory("the archive", 4*size); err != nil {
			return nil, err
		}
	}
	var content io.ReaderAt = bytes.NewReader(held.Bytes())
	if file != nil {
		content = file
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, errors.New("the archive is damaged or cut off")
	}
	return archive, nil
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

func listArrays(ctx context.Context, archive *zip.Reader) (members []*member, err error) {
	for _, file := range archive.File {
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
	if len(members) == 0 {
		return nil, errors.New("a zip archive with no NumPy arrays; unpack it, or save a workbook as CSV")
	}
	return members, nil
}

// chooseArrays goes by the arrays' names, then by their shapes. A lone array
// has its target among its columns.
func chooseArrays(members []*member, target string) (inputs, labels *member, err error) {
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
		if labels = only(func(m *member) bool { return m.name == target }); labels == nil {
			return nil, nil, &UnknownArrayError{names}
		}
	} else if labels = only(func(m *member) bool { return labelsName.MatchString(m.name) }); labels == nil {
		if len(members) > 2 {
			return nil, nil, fmt.Errorf("name the array of targets with --target: one of %.200s", strings.Join(names, ", "))
		}
		if labels = members[1]; members[0].width < labels.width || inputsName.MatchString(labels.name) {
			labels = members[0]
		}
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
		if inputs = only(wanted); inputs != nil {
			return inputs, labels, nil
		}
	}
	return nil, nil, fmt.Errorf("can't tell which of %.200s holds the features; name that array X", strings.Join(names, ", "))
}
