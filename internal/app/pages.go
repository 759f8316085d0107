package app

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/sourcegraph/conc/stream"

	"github.com/akhar-ocr/akhar/internal/ocr"
	"github.com/akhar-ocr/akhar/internal/weights"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// Engine says what reads, and on what.
type Engine struct {
	Model    string
	Decoding model.Decoding
	Finder   ocr.Finder
	Detector string // empty for the shipped one
	Hardware Hardware
	Jobs     int
}

// pageReaders are readers that can work at once: one for each core, or one on a GPU.
type pageReaders struct {
	*lineReader // the first's
	idle        chan *ocr.Reader
	closers     []func()
}

// openPages returns readers for several pages at once or, if alone is set, one that takes all cores for a page.
func (e *Engine) openPages(ctx context.Context, alone bool) (_ *pageReaders, err error) {
	recogniser, err := loadRecogniser(ctx, e.Model, e.Decoding)
	if err != nil {
		return nil, err
	}
	detector, err := loadModel(ctx, cmp.Or(e.Detector, weights.Detector))
	if err != nil {
		return nil, err
	} else if !detector.Model.Config.Detector {
		return nil, fmt.Errorf("--detector %s is a recogniser", e.Detector)
	}
	p := &pageReaders{idle: make(chan *ocr.Reader, e.Jobs)}
	defer func() {
		if err != nil {
			p.close()
		}
	}()
	threads := 1
	if alone {
		threads = e.Jobs
	}
	for cores := 0; cores < e.Jobs; cores += threads {
		on, err := e.Hardware.open(threads, false)
		if err != nil {
			return nil, err
		}
		if p.closers = append(p.closers, on.close); on.hasGPU() {
			threads = e.Jobs
		}
		lines, err := recogniser.reader(e.Decoding, on, threads)
		if err != nil {
			return nil, err
		}
		p.lineReader, p.closers = lines, append(p.closers, lines.close)
		finder, err := model.NewRunner(detector.Model, on[0])
		if err != nil {
			return nil, err
		}
		p.closers = append(p.closers, finder.Close)
		p.idle <- &ocr.Reader{Recogniser: lines.Reader, Detector: finder, Finder: cmp.Or(e.Finder, ocr.Auto)}
	}
	return p, nil
}

func (p *pageReaders) close() {
	for i := range p.closers {
		p.closers[len(p.closers)-1-i]()
	}
}

// pageTask does a page's work with a reader, and returns what is then to be done in the pages' order.
type pageTask func(*ocr.Reader) (then func() error)

// run does the tasks on all readers. It stops at the first error of those done in order.
func (p *pageReaders) run(ctx context.Context, tasks iter.Seq[pageTask]) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ordered := stream.New().WithMaxGoroutines(len(p.idle))
	for task := range tasks {
		if ctx.Err() != nil {
			break
		}
		ordered.Go(func() stream.Callback {
			reader := <-p.idle
			defer func() { p.idle <- reader }()
			then := task(reader)
			return func() {
				if ctx.Err() != nil {
					return
				} else if err := then(); err != nil {
					stop(err)
				}
			}
		})
	}
	ordered.Wait()
	return context.Cause(ctx)
}
