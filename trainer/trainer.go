// Package trainer trains a recogniser: it loads lines, follows a schedule, scores the model as it goes,
// and keeps checkpoints from which a run resumes exactly.
package trainer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/akhar-ocr/akhar/internal/dataset"
	"github.com/akhar-ocr/akhar/internal/script"
	"github.com/akhar-ocr/akhar/internal/store"
	"github.com/akhar-ocr/akhar/manifest"
	"github.com/akhar-ocr/akhar/trainer/model"
	"github.com/akhar-ocr/akhar/trainer/ops"
)

// Length is how long a run lasts, over all its resumes. One field is set.
type Length struct {
	Budget        time.Duration
	Epochs, Steps int
}

// Job is a training run.
type Job struct {
	Data       []*dataset.Data
	Validation *dataset.Data // nil: the validation splits of Data
	Out        store.Store
	Preset     Preset
	Seed       uint64
	Length     Length
	Device     ops.Device
	Threads    int          // for preparing lines
	Report     func(Status) // called a few times a second
}

// Status is how far a run has come.
type Status struct {
	Share       float64 `json:"-"`
	Step        int     `json:"steps"`
	Lines       int     `json:"lines"`
	Seconds     float64 `json:"seconds"`
	NewLines    int     `json:"-"`          // since this process began
	WaitShare   float64 `json:"wait_share"` // of this process's time, spent waiting for data
	CTC         float64 `json:"ctc_loss"`   // per token, over the latest steps
	Attention   float64 `json:"attention_loss"`
	BestCER     float64 `json:"validation_cer"` // −1 if no model has been scored
	Parameters  int     `json:"parameters"`
	AlreadyDone bool    `json:"already_done"`
}

// ErrInterrupted is Train's error when ctx ends and the run has been saved.
var ErrInterrupted = errors.New("interrupted; run the same command to resume")

// run is a Job under way.
type run struct {
	*Job
	state
	status  Status
	learner *model.Learner
	loader  *loader
	judge   *judge
	bestCER float64

	epochLines int
	firstStep  int // of this process
	savedStep  int
	polledStep int
	began      time.Time // of this process's training
	before     float64   // the seconds of earlier processes
	waited     time.Duration
}

// Train runs a job to its end, from the checkpoint in its folder if there is one.
func Train(ctx context.Context, job *Job) (*Status, error) {
	if err := job.Preset.Training.check(); err != nil {
		return nil, err
	}
	r := &run{Job: job, bestCER: math.Inf(1)}
	r.Work = work{Preset: job.Preset, Seed: job.Seed}
	parts, characters, err := r.gatherData()
	if err != nil {
		return nil, err
	}
	held, unlock, err := job.Out.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	start, err := r.restore(held)
	if err != nil {
		return nil, err
	}
	if start == nil {
		start = &model.File{}
		if start.Model, err = model.New(job.Preset.Model, characters, job.Seed); err != nil {
			return nil, err
		}
	}
	if r.learner, err = model.NewLearner(start, job.Device, job.Preset.Training.Settings); err != nil {
		return nil, err
	}
	defer r.learner.Close()
	r.loader = &loader{parts: parts, size: job.Preset.Training.Batch, seed: job.Seed, model: start.Model, crew: make(crew, job.Threads)}
	r.judge.reader = NewReader(r.learner.Runner, job.Threads)
	r.firstStep, r.savedStep, r.polledStep, r.epochLines = r.Step, r.Step, r.Step, dataset.CountLines(parts)
	r.status.Parameters, r.status.AlreadyDone = start.Model.Size(), r.share() >= 1

	if r.Step == 0 {
		slog.Info("training", "device", job.Device.Name(), "parameters", r.status.Parameters, "characters", start.Model.Alphabet.Size()-1, "lines", r.epochLines)
		// From here on the folder is known to be this run's.
		if err := r.save(held, false, 0); err != nil {
			return nil, err
		}
	} else if !r.status.AlreadyDone {
		slog.Info("resuming", "device", job.Device.Name(), "step", r.Step, "percent", int(100*r.share()))
	}
	if err = r.loop(held); held.Err() != nil && errors.Is(err, context.Canceled) {
		err = r.interrupt(held)
	}
	return &r.status, err
}

// gatherData returns the parts to train on and their characters, and sets up validation.
func (r *run) gatherData() (parts []dataset.Part, characters string, err error) {
	var training, validation [][]dataset.Part
	for _, data := range r.Data {
		if parts, err = data.Split(manifest.Train); err != nil {
			return nil, "", err
		}
		training, characters = append(training, parts), script.Characters(characters, data.Alphabet)
		r.Work.Data = append(r.Work.Data, data.ID)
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
	r.judge = &judge{splits: validation}
	return interleave(training), characters, nil
}

// interrupt saves a run that was told to stop, unless another process has taken its folder.
func (r *run) interrupt(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrLocked) {
		return cause
	}
	if err := r.poll(); err != nil {
		return err
	}
	if err := r.save(context.WithoutCancel(ctx), false, 0); err != nil {
		return err
	}
	slog.Info("saved a checkpoint", "step", r.Step)
	return ErrInterrupted
}
