package trainer

import (
	"cmp"
	"context"
	"slices"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// ReadBatch is the number of lines that are best given to Reader.Read at once.
const ReadBatch = 128

// Reading is the text of a line, or why it has none.
type Reading struct {
	Text string
	Err  error
}

// Reader reads stored lines with a model. One goroutine uses it at a time.
type Reader struct {
	runner   *model.Runner
	crew     crew
	prepared []model.Line
}

// NewReader returns a reader that prepares images on the given number of goroutines.
func NewReader(runner *model.Runner, threads int) *Reader {
	return &Reader{runner: runner, crew: make(crew, threads)}
}

// Read returns a reading for each line. The error is the device's; a bad image spoils only its own reading.
func (r *Reader) Read(lines []dataset.Line) ([]Reading, error) {
	m := r.runner.Model
	for len(r.prepared) < len(lines) {
		r.prepared = append(r.prepared, model.Line{})
	}
	readings, inked := make([]Reading, len(lines)), make([]bool, len(lines))
	r.crew.each(len(lines), func(h *hand, i int) { inked[i], readings[i].Err = h.prepare(&r.prepared[i], &lines[i], &m.Config) })

	// Lines of like width go through together, the widest first so that memory is planned once.
	var order []int
	for i := range lines {
		if inked[i] {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(r.prepared[b].Image.W, r.prepared[a].Image.W) })
	sorted := make([]model.Line, len(order))
	for at, i := range order {
		sorted[at] = r.prepared[i]
	}
	return readings, r.runner.Logits(sorted, func(at int, logits []float32) { readings[order[at]].Text = m.Greedy(logits) })
}

// ReadAll calls visit with each of the lines and its text, in order. It stops at the first bad image.
func (r *Reader) ReadAll(ctx context.Context, lines []dataset.Line, visit func(line *dataset.Line, text string)) error {
	for batch := range slices.Chunk(lines, ReadBatch) {
		readings, err := r.Read(batch)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		for i, reading := range readings {
			if reading.Err != nil {
				return reading.Err
			}
			visit(&batch[i], reading.Text)
		}
	}
	return nil
}
