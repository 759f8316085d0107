package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/akhar-ocr/akhar/internal/store"
	"github.com/akhar-ocr/akhar/trainer"
	"github.com/akhar-ocr/akhar/trainer/cpu"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// loadModel reads the model in a training folder, or a .safetensors file.
func loadModel(ctx context.Context, location string) (*model.Model, error) {
	dir, key := location, trainer.ModelFile
	if strings.EqualFold(filepath.Ext(location), ".safetensors") {
		dir, key = filepath.Split(location)
	}
	if dir == "" {
		dir = "."
	}
	s, err := store.Open(dir)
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

// openReader returns a reader for the model at a location, and the function that closes it.
func openReader(ctx context.Context, location string, jobs int) (*trainer.Reader, func(), error) {
	m, err := loadModel(ctx, location)
	if err != nil {
		return nil, nil, err
	}
	device := cpu.New(jobs)
	runner, err := model.NewRunner(m, device)
	if err != nil {
		device.Close()
		return nil, nil, err
	}
	return trainer.NewReader(runner, jobs), func() {
		runner.Close()
		device.Close()
	}, nil
}
