package trainer

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/trainer/model"
)

const (
	// windowParts is the least number of shards whose lines are shuffled together.
	windowParts = 8
	// bucketBatches is the number of batches whose lines are sorted by width together.
	bucketBatches = 8
	// readyBatches is the number of batches that are prepared ahead.
	readyBatches = 3
)

// position is a batch's place in the order of training. With the seed, it is all of a loader's state.
type position struct {
	Epoch  int `json:"epoch"`
	Window int `json:"window"`
	Batch  int `json:"batch"`
}

// batch is the lines of one step.
type batch struct {
	lines  []model.Line
	tokens int // with one more for the end of each line
	next   position
}

// loader feeds training. It holds two windows of shards at most: one in use, and one on its way.
type loader struct {
	parts []dataset.Part
	size  int // of a batch
	seed  uint64
	model *model.Model
	crew  crew

	ready, spent chan *batch
	err          error // set before ready is closed
}

// interleave merges the parts of several sources so that each is spread evenly.
func interleave(sources [][]dataset.Part) []dataset.Part {
	type placed struct {
		dataset.Part
		at float64
	}
	var all []placed
	for _, parts := range sources {
		for i, part := range parts {
			all = append(all, placed{part, float64(i) / float64(len(parts))})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Compare(a.at, b.at) })
	parts := make([]dataset.Part, len(all))
	for i := range all {
		parts[i] = all[i].Part
	}
	return parts
}

func shuffle[T any](items []T, rng *rand.Rand) {
	rng.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func (l *loader) rng(purpose string, at position) *rand.Rand {
	return rand.New(rand.NewPCG(manifest.Stream(purpose, l.seed, uint64(at.Epoch), uint64(at.Window))))
}

// start loads batches from a position on, until ctx ends. Then it closes l.ready.
func (l *loader) start(ctx context.Context, from position) {
	l.ready, l.spent = make(chan *batch, readyBatches), make(chan *batch, readyBatches+1)
	for range cap(l.spent) {
		l.spent <- &batch{}
	}
	group, ctx := errgroup.WithContext(ctx)
	windows := make(chan window)
	group.Go(func() error { return l.readWindows(ctx, from, windows) })
	group.Go(func() error {
		for {
			w, err := receive(ctx, windows)
			for ; err == nil && w.at.Batch < len(w.batches); w.at.Batch++ {
				err = l.prepare(ctx, &w)
			}
			if err != nil {
				return err
			}
		}
	})
	go func() {
		l.err = group.Wait()
		close(l.ready)
	}()
}

func receive[T any](ctx context.Context, from <-chan T) (v T, err error) {
	select {
	case v = <-from:
	case <-ctx.Done():
	}
	return v, ctx.Err()
}

func send[T any](ctx context.Context, to chan<- T, v T) error {
	select {
	case to <- v:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// window is the batches that a few shards make, and the position of the next one to prepare.
type window struct {
	at      position
	batches [][]dataset.Line
}

func (l *loader) readWindows(ctx context.Context, at position, windows chan<- window) error {
	count := max(len(l.parts)/windowParts, 1)
	for ; ; at = (position{Epoch: at.Epoch + 1}) {
		// The first epoch follows the order in which workers make shards, so that it can start with them.
		parts := slices.Clone(l.parts)
		if at.Epoch > 0 {
			shuffle(parts, l.rng("shards", position{Epoch: at.Epoch}))
		}
		for ; at.Window < count; at.Window, at.Batch = at.Window+1, 0 {
			lines, err := readParts(ctx, parts[at.Window*len(parts)/count:(at.Window+1)*len(parts)/count])
			if err == nil {
				err = send(ctx, windows, window{at, l.cut(lines, l.rng("lines", at))})
			}
			if err != nil {
				return err
			}
		}
	}
}

// readParts reads parts at the same time, and returns their lines in order.
func readParts(ctx context.Context, parts []dataset.Part) ([]dataset.Line, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(windowParts)
	lines := make([][]dataset.Line, len(parts))
	for i, part := range parts {
		group.Go(func() (err error) {
			lines[i], err = part.Read(ctx)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(lines...), err
}

// cut shuffles lines into batches whose lines are of like width. One of them may be short.
func (l *loader) cut(lines []dataset.Line, rng *rand.Rand) [][]dataset.Line {
	shuffle(lines, rng)
	aspects := make(map[string]int, len(lines))
	for _, line := range lines {
		if w, h, err := picture.Size(line.Image); err == nil { // preparing the line reports the error
			aspects[line.Key] = w * 64 / h
		}
	}
	for bucket := range slices.Chunk(lines, bucketBatches*l.size) {
		slices.SortStableFunc(bucket, func(a, b dataset.Line) int { return cmp.Compare(aspects[b.Key], aspects[a.Key]) })
	}
	batches := slices.Collect(slices.Chunk(lines, l.size))
	shuffle(batches, rng)
	return batches
}

// prepare makes the window's next batch ready.
func (l *loader) prepare(ctx context.Context, w *window) error {
	b, err := receive(ctx, l.spent)
	if err != nil {
		return err
	}
	lines := w.batches[w.at.Batch]
	b.lines, b.tokens, b.next = slices.Grow(b.lines[:0], len(lines))[:len(lines)], 0, w.at
	b.next.Batch++
	for i, line := range lines {
		if b.lines[i].Tokens, err = l.model.Alphabet.Encode(line.Label); err != nil {
			return fmt.Errorf("%s: %w", line.Key, err)
		}
		b.tokens += len(b.lines[i].Tokens) + 1
	}
	errs := make([]error, len(lines))
	l.crew.each(len(lines), func(h *hand, i int) {
		_, errs[i] = h.prepare(&b.lines[i], &lines[i], &l.model.Config, l.seed, uint64(w.at.Epoch))
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	return send(ctx, l.ready, b)
}
