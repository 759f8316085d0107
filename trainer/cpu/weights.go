package cpu

import (
	"github.com/akhar-ocr/akhar/trainer/cpu/vec"
	"github.com/akhar-ocr/akhar/trainer/ops"
)

// packedWeight is a convolution's weights as the right-hand matrix of a product.
type packedWeight struct {
	vec.Packed
	source      ops.Mem
	rows        []int32
	step, width int
	version     int // of the source's block, when it was packed
}

// weightCache shares packed weights between programs, so that they are packed once per update.
type weightCache map[weightKey]*packedWeight

type weightKey struct {
	source ops.Mem
	phase  int // −1 for the forward pass
}

// packer keeps the weights that one program uses packed.
type packer struct {
	cache weightCache
	used  []*packedWeight
}

// use returns the matrix whose element (k, n) is the source's rows()[k] + n×step.
func (p *packer) use(key weightKey, step, width int, rows func() []int32) *vec.Packed {
	if p.cache[key] == nil {
		p.cache[key] = &packedWeight{source: key.source, rows: rows(), step: step, width: width}
	}
	for _, w := range p.used {
		if w == p.cache[key] {
			return &w.Packed
		}
	}
	p.used = append(p.used, p.cache[key])
	return &p.cache[key].Packed
}

// refresh is the job that packs again whatever has changed.
func (p *packer) refresh(s *share) {
	total, done := 0, 0
	for _, w := range p.used {
		total += len(w.rows) * w.width
	}
	from, to := s.part(total)
	for _, w := range p.used {
		if version := blockOf(w.source).version; from <= done && done < to && w.version != version {
			w.Pack(floats(w.source), w.rows, w.step, w.width)
			w.version = version
		}
		done += len(w.rows) * w.width
	}
}
