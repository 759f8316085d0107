package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"  // registers the format
	_ "golang.org/x/image/tiff" // registers the format
	_ "golang.org/x/image/webp" // registers the format
)

// MaxPixels is the size of the largest image that Decode accepts.
const MaxPixels = 100_000_000

// IsImageName reports whether a file name has the extension of a format that Decode reads.
func IsImageName(name string) bool {
	extensions := []string{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"}
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// ReadFile returns an image file's bytes, unless there are more than any image within MaxPixels needs.
func ReadFile(path string) ([]byte, error) {
	const maxBytes = 8*MaxPixels + 1<<20
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MB", path, maxBytes/1_000_000)
	}
	return os.ReadFile(path)
}

// Size returns an encoded image's size from its header, and refuses one that Decode would.
func Size(data []byte) (w, h int, err error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	w, h = config.Width, config.Height
	switch {
	case errors.Is(err, image.ErrFormat):
		return 0, 0, errors.New("not a PNG, JPEG, TIFF, WebP or BMP image")
	case err != nil:
		return 0, 0, fmt.Errorf("damaged image: %w", err)
	case w < 1 || h < 1:
		return 0, 0, errors.New("the image is empty")
	case w > MaxPixels/h:
		return 0, 0, fmt.Errorf("the image is %d×%d, over the limit of %d million pixels", w, h, MaxPixels/1_000_000)
	}
	return w, h, nil
}

// Decode sets g to an encoded image. Transparent parts become white paper.
func (g *Gray) Decode(data []byte) error {
	if _, _, err := Size(data); err != nil {
		return err
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("damaged image: %w", err)
	}
	bounds := decoded.Bounds()
	g.Fill(bounds.Dx(), bounds.Dy(), 255)
	switch img := decoded.(type) {
	case *image.Gray:
		g.copyRows(img.Pix, img.Stride)
	case *image.YCbCr:
		g.copyRows(img.Y, img.YStride)
	default:
		draw.Draw(&image.Gray{Pix: g.Pix, Stride: g.W, Rect: bounds}, bounds, img, bounds.Min, draw.Over)
	}
	return nil
}

func (g *Gray) copyRows(pix []byte, stride int) {
	for y := range g.H {
		copy(g.Row(y), pix[y*stride:])
	}
}
