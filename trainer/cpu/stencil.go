package cpu

import (
	"slices"

	"github.com/akhar-ocr/akhar/trainer/cpu/vec"
)

// chunkCells is about how many cells of a result are computed at once, from inputs that stay in the cache.
// A plane has fewer.
const chunkCells, planeCells = 240, 120

// axis says how the cells of a result line up with those of its source along one direction.
// Both are counted in groups: cell phase of a result's group draws on cells near the start of the source's group.
type axis struct {
	source, result int // cells in a group
	before, after  int // zeros that the source needs, before a group's first cell and after it
}

// phase is the cells of a result that use the same weights. In a convolution they are some rows,
// as the first and last need none for the zeros beyond them. In its gradient they are one in stride².
type phase struct {
	x, y, end int          // end is the row after its last
	skip      int          // the first of the weights' rows that it uses
	columns   []int32      // the offsets of a cell's inputs, from the start of its group
	weights   []vec.Packed // one, or one for each plane
}

// stencil computes each cell of a result from the cells around it in a source, as a matrix product.
type stencil struct {
	source, result *tensor
	from           []float32 // the source's data or gradient
	across, down   axis
	phases         []phase
	winograd       bool // groups are then stretches, and the phases are those of a plane
}

// staged reports whether the source needs copying, to put zeros around it.
func (t *stencil) staged() bool {
	return t.across.before+t.across.after+t.down.before > 0 || t.height() > t.source.H
}

// height returns the number of cells in a staged column.
func (t *stencil) height() int {
	reach := (ceilDiv(t.result.H, t.down.result)-1)*t.down.source + t.down.after + 1
	return t.down.before + max(reach, t.source.H)
}

// offset returns the distance in words from a group's start to the staged cell at (dx, dy) from it.
func (t *stencil) offset(dx, dy int) int {
	return ((dx+t.across.before)*t.height() + dy + t.down.before) * t.source.C
}

// bounds returns the offsets in the result at which a span of groups starts and ends.
func (t *stencil) bounds(sp span) (from, to int) {
	return t.result.bounds(span{sp.line, sp.from * t.across.result, min(sp.to*t.across.result, t.result.length(sp.line))})
}

// chunk is some groups of columns, with their source laid out for a product.
type chunk struct {
	spans  []span
	starts []int // where each span's source begins
	source []float32
	groups int
}

// nextChunk takes a chunk off the front of the spans, and returns the rest of them.
func (t *stencil) nextChunk(s *share, spans []span) []span {
	c := &s.chunk
	c.spans, c.starts, c.source, s.a = c.spans[:0], c.starts[:0], t.from, s.a[:0]
	cells := chunkCells
	if t.winograd {
		cells = planeCells
	}
	room := ceilDiv(cells/vec.TileRows, ceilDiv(t.result.H, t.down.result)) * vec.TileRows
	for c.groups = 0; c.groups < room && len(spans) > 0; {
		next := spans[0]
		next.to = min(next.to, next.from+room-c.groups)
		if spans[0].from = next.to; next.to == spans[0].to {
			spans = spans[1:]
		}
		start := t.source.at(next.line, next.from*t.across.source)
		if t.winograd {
			start = c.groups * t.height() * t.source.C
		} else if t.staged() {
			start = len(s.a)
			s.a = t.stage(s.a, next)
			c.source = s.a
		}
		c.spans, c.starts = append(c.spans, next), append(c.starts, start)
		c.groups += next.to - next.from
	}
	if t.winograd {
		t.stagePlanes(s)
	}
	return spans
}

// stage appends the source's columns for a span, with zeros wherever the line has none.
func (t *stencil) stage(staging []float32, sp span) []float32 {
	first, last := sp.from*t.across.source-t.across.before, (sp.to-1)*t.across.source+t.across.after
	size, top, length := t.height()*t.source.C, t.down.before*t.source.C, t.source.length(sp.line)
	at := len(staging)
	staging = slices.Grow(staging, (last-first+1)*size)[:at+(last-first+1)*size]
	for x := first; x <= last; x, at = x+1, at+size {
		column := staging[at:][:size]
		if x < 0 || x >= length {
			clear(column)
			continue
		}
		clear(column[:top])
		clear(column[top+copy(column[top:], t.from[t.source.at(sp.line, x):][:t.source.column]):])
	}
	return staging
}

// locate sets s.rows to where the source of each of a phase's cells in the chunk starts,
// and s.other to where the cell is in the result.
func (t *stencil) locate(s *share, p *phase) {
	rows, out := s.rows[:0], s.other[:0]
	groupSize, cellStep := t.across.source*t.height()*t.source.C, t.down.source*t.source.C
	if t.winograd {
		groupSize /= stretch
	}
	for i, sp := range s.chunk.spans {
		length := t.result.length(sp.line)
		for group := sp.from; group < sp.to && group*t.across.result+p.x < length; group++ {
			from, to := s.chunk.starts[i]+(group-sp.from)*groupSize, t.result.at(sp.line, group*t.across.result+p.x)
			if t.winograd {
				to = from / groupSize * t.result.column
			}
			from += p.y / t.down.result * cellStep
			for y := p.y; y < p.end; y, from = y+t.down.result, from+cellStep {
				rows, out = append(rows, int32(from)), append(out, int32(to+y*t.result.C))
			}
		}
	}
	s.rows, s.other = rows, out
}

// apply computes this share of the result. The operands give its memory, and what happens to the sums.
func (t *stencil) apply(s *share, operands vec.Operands) {
	for spans := s.spansOf(t.result, t.across.result); len(spans) > 0; {
		if spans = t.nextChunk(s, spans); t.winograd {
			t.applyPlanes(s, operands)
			continue
		}
		for i := range t.phases {
			p := &t.phases[i]
			t.locate(s, p)
			operands.A, operands.Rows, operands.Columns = s.chunk.source, s.rows, p.columns
			operands.B, operands.Skip, operands.OutRows = &p.weights[0], p.skip, s.other
			s.product.Run(operands)
		}
	}
}
