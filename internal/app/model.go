package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/akhar-ocr/akhar/internal/store"
	"github.com/akhar-ocr/akhar/trainer"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// loadModel reads the model in a training folder, or a .safetensors file.
func loadModel(ctx context.Context, location string) (*model.Model, error) {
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
		return nil, fmt.Errorf("%s: no model there; a model is a .safetensors file, or a training folder with %s", location, trainer.ModelFile)
	} else if err != nil {
		return nil, err
	}
	return f.Model, nil
}

// openReader returns a reader for the model at a location, on the first of the devices,
// and the function that closes it.
func openReader(ctx context.Context, location string, on devices, jobs int) (*trainer.Reader, func(), error) {
	m, err := loadModel(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	runner, err := model.NewRunner(m, on[0])
	if err != nil {
		return nil, nil, err
	}
	return trainer.NewReader(runner, jobs), runner.Close, nil
}
