package table

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// whole reads the content to its end, for formats that keep their index there.
// A plain file is read through only for its digest, and then used in place.
func (c content) whole() (*io.SectionReader, error) {
	if c.file != nil {
		size, err := io.Copy(io.Discard, c)
		return io.NewSectionReader(c.file, 0, size), err
	}
	var held bytes.Buffer
	for {
		_, err := io.CopyN(&held, c, chunkBytes)
		size := int64(held.Len())
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, size), nil
		}
		if err == nil {
			err = CheckMemory("the file", 4*size) // the buffer grows by doubling, and the rows come on top
		}
		if err != nil {
			return nil, err
		}
	}
}

// readZip reads a workbook, an .npz or a zip of one file.
func (t *Table) readZip(ctx context.Context, in Input, c content) error {
	packed, err := c.whole()
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(packed, packed.Size())
	if err != nil {
		return errors.New("the archive is damaged or cut off")
	}
	var files []*zip.File
	var names []string
	for _, f := range archive.File {
		// macOS adds hidden files of its own.
		if !f.FileInfo().IsDir() && !strings.HasPrefix(path.Base(f.Name), ".") {
			files, names = append(files, f), append(names, f.Name)
		}
	}
	switch {
	case slices.Contains(names, "xl/workbook.xml"):
		return t.readWorkbook(ctx, in.Sheet, packed, archive)
	case slices.Contains(names, "mimetype"), slices.Contains(names, "[Content_Types].xml"):
		return errUnknownFormat // some other office document
	case slices.ContainsFunc(names, func(name string) bool { return path.Ext(name) == ".npy" }):
		return t.readNPZ(ctx, files, in.Target)
	case len(files) == 0:
		return errors.New("the zip archive is empty")
	case len(files) > 1:
		return fmt.Errorf("a zip archive of %d files (%.100s); unpack it, and name the one with the table",
			len(files), strings.Join(names, ", "))
	}
	unpacked, err := files[0].Open()
	if err != nil {
		return err
	}
	defer unpacked.Close()
	return t.readUnpacked(ctx, in, c, unpacked)
}
