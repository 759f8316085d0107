package dataset

import (
	"fmt"
	"math/rand/v2"

	"github.com/akhar-ocr/akhar/augment"
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/manifest"
)

// Developer turns stored lines into finished pictures. The zero value is ready; it keeps its
// buffers, so use one per goroutine.
type Developer struct {
	picture   picture.Gray
	workspace augment.Workspace
	seed      rand.PCG
}

// Develop decodes a line and applies its deferred effects, as they come out for the line's key and
// the given numbers. The picture is valid until the next call.
func (d *Developer) Develop(line *Line, numbers ...uint64) (*picture.Gray, error) {
	if err := d.picture.Decode(line.Image); err != nil {
		return nil, fmt.Errorf("%s: %w", line.Key, err)
	}
	d.seed.Seed(manifest.Stream(line.Key, numbers...))
	d.workspace.Apply(&d.picture, line.deferred, rand.New(&d.seed))
	return &d.picture, nil
}
