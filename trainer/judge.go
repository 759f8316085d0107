package trainer

import (
	"context"
	"math"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/score"
)

// validationLines is about the number of lines on which a run's models are compared.
const validationLines = 1000

// judge scores a model on the first lines of each validation split.
type judge struct {
	splits [][]dataset.Part
	reader *Reader
	lines  []dataset.Line
}

// score returns the model's CER, or NaN if there are no validation lines.
func (j *judge) score(ctx context.Context) (float64, error) {
	if j.splits == nil {
		return math.NaN(), nil
	}
	if j.lines == nil {
		if err := j.load(ctx); err != nil {
			return 0, err
		}
	}
	var tally score.Tally
	err := j.reader.ReadAll(ctx, j.lines, func(line *dataset.Line, text string) { tally.Add(score.Line(line.Label, text)) })
	return tally.CER(), err
}

func (j *judge) load(ctx context.Context) error {
	var all []dataset.Line
	for _, parts := range j.splits {
		for wanted := max(validationLines/len(j.splits), 1); wanted > 0 && len(parts) > 0; parts = parts[1:] {
			lines, err := parts[0].Read(ctx)
			if err != nil {
				return err
			}
			lines = lines[:min(len(lines), wanted)]
			all, wanted = append(all, lines...), wanted-len(lines)
		}
	}
	j.lines = all
	return nil
}

// labels returns the set of the loaded lines' labels, but for the empty one.
func (j *judge) labels() map[string]bool {
	set := map[string]bool{}
	for _, line := range j.lines {
		set[line.Label] = line.Label != ""
	}
	return set
}
