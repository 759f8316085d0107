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

// layout is how a staged source holds its values. A product sums over both values of a pair.
type layout int

const (
	plain        layout = iota
	channelPairs        // neighbouring channels
	cellPairs           // one channel of two cells, which are half a span apart
)

// stencil computes each cell of a result from the cells around it in a source, as a matrix product.
type stencil struct {
	source, result *tensor
	from           []float32 // the source's data or gradient
	across, down   axis
	phases         []phase
	winograd       bool // groups are then stretches, and the phases are those of a plane
	layout         layout
}

// cell returns the number of words in a staged cell.
func (t *stencil) cell() int {
	if t.layout == channelPairs {
		return t.source.C / 2
	}
	return t.source.C
}

// lead returns the groups of a span that are staged. The others are the second values of their pairs.
func (t *stencil) lead(sp span) span {
	if t.layout == cellPairs {
		sp.to -= (sp.to - sp.from) / 2
	}
	return sp
}

// padded reports whether the source needs zeros around it.
func (t *stencil) padded() bool {
	return t.across.before+t.across.after+t.down.before > 0 || t.height() > t.source.H
}

// height returns the number of cells in a staged column.
func (t *stencil) height() int {
	reach := (ceilDiv(t.result.H, t.down.result)-1)*t.down.source + t.down.after + 1
	return t.down.before + max(reach, t.source.H)
}

// offset returns the distance in words from a group's start to the staged cell at (dx, dy) from it.
func (t *stencil) offset(dx, dy int) int {
	return ((dx+t.across.before)*t.height() + dy + t.down.before) * t.cell()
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
	cells, staged := chunkCells, 0
	if t.winograd {
		cells = planeCells
	}
	if t.layout == cellPairs {
		cells *= 2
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
			start, staged = staged, staged+t.lead(next).size()*t.height()*t.cell()
		} else if t.padded() || t.layout != plain {
			start = len(s.a)
			t.stage(s, next)
			c.source = s.a
		}
		c.spans, c.starts = append(c.spans, next), append(c.starts, start)
		c.groups += next.size()
	}
	if t.winograd {
		t.stagePlanes(s, staged)
	}
	return spans
}

// stage appends to s.a the source's columns for a span, with zeros wherever the line has none.
func (t *stencil) stage(s *share, sp span) {
	lead := t.lead(sp)
	first, last := lead.from*t.across.source-t.across.before, (lead.to-1)*t.across.source+t.across.after
	at, size, apart := len(s.a), t.height()*t.cell(), lead.size()*t.across.source
	s.a = slices.Grow(s.a, (last-first+1)*size)[:at+(last-first+1)*size]
	if !t.padded() && t.across.source == 1 { // all columns at once, but for one with no partner
		whole := lead.size()
		if t.layout == cellPairs {
			whole = sp.size() / 2
		}
		from := t.from[t.source.at(sp.line, first):]
		t.convert(s.a[at:][:whole*size], from, from[min(apart*t.source.column, len(from)):])
		first, at = first+whole, at+whole*size
	}
	for x := first; x <= last; x, at = x+1, at+size {
		t.convert(t.inside(s.a[at:]), s.column(t.source, t.from, sp.line, x), s.column(t.source, t.from, sp.line, x+apart))
	}
}

// inside clears the cells above and below a staged column, and returns those between.
func (t *stencil) inside(staged []float32) []float32 {
	top, bottom := t.down.before*t.cell(), (t.down.before+t.source.H)*t.cell()
	clear(staged[:top])
	clear(staged[bottom : t.height()*t.cell()])
	return staged[top:bottom]
}

// convert puts values into the layout. Only cellPairs uses their partners.
func (t *stencil) convert(staged, values, partners []float32) {
	switch t.layout {
	case plain:
		copy(staged, values)
	case channelPairs:
		vec.Narrow(staged, values)
	case cellPairs:
		vec.Zip(staged, values, partners)
	}
}

// column returns the memory from a column of a tensor on, or zeros if the line lacks it.
func (s *share) column(t *tensor, memory []float32, line, x int) []float32 {
	if 0 <= x && x*t.Shrink < int(t.lengths[line]) {
		return memory[t.at(line, x):]
	}
	if len(s.zeros) < t.column {
		s.zeros = make([]float32, t.column)
	}
	return s.zeros
}

// locate sets s.rows to where the source of each of a phase's cells in the chunk starts, and s.other to where the cell
// is in the result. With cellPairs, its partner follows it there, or −1 if it has none.
func (t *stencil) locate(s *share, p *phase) {
	rows, out := s.rows[:0], s.other[:0]
	groupSize, cellStep := t.across.source*t.height()*t.cell(), t.down.source*t.cell()
	resultSize, resultStep, before := t.across.result*t.result.column, t.down.result*t.result.C, 0
	if t.winograd {
		groupSize, resultSize = groupSize/stretch, resultSize/stretch
	}
	top, cells := p.y/t.down.result*cellStep, ceilDiv(p.end-p.y, t.down.result)
	for i, sp := range s.chunk.spans {
		first, lead := t.result.at(sp.line, sp.from*t.across.result+p.x), t.lead(sp).size()
		if t.winograd {
			first, before = before, before+sp.size()*resultSize
		}
		for group := range min(lead, ceilDiv(t.result.length(sp.line)-p.x, t.across.result)-sp.from) {
			from, to := s.chunk.starts[i]+group*groupSize+top, first+group*resultSize+p.y*t.result.C
			for range cells {
				rows, out = append(rows, int32(from)), append(out, int32(to))
				if group+lead < sp.size() {
					out = append(out, int32(to+lead*resultSize))
				} else if t.layout == cellPairs {
					out = append(out, -1)
				}
				from, to = from+cellStep, to+resultStep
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
