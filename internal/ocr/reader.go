package ocr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/picture"
	"github.com/akhar-ocr/akhar/trainer"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// Finder is a way to find lines.
type Finder string

// The finders.
const (
	Auto   Finder = "auto"   // the detector, with the valley cut for lines that it merges
	DBNet  Finder = "dbnet"  // the detector alone
	Valley Finder = "valley" // the ink's projections, with no model
)

// Finders lists them.
var Finders = []Finder{Auto, DBNet, Valley}

// MaxLines is the most lines that a page may have.
const MaxLines = 3000

// isText tells lines from specks, ornaments and stamps, by how sure the finder and the recogniser are.
func isText(found, read float64) bool {
	return found >= 0.83 || found >= 0.75 && read >= 0.85 || read >= 0.97
}

// Reader reads pages. It keeps buffers, so use one per goroutine.
type Reader struct {
	Recogniser *trainer.Reader
	Detector   *model.Runner // may be nil for Valley
	Finder     Finder

	sheet sheet
}

// Read returns a page's lines.
func (r *Reader) Read(img *picture.Gray) (*Page, error) {
	s := &r.sheet
	s.load(img)
	tracks, err := r.find()
	if err != nil {
		return nil, err
	} else if len(tracks) > MaxLines {
		return nil, fmt.Errorf("it seems to have %d lines, over the limit of %d", len(tracks), MaxLines)
	}
	crops := s.cut(mend(tracks))
	var lines []Line
	tracks = nil
	for batch := range slices.Chunk(crops, trainer.ReadBatch) {
		images := make([]*picture.Gray, len(batch))
		for i := range batch {
			images[i] = &batch[i].image
		}
		texts, err := r.recognise(images)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			if text.Text != "" && isText(batch[i].confidence, text.Confidence) {
				line := s.line(&batch[i])
				line.Text, line.Confidence, line.Certainty = text.Text, text.Confidence, text.Certainty
				lines, tracks = append(lines, line), append(tracks, batch[i].track)
			}
		}
	}
	return &Page{Width: img.W, Height: img.H, Lines: order(lines, tracks, s.ink.W)}, nil
}

func (r *Reader) find() ([]*track, error) {
	s := &r.sheet
	switch {
	case s.size == 0:
		return nil, nil
	case r.Finder == Valley:
		return s.valley(), nil
	}
	tracks, err := s.detect(r.Detector)
	if r.Finder == DBNet || len(tracks) > MaxLines {
		return tracks, err
	}
	return s.unmerge(tracks), err
}

func (r *Reader) recognise(images []*picture.Gray) ([]model.Text, error) {
	lines, texts := make([]dataset.Line, len(images)), make([]model.Text, len(images))
	for i, img := range images {
		lines[i] = dataset.Line{Key: "one of its lines", Picture: img}
	}
	readings, err := r.Recogniser.Read(lines)
	for i, reading := range readings {
		texts[i], err = reading.Text, cmp.Or(err, reading.Err)
	}
	return texts, err
}

// Cutter cuts out lines whose places are known, as Reader does with those that it finds.
// The zero value is ready; it keeps buffers, so use one per goroutine.
type Cutter struct{ sheet sheet }

// Cut returns a straightened image of each of a page's lines, by its baseline and body.
func (c *Cutter) Cut(img *picture.Gray, lines []Line) []picture.Gray {
	c.sheet.load(img)
	tracks, images := make([]*track, len(lines)), make([]picture.Gray, len(lines))
	for i := range lines {
		tracks[i] = c.sheet.trackOf(&lines[i])
	}
	for i, crop := range c.sheet.cut(tracks) {
		images[i] = crop.image
	}
	return images
}
