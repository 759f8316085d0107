package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/akhar-ocr/akhar/internal/store"
	"github.com/akhar-ocr/akhar/internal/weights"
	"github.com/akhar-ocr/akhar/trainer"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// storedModel is a model with what is known of its training.
type storedModel struct {
	*model.File
	card trainer.Card
}

// loadModel reads the model in a training folder, in a .safetensors file, or of a built-in name.
// A training folder hides the built-in model of its name.
func loadModel(ctx context.Context, location string) (*storedModel, error) {
	if data := weights.File(location); data != nil {
		if _, err := os.Stat(filepath.Join(location, trainer.ModelFile)); err != nil {
			f, err := model.Decode(data)
			if err != nil {
				return nil, err
			}
			return &storedModel{f, trainer.CardOf(f)}, nil
		}
		slog.Info(fmt.Sprintf("using the folder %s, and not the built-in model of that name", location))
	}
	dir, key := location, trainer.ModelFile
	if strings.EqualFold(filepath.Ext(location), ".safetensors") {
		dir, key = filepath.Split(location)
	}
	s, err := store.Open(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	f, err := trainer.ReadFile(ctx, s, key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: no model there; a model is a .safetensors file, a training folder with %s, or one of: %s",
			location, trainer.ModelFile, strings.Join(weights.Recognisers, ", "))
	} else if err != nil {
		return nil, err
	}
	m := &storedModel{f, trainer.CardOf(f)}
	if key == trainer.ModelFile && m.card.DeviceHours == 0 {
		m.card.DeviceHours = trainer.DeviceHours(ctx, s)
	}
	return m, nil
}

// lineReader is a model, ready to read with.
type lineReader struct {
	*trainer.Reader
	*storedModel
	close func()
}

// openReader returns a reader for the model at a location, on the first of the devices.
func openReader(ctx context.Context, location string, how model.Decoding, on devices, jobs int) (*lineReader, error) {
	m, err := loadModel(ctx, location)
	if err != nil {
		return nil, err
	}
	if err := m.Model.Supports(how); err != nil {
		return nil, fmt.Errorf("%s cannot decode by %s: %w", location, how, err)
	}
	runner, err := model.NewRunner(m.Model, on[0])
	if err != nil {
		return nil, err
	}
	return &lineReader{trainer.NewReader(runner, jobs, cmp.Or(how, m.Model.Decoding, model.Greedy)), m, runner.Close}, nil
}
