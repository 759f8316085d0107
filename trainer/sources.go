package trainer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// gatherData returns the parts to train on and their characters, and sets up validation.
func (r *run) gatherData(ctx context.Context) (parts []dataset.Part, characters string, err error) {
	var training, validation [][]dataset.Part
	for _, data := range r.Data {
		if parts, err = data.Split(manifest.Train); err != nil {
			return nil, "", err
		}
		training, characters = append(training, parts), script.Characters(characters, data.Alphabet)
		r.Work.Data = append(r.Work.Data, data.ID)
		// A bad file among real lines should stop the run now, and not in the middle of an epoch.
		if data.Manifest == nil {
			if err := r.checkLines(ctx, parts, data.Alphabet); err != nil {
				return nil, "", err
			}
		}
		if r.Validation == nil {
			validation = append(validation, data.Validation()...)
		}
	}
	if v := r.Validation; v != nil {
		if v.Manifest == nil && slices.Contains(r.Work.Data, v.ID) {
			return nil, "", fmt.Errorf("--val %s holds the lines that are trained on", v.Location)
		}
		if validation, err = v.Evaluation(nil); err != nil {
			return nil, "", err
		}
		r.Work.Validation = []string{v.ID}
	}
	if characters == "" {
		return nil, "", errors.New("every label is empty, so there is nothing to learn")
	}
	if r.judge = (&judge{splits: validation}); validation == nil {
		slog.Warn("there is no --val and no split named val or val_…, so the latest model is kept, unscored")
	}
	return merge(training), characters, nil
}

// checkLines prepares every line of the parts once.
func (r *run) checkLines(ctx context.Context, parts []dataset.Part, characters string) error {
	alphabet, err := script.NewAlphabet(characters, r.Preset.Model.Order)
	if err != nil {
		return err
	}
	var h hand
	var prepared model.Line
	return dataset.EachLine(ctx, parts, func(line *dataset.Line) (err error) {
		if prepared.Tokens, err = alphabet.Encode(line.Label); err == nil {
			_, err = h.prepare(&prepared, line, &r.Preset.Model)
		}
		return err
	})
}
