package trainer

import (
	"errors"
	"fmt"
	"math"

	"github.com/akhar-ocr/akhar/configs"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/trainer/model"
)

// Preset is an architecture with a recipe for training it.
type Preset struct {
	Model    model.Config `yaml:"model" json:"model"`
	Training Recipe       `yaml:"training" json:"training"`
}

// Recipe is how a model is trained.
type Recipe struct {
	model.Settings `yaml:",inline"`
	Batch          int     `yaml:"batch" json:"batch"`                 // lines in a step, over all devices
	LearningRate   float64 `yaml:"learning_rate" json:"learning_rate"` // Muon's, at its peak
	WarmupSteps    int     `yaml:"warmup_steps" json:"warmup_steps"`
	DecayShare     float64 `yaml:"decay_share" json:"decay_share"` // the end of the run, over which the rate falls to 0
}

// LoadPreset reads a built-in preset by name, or a file.
func LoadPreset(name string) (*Preset, error) {
	text, err := configs.Preset.Read(name)
	if err != nil {
		return nil, err
	}
	var p Preset
	if err = configs.Decode(text, &p); err == nil {
		err = errors.Join(p.Model.Check(), p.Training.check())
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &p, nil
}

func (r *Recipe) check() error {
	for _, field := range []struct {
		name         string
		v, low, high float64
	}{
		{"batch", float64(r.Batch), 1, manifest.MaxBatch},
		{"learning_rate", r.LearningRate, 1e-12, 1e30},
		{"warmup_steps", float64(r.WarmupSteps), 0, 1e9},
		{"decay_share", r.DecayShare, 0, 1},
		{"ctc_weight", r.CTCWeight, 0.01, 1},
		{"adam_ratio", r.AdamRatio, 1e-6, 1000},
		{"weight_decay", r.WeightDecay, 0, 10},
		{"clip", r.Clip, 1e-6, 1e30},
	} {
		if field.v < field.low || field.v > field.high || math.IsNaN(field.v) {
			return fmt.Errorf("%s: %v must be between %v and %v", field.name, field.v, field.low, field.high)
		}
	}
	return nil
}

// rate returns the learning rate for a step, from 1, when a share of the run is done.
func (r *Recipe) rate(step int, share float64) float64 {
	rate := r.LearningRate * min(1, float64(step)/float64(max(r.WarmupSteps, 1)))
	if left := 1 - share; left < r.DecayShare {
		return rate * left / r.DecayShare
	}
	return rate
}
