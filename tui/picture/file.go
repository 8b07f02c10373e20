package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

func formatOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// signatures holds, for each format, what a file of it has near its start.
var signatures = map[string]string{".svg": "<svg", ".png": "\x89PNG", ".gif": "GIF8"}

// Check says why no picture could be written to a path, so that no race is run in vain.
func Check(path string) error {
	if err := checkName(path); err != nil {
		return err
	}
	return checkReplaceable(path)
}

// checkReplaceable lets a picture take the place only of another, and never of a save or of data.
func checkReplaceable(path string) error {
	const anyWrite, startBytes = 0o222, 4096
	info, _ := os.Stat(path)
	switch {
	case info == nil:
		return nil
	case info.Mode().Perm()&anyWrite == 0:
		return fmt.Errorf("%s is read-only", path)
	case info.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, startBytes))
	if err == nil && !bytes.Contains(start, []byte(signatures[formatOf(path)])) {
		return fmt.Errorf("%s is not a picture in that format, so it won't be overwritten", path)
	}
	return err
}

func checkName(path string) error {
	if _, known := signatures[formatOf(path)]; !known {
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
	if err := checkName(path); err != nil {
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

// Write puts the picture at a path. A picture that is there is replaced whole, or not at all.
func (p Picture) Write(ctx context.Context, path string) error {
	content, err := p.encode(ctx, path)
	if err != nil {
		return err
	}
	if err := create(path, content.Bytes()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := checkReplaceable(path); err != nil {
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
