package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
)

func formatOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Check says why no picture could be written to a path, so that no race is run in vain.
func Check(path string) error {
	if !slices.Contains([]string{".svg", ".png", ".gif"}, formatOf(path)) {
		return fmt.Errorf("%s must end in .svg, .png or .gif", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", filepath.Dir(path))
	}
	return nil
}

// encode returns the picture in the format that a path's ending names.
func (p Picture) encode(ctx context.Context, path string) (*bytes.Buffer, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	var content bytes.Buffer
	switch formatOf(path) {
	case ".svg":
		return &content, p.slide().svg(&content)
	case ".png":
		return &content, p.slide().png(&content)
	}
	return &content, p.slide().gif(ctx, &content)
}

// Write puts the picture at a path. A file that is there is replaced whole, or not at all.
func (p Picture) Write(ctx context.Context, path string) error {
	content, err := p.encode(ctx, path)
	if err != nil {
		return err
	}
	if err := create(path, content.Bytes()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomic.WriteFile(path, content)
}

// WriteNew puts the picture at the first free path among name-1.svg, name-2.svg
// and so on, given name.svg. It returns that path.
func (p Picture) WriteNew(ctx context.Context, like string) (string, error) {
	content, err := p.encode(ctx, like)
	if err != nil {
		return "", err
	}
	ending := filepath.Ext(like)
	for number := 1; ; number++ {
		path := fmt.Sprintf("%s-%d%s", strings.TrimSuffix(like, ending), number, ending)
		if err := create(path, content.Bytes()); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

// create writes a file that doesn't exist yet, and leaves none if that fails.
func create(path string, content []byte) error {
	const anyoneMayRead = 0o666 // less the user's umask
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, anyoneMayRead)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
