package trainer

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// hand is what one goroutine needs to turn stored lines into a model's input.
type hand struct {
	developer dataset.Developer
	preparer  picture.Preparer
	resizer   picture.Resizer
	ink       picture.Gray
}

// prepare sets dst's image from a line, wide enough for dst's tokens, and reports whether it has any ink.
// The numbers seed the line's deferred effects.
func (h *hand) prepare(dst *model.Line, line *dataset.Line, config *model.Config, numbers ...uint64) (bool, error) {
	if config.Detector {
		return true, h.tile(dst, line, config.Height, numbers...)
	}
	img, err := h.developer.Develop(line, numbers...)
	if err != nil {
		return false, err
	}
	inked, err := h.preparer.Prepare(&dst.Image, img, config.Height, config.MinWidth(dst.Tokens))
	if err != nil {
		return false, fmt.Errorf("%s: %w", line.Key, err)
	}
	return inked, nil
}

// crew is a hand for each goroutine.
type crew []hand

// each calls do for 0 up to n, on all hands at once.
func (c crew) each(n int, do func(h *hand, i int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for h := range c[:min(len(c), n)] {
		group.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				do(&c[h], i-1)
			}
		})
	}
	group.Wait()
}
