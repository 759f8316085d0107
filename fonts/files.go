// Package fonts holds the bundled faces, loads others, and finds the face that can draw each part of a line.
package fonts

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed bundled/*.ttf
var bundled embed.FS

const maxFileBytes = 256 << 20

// Bundled returns the names of the bundled faces.
func Bundled() []string {
	paths, _ := fs.Glob(bundled, "bundled/*.ttf") // the pattern is well formed
	for i, path := range paths {
		paths[i] = stem(path)
	}
	return paths
}

// BundledFile returns the file of a bundled face, or nil if there is none of that name.
func BundledFile(name string) []byte {
	data, _ := bundled.ReadFile("bundled/" + name + ".ttf")
	return data
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Load returns every face of the named fonts. A name is a bundled face's, or the path of a font file
// or of a folder with some, which may be relative to dir.
func Load(names []string, dir string) ([]*Font, error) {
	var all []*Font
	for _, name := range names {
		if data := BundledFile(name); data != nil {
			faces, err := facesOf(name, data)
			if err != nil {
				return nil, err
			}
			all = append(all, faces...)
			continue
		}
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		paths, err := find(name)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			faces, err := loadFile(path)
			if err != nil && len(paths) > 1 {
				slog.Warn(fmt.Sprintf("leaving out %s: %v", path, err))
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			all = append(all, faces...)
		}
	}
	return all, nil
}

// find returns the path if it is a file's, or else the fonts anywhere under it.
func find(root string) (paths []string, err error) {
	info, err := os.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no such file, and no bundled font (bundled: %s)", root, strings.Join(Bundled(), ", "))
	} else if err != nil || !info.IsDir() {
		return []string{root}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		isFont := slices.Contains([]string{".ttf", ".otf", ".ttc", ".otc"}, strings.ToLower(filepath.Ext(path)))
		if err == nil && isFont && !entry.IsDir() && entry.Name()[0] != '.' {
			paths = append(paths, filepath.Join(root, path))
		}
		return err
	})
	if err == nil && paths == nil {
		err = fmt.Errorf("%s has no .ttf, .otf, .ttc or .otc file", root)
	}
	return paths, err
}

func loadFile(path string) ([]*Font, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("a font may have at most %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return facesOf(stem(path), data)
}
