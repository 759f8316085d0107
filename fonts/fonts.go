// Package fonts holds the bundled faces, loads others, and finds the face that can draw each part of a line.
package fonts

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-text/typesetting/font"
	"golang.org/x/image/font/sfnt"
)

//go:embed bundled/*.ttf
var bundled embed.FS

// File is a font file's content.
type File struct {
	Name string // without folder or extension
	Data []byte
}

// Bundled returns the names of the bundled faces.
func Bundled() []string {
	paths, _ := fs.Glob(bundled, "bundled/*.ttf") // the pattern is well formed
	for i, path := range paths {
		paths[i] = stem(path)
	}
	return paths
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Read returns the bundled face with this name, or else the file, whose path may be relative to dir.
func Read(name, dir string) (File, error) {
	if data, err := bundled.ReadFile("bundled/" + name + ".ttf"); err == nil {
		return File{name, data}, nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: no such file, and no bundled font (bundled: %s)", name, strings.Join(Bundled(), ", "))
	}
	return File{stem(name), data}, err
}

// Font is a parsed face. It is safe for concurrent use.
type Font struct {
	Name   string
	Weight int        // 400 is regular, 700 bold
	Tables *font.Font // for shaping and outlines, through a font.Face per goroutine
	cmap   *sfnt.Font
}

// Parse reads a TrueType or OpenType font.
func Parse(file File) (*Font, error) {
	cmap, err := sfnt.Parse(file.Data)
	if err != nil {
		return nil, fmt.Errorf("font %s: %w", file.Name, err)
	}
	face, err := font.ParseTTF(bytes.NewReader(file.Data))
	if err != nil {
		return nil, fmt.Errorf("font %s: %w", file.Name, err)
	}
	return &Font{Name: file.Name, Weight: int(face.Describe().Aspect.Weight), Tables: face.Font, cmap: cmap}, nil
}

// Covers reports whether the font's character map has r. Characters that are never drawn need no entry.
func (f *Font) Covers(r rune) bool {
	glyph, err := f.cmap.GlyphIndex(nil, r)
	return err == nil && glyph != 0 || Invisible(r)
}

// Invisible reports whether r is a space or a joiner, which leave no ink.
func Invisible(r rune) bool { return r == ' ' || r == '\u200C' || r == '\u200D' }
